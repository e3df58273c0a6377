//! `queens count`.

use std::path::PathBuf;
use std::time::Duration;

use queens::{
    Count, CountMethod, Counted, Device, Error, MAX_SEARCH_SIZE, Puzzle, Result, Schedule, Setup, Shard,
    Tally,
};
use serde_json::{Value, json};

use super::bar::duration;
use super::console::join_objects;
use super::options::{Sizes, Threads, Vectors, named, positive};
use super::puzzle::PuzzleArgs;
use super::{Answer, Console};

/// A count that has run this long is worth saving without being asked.
const AUTOSAVE_DELAY: Duration = Duration::from_secs(30);

/// Count the solutions
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  queens count 20
  queens count 8..12 --unique
  queens count 16 --queen 0,3 --block b4
  queens count 25 --estimate
  queens count 25 --shard 0/8 --checkpoint part-0.json

A count that passes 30 seconds saves its progress, and the same command resumes it.")]
pub(super) struct Args {
    /// The board size, or a range such as 8..12 with both ends included
    #[arg(value_name = "N", allow_negative_numbers = true)]
    sizes: Option<Sizes>,
    /// Count turns and reflections of a solution once
    #[arg(long)]
    unique: bool,
    /// How to count
    #[arg(long, value_name = "M", default_value = "auto", value_parser = named::<CountMethod>())]
    method: CountMethod,
    #[command(flatten)]
    threads: Threads,
    /// Count by backtracking, with R rows fixed in each subtree [default: 2, more for many threads]
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = positive)]
    split_rows: Option<usize>,
    /// How tasks get to the threads; queue and static are for comparison
    #[arg(long, value_name = "S", default_value = "steal", value_parser = named::<Schedule>())]
    schedule: Schedule,
    #[command(flatten)]
    vectors: Vectors,
    /// Where to count: auto, cpu, gpu, or cards such as gpu:0,2
    #[arg(long, value_name = "D", default_value = "auto")]
    device: Device,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    puzzle: PuzzleArgs,
    /// Keep progress in this file, and resume from it
    #[arg(long, value_name = "FILE", help_heading = "Long counts")]
    checkpoint: Option<PathBuf>,
    /// Start again instead of resuming
    #[arg(long, help_heading = "Long counts")]
    fresh: bool,
    /// Count part I of K, from 0, for `queens merge`
    #[arg(long, value_name = "I/K", help_heading = "Long counts")]
    shard: Option<Shard>,
    /// Leave out the pieces that these checkpoints have finished, and adopt their method
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = "Long counts")]
    skip_done: Vec<PathBuf>,
    /// Time a sample of the work, and project the time and memory for the threads asked
    #[arg(long, conflicts_with_all = ["checkpoint", "fresh"], help_heading = "Long counts")]
    estimate: bool,
}

pub(super) fn run(args: Args, console: &Console) -> Result<Answer> {
    if args.shard.is_some() && args.checkpoint.is_none() && !args.estimate {
        return Err(Error::Invalid(
            "--shard needs --checkpoint FILE, which is what `queens merge` reads".into(),
        ));
    }
    let puzzles = args.puzzles(console)?;
    let (last, mut finished) = (puzzles.last().map(Puzzle::size), Vec::new());
    for puzzle in puzzles {
        let n = puzzle.size();
        let count = Count::new(puzzle)
            .unique(args.unique)
            .method(args.method)
            .threads(args.threads.threads)
            .split_rows(args.split_rows)
            .schedule(args.schedule)
            .simd(args.vectors.simd)
            .device(args.device.clone())
            .shard(args.shard)
            .skip_done(&args.skip_done);
        if args.estimate {
            args.estimate(n, count, console)?;
        } else {
            // A size that more will follow is saved as soon as it has run for a moment.
            let delay = if Some(n) == last { AUTOSAVE_DELAY } else { Duration::ZERO };
            finished.push(args.count(n, count, delay, console)?);
        }
    }
    // Until now, a range that was stopped would have needed them.
    for counted in finished {
        counted.remove_autosave().unwrap_or_else(|error| console.note(format_args!("warning: {error}")));
    }
    Ok(Answer::Yes)
}

impl Args {
    fn is_range(&self) -> bool {
        self.sizes.as_ref().is_some_and(|sizes| sizes.is_range)
    }

    /// Every puzzle to count, so that a bad one is refused before any is counted.
    fn puzzles(&self, console: &Console) -> Result<Vec<Puzzle>> {
        let Some(Sizes { range, is_range: true }) = self.sizes.clone() else {
            return Ok(vec![
                self.puzzle.load(self.sizes.as_ref().map(|sizes| *sizes.range.start()), console)?,
            ]);
        };
        if self.checkpoint.is_some() || !self.puzzle.files().is_empty() || !self.skip_done.is_empty() {
            return Err(Error::Invalid(
                "--checkpoint, --skip-done and board files are for one size, not for a range".into(),
            ));
        }
        if *range.end() > MAX_SEARCH_SIZE {
            return Err(Error::TooLarge(format!(
                "n = {} is past the limit of {MAX_SEARCH_SIZE}",
                range.end()
            )));
        }
        range.map(|n| self.puzzle.load(Some(n), console)).collect()
    }

    fn count(&self, n: usize, count: Count, delay: Duration, console: &Console) -> Result<Counted> {
        let count = match (&self.checkpoint, state_folder()) {
            (Some(file), _) => count.checkpoint(file),
            (None, Some(folder)) => count.autosave(folder, delay),
            (None, None) => {
                console.note("warning: there is no home folder to save progress in; set XDG_STATE_HOME");
                count
            }
        };
        let bar = console.bar.clone();
        let count = count.fresh(self.fresh).notices(move |notice| bar.note(notice));
        let counted = {
            let _shown = console.bar.show(format!("count {n}"));
            count.progress(console.bar.observer()).cancel(console.signals.defer()).run()?
        };
        console.signals.stop_deferring();

        let seconds = counted.elapsed.as_secs_f64();
        let (line, result) = match counted.tally {
            Tally::Total(total) => (total.to_string(), json!({ "count": total.to_string() })),
            Tally::Partial(shard, sum) => (
                format!("shard {shard} is finished; `queens merge` gives the total"),
                json!({ "partial_count": sum.to_string() }),
            ),
        };
        let run = json!({ "resumed": counted.resumed, "seconds": seconds });
        self.print(n, line, [result, describe(&counted.setup), run], console)?;
        console.summary(format_args!("{}, {seconds:.3} s", summarize(&counted.setup)));
        Ok(counted)
    }

    fn estimate(&self, n: usize, count: Count, console: &Console) -> Result<()> {
        let estimate = {
            let _shown = console.bar.show(format!("estimate {n}"));
            count.progress(console.bar.observer()).estimate()?
        };
        let line = format!(
            "about {} (give or take {:.0}%) and {} MB: {}; {:.2} core-hours; a projection from samples on {}",
            duration(Duration::try_from_secs_f64(estimate.seconds).unwrap_or(Duration::MAX)),
            estimate.uncertainty * 100.0,
            estimate.memory.div_ceil(1_000_000),
            summarize(&estimate.setup),
            estimate.core_seconds / 3600.0,
            Threads::count(estimate.sampled_threads),
        );
        let result = json!({
            "estimated_seconds": estimate.seconds,
            "core_seconds": estimate.core_seconds,
            "sampled_threads": estimate.sampled_threads,
            "uncertainty": estimate.uncertainty,
            "memory_bytes": estimate.memory,
        });
        self.print(n, line, [result, describe(&estimate.setup)], console)
    }

    fn print(
        &self,
        n: usize,
        line: String,
        parts: impl IntoIterator<Item = Value>,
        console: &Console,
    ) -> Result<()> {
        if !self.json {
            return console.result(if self.is_range() { format!("{n} {line}") } else { line });
        }
        let job = json!({ "unique": self.unique, "shard": self.shard });
        console.result(join_objects([json!({ "n": n })].into_iter().chain(parts).chain([job])))
    }
}

pub(super) fn state_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(chosen.or_else(dirs::state_dir).or_else(dirs::data_local_dir)?.join("queens"))
}

fn describe(setup: &Setup) -> Value {
    let Setup { method, threads, simd, device, .. } = setup;
    json!({ "method": method, "threads": threads, "simd": simd.to_string(), "device": device.to_string() })
}

pub(super) fn summarize(setup: &Setup) -> String {
    let Setup { method, threads, simd, device, .. } = setup;
    format!("{method} on {device}, {}, {simd}", Threads::count(*threads))
}
