//! `queens scale`.

mod layout;
mod records;
mod tables;

use std::path::{Path, PathBuf};

use queens::{CountMethod, Error, Result, Scale, Schedule};

use super::options::{Sizes, Vectors, is_standard_stream, named, positive};
use super::output::{Output, is_same_file};
use super::{Answer, Console};
use records::Csv;

/// Measure how a count scales with threads, splits, schedules or board size
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  queens scale 17                               1, 2, 4, ... threads
  queens scale 17 --schedule static,queue,steal --split-rows 1,2 --plot schedules.svg
  queens scale 17 --weak                        work that grows with the threads
  queens scale 16 --repeats 1 --trace trace.json
  queens scale 20 --method checkerboard --threads 2,8 --csv runs.csv
  queens scale 8..17                            how the cost grows with n")]
pub(super) struct Args {
    /// The board size, or a range such as 8..17 to compare sizes
    #[arg(value_name = "N", allow_negative_numbers = true)]
    sizes: Sizes,
    /// How to count
    #[arg(long, value_name = "M", default_value = "backtrack", value_parser = named::<CountMethod>())]
    method: CountMethod,
    /// The numbers of threads to compare [default: 1, 2, 4, ... up to the cores; for a range, all cores]
    #[arg(short = 'j', long, value_name = "T,T,...", value_delimiter = ',', allow_negative_numbers = true, value_parser = positive)]
    threads: Option<Vec<usize>>,
    /// The splits to compare [default: what `count` would choose]
    #[arg(long, value_name = "R,R,...", value_delimiter = ',', allow_negative_numbers = true, value_parser = positive)]
    split_rows: Option<Vec<usize>>,
    /// The ways to get tasks to the threads [default: steal, or queue with --split-rows]
    #[arg(long, value_name = "S,S,...", value_delimiter = ',', value_parser = named::<Schedule>())]
    schedule: Option<Vec<Schedule>>,
    /// Weak scaling: cut the count into a share for each of the most threads, and give p threads p shares
    #[arg(long)]
    weak: bool,
    /// How often to time each count
    #[arg(long, value_name = "R", default_value_t = 5, allow_negative_numbers = true, value_parser = positive)]
    repeats: usize,
    #[command(flatten)]
    vectors: Vectors,
    /// Write a row for each run to this file, as it is measured; - writes them in place of the tables
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Draw the results in this file
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Write every task to this file as Chrome trace JSON, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Print a JSON object for each run and each summary, in place of the tables
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, console: &Console) -> Result<Answer> {
    let mut scale = Scale::new(args.sizes.range.clone())
        .method(args.method)
        .weak(args.weak)
        .repeats(args.repeats)
        .simd(args.vectors.simd);
    if let Some(threads) = args.threads.clone() {
        scale = scale.thread_counts(threads);
    }
    if let Some(splits) = args.split_rows.clone() {
        scale = scale.splits(splits);
    }
    if let Some(schedules) = args.schedule.clone() {
        scale = scale.schedules(schedules);
    }
    let (machine, stdout_is_taken) = (scale.machine()?, args.check_outputs()?);
    let scale = scale.progress(console.bar.observer()).cancel(console.signals.defer());
    let plot = args.plot.as_deref().map(|path| Output::open(Some(path), &[])).transpose()?;
    let trace = args.trace.as_deref().map(|path| Output::open(Some(path), &[])).transpose()?;
    let mut csv = args.csv.as_deref().map(Csv::open).transpose()?;

    let started = std::time::Instant::now();
    let shown = console.bar.show("scale");
    let study = scale.run(|run| {
        csv.iter_mut().try_for_each(|csv| csv.write(run))?;
        if args.json { console.result(records::run_object(run, &machine)) } else { Ok(()) }
    })?;
    drop(shown);

    if let Some(mut plot) = plot {
        plot.fill(|out| out.write_all(study.plot()?.as_bytes()).map_err(Error::io("write")))?;
    }
    if let Some(mut trace) = trace {
        trace.fill(|out| study.write_trace(out))?;
    }
    if args.json {
        records::summary_objects(&study).iter().try_for_each(|object| console.result(object))?;
    } else if !stdout_is_taken {
        console.result(tables::render(&study, args.repeats))?;
    }
    console.summary(format_args!("all runs agreed on the count, {:.3} s", started.elapsed().as_secs_f64()));
    Ok(Answer::Yes)
}

impl Args {
    /// Returns whether something other than the tables goes to stdout.
    fn check_outputs(&self) -> Result<bool> {
        let invalid = |reason: &str| Err(Error::Invalid(reason.into()));
        let files = [("--csv", &self.csv), ("--plot", &self.plot), ("--trace", &self.trace)];
        let files: Vec<_> =
            files.iter().filter_map(|(option, path)| Some((option, path.as_deref()?))).collect();
        let to_stdout =
            files.iter().filter(|(_, path)| is_standard_stream(path)).count() + usize::from(self.json);
        if to_stdout > 1 {
            return invalid("only one of --json, --csv, --plot and --trace can go to standard output");
        }
        for (number, (option, path)) in files.iter().enumerate() {
            if let Some((other, _)) = files[..number].iter().find(|(_, other)| are_one_file(other, path)) {
                return invalid(&format!("{other} and {option} name the same file"));
            }
        }
        if self
            .plot
            .as_deref()
            .and_then(Path::extension)
            .is_some_and(|ending| !ending.eq_ignore_ascii_case("svg"))
        {
            return invalid("a plot is an SVG picture; give its file a name that ends in .svg");
        }
        Ok(to_stdout > 0)
    }
}

/// Whether two outputs would overwrite each other. Neither need exist yet.
fn are_one_file(first: &Path, second: &Path) -> bool {
    let resolved = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    resolved(first).is_some_and(|first| Some(first) == resolved(second)) || is_same_file(first, second)
}
