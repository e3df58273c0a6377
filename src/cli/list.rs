//! `queens list`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Instant;

use queens::{Cancel, Error, Format, List, Result, Shard};

use super::options::{Threads, Vectors, named, natural, positive, size};
use super::output::Output;
use super::puzzle::PuzzleArgs;
use super::{Answer, Console};

/// List the solutions, in canonical order
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  queens list 8
  queens list 24 --format columns | head -3
  queens list 18 --skip 600000000 --limit 1
  queens list 14 --format npy -o boards.npy
  queens list 19 --format csv --shard 3/64 -o part-03.csv
  queens list 8 --unique --format svg -o eight.svg")]
pub(super) struct Args {
    /// The board size
    #[arg(value_name = "N", allow_negative_numbers = true, value_parser = size)]
    n: Option<usize>,
    /// How to write the boards
    #[arg(long, value_name = "F", default_value = "board", value_parser = named::<Format>())]
    format: Format,
    /// Write to this file, which is replaced only by a whole listing
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// List only the first of the turns and reflections of each solution
    #[arg(long)]
    unique: bool,
    /// List only part I of K, from 0; the parts, in order, are the whole listing
    #[arg(long, value_name = "I/K")]
    shard: Option<Shard>,
    /// Leave out the first K solutions
    #[arg(long, value_name = "K", default_value_t = 0, allow_negative_numbers = true, value_parser = natural)]
    skip: u128,
    /// Stop after L solutions
    #[arg(long, value_name = "L", allow_negative_numbers = true, value_parser = natural)]
    limit: Option<u128>,
    #[command(flatten)]
    threads: Threads,
    /// Rows fixed in each subtree [default: 2, more on large boards]
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = positive)]
    split_rows: Option<usize>,
    #[command(flatten)]
    vectors: Vectors,
    #[command(flatten)]
    puzzle: PuzzleArgs,
}

pub(super) fn run(args: Args, console: &Console) -> Result<Answer> {
    let puzzle = args.puzzle.load_to_write(args.n, args.format.is_numeric(), console)?;
    let (n, started) = (puzzle.size(), Instant::now());
    let list = List::new(puzzle)
        .unique(args.unique)
        .shard(args.shard)
        .skip(args.skip)
        .limit(args.limit)
        .base(args.puzzle.base().unwrap_or_default())
        .threads(args.threads.threads)
        .split_rows(args.split_rows)
        .simd(args.vectors.simd);
    let mut output = Output::open(args.output.as_deref(), &args.puzzle.files())?;
    output.require_fit_for(args.format)?;
    // A write would show that the reader has gone, but the next board may be hours away.
    let stop = if output.is_file() { console.signals.defer() } else { Cancel::new() };
    let (observe, reader_has_gone) = (console.bar.observer(), output.watch_reader());
    let list = list.cancel(stop.clone()).progress(move |progress| {
        observe(progress);
        if reader_has_gone() {
            stop.cancel();
        }
    });

    // Boards that scroll by show their own progress, and a bar would be drawn across them.
    let shown = (!output.is_terminal).then(|| console.bar.show(format!("list {n}")));
    let outcome = match output.seekable()? {
        Some(file) => output.fill(|_| list.write_seekable(args.format, file)),
        None => output.fill(|out| list.write(args.format, out)),
    };
    drop(shown);

    if matches!(outcome, Err(Error::Cancelled)) && !output.is_file() {
        return Ok(Answer::Yes);
    }
    let listed = outcome.inspect_err(|_| {
        if let Some((path, file)) = output.keep_partial() {
            args.salvage(&list, &path, &file, console);
        }
    })?;
    let (boards, threads, simd, seconds) =
        (listed.boards, listed.threads, listed.simd, started.elapsed().as_secs_f64());
    console.summary(format_args!(
        "{boards} boards: backtrack, {}, {simd}, {seconds:.3} s",
        Threads::count(threads)
    ));
    Ok(Answer::Yes)
}

impl Args {
    /// Trims a cut-off listing to its whole boards, and says how to get the rest.
    fn salvage(&self, list: &List, path: &Path, file: &File, console: &Console) {
        let boards = match list.salvage(self.format, file) {
            Ok(0) => return drop(fs::remove_file(path)),
            Ok(boards) => boards,
            Err(error) => return console.note(format_args!("{} is cut off: {error}", path.display())),
        };
        let skip = self.skip.saturating_add(boards.into());
        let limit =
            self.limit.map_or(String::new(), |limit| format!(" --limit {}", limit - u128::from(boards)));
        console.note(format_args!(
            "{boards} boards are kept in {}; --skip {skip}{limit} lists the rest",
            path.display()
        ));
    }
}
