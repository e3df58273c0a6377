//! Every speed and memory target, measured beside its baseline. docs/performance.md explains them.
//!
//! `cargo bench` runs all groups, and `cargo bench -- list solve` only those. `QUEENS_RELEASE` names the
//! last release's program, `QUEENS_CSPLIB` a folder with CSPLib's instances, and `QUEENS_PYTHON` a Python that
//! has `fastqueens`. A figure that needs a missing one, or a missing GPU, is left out.

mod counting;
mod gpu;
mod listing;
mod long_counts;
mod measure;
mod puzzles;
mod python;
mod release;
mod slides;
mod solving;
mod stealing;

const GROUPS: &[(&str, fn())] = &[
    ("count", counting::by_default),
    ("release", release::everyday_jobs),
    ("slides", slides::small),
    ("slides-large", slides::large),
    ("slides-sampled", slides::sampled),
    ("memory", slides::memory),
    ("prices", slides::prices),
    ("backtrack", counting::backtrack),
    ("scale", counting::scale),
    ("vectors", counting::vectors),
    ("options", counting::options),
    ("auto", counting::auto),
    ("puzzles", puzzles::families),
    ("small", counting::small),
    ("list", listing::text),
    ("stream", listing::streaming),
    ("data", listing::as_data),
    ("parts", listing::parts),
    ("skip", listing::long_skip),
    ("python", python::calls),
    ("steal", stealing::one_subtree),
    ("cores", stealing::whole_count),
    ("cores-shard", stealing::one_shard),
    ("checkpoint", long_counts::checkpoints),
    ("shards", long_counts::shards),
    ("projection", long_counts::projections),
    ("progress", long_counts::first_projections),
    ("stop", long_counts::stop),
    ("gpu", gpu::first_card),
    ("solve", solving::large),
    ("csplib", solving::csplib),
    ("check", solving::check),
];

fn main() -> std::process::ExitCode {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    std::env::set_current_dir(&folder).unwrap();
    for (name, group) in
        GROUPS.iter().filter(|group| wanted.is_empty() || wanted.iter().any(|name| name == group.0))
    {
        println!("{name}");
        group();
    }
    measure::exit_code()
}
