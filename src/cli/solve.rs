//! `queens solve`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use queens::{Format, Result, Solve, SolveMethod, Verdict, default_threads};

use super::bar::Shown;
use super::options::{self, Threads, named};
use super::output::Output;
use super::puzzle::PuzzleArgs;
use super::{Answer, Console};

/// The largest board that is drawn unless a format is given.
const LARGEST_DRAWN: usize = 64;

const EXAMPLES: &str = "\
Examples:
  queens solve 8                                 draw one solution
  queens solve 1000000 --seed 7 -o board.txt     another for each seed, as a list of columns
  queens solve 8 --queen b4 --block 0,0          complete a puzzle
  queens solve --board puzzle.txt --timeout 30s  give up after a while

Exit codes:
  0 solved, 1 proved to have no solution, 2 bad input or a failed write, 3 gave up";

/// Find one solution, at any size, or prove that there is none
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The size of the board; may be left out where --board shows it
    #[arg(value_name = "N", allow_negative_numbers = true, value_parser = options::size)]
    n: Option<usize>,
    #[command(flatten)]
    puzzle: PuzzleArgs,
    /// How to search; auto is construct for an empty board with no seed, else repair and constraint in turns
    #[arg(long, value_name = "M", default_value = "auto", value_parser = named::<SolveMethod>())]
    method: SolveMethod,
    /// Vary the solution, though not uniformly; a seed gives the same board on any machine and any threads
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = seed)]
    seed: Option<u64>,
    /// Give up after this long, such as 30s, 500ms or 2h
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = timeout)]
    timeout: Option<Duration>,
    /// How to write the board [default: board, or columns above n = 64]
    #[arg(long, value_name = "F", value_parser = named::<Format>())]
    format: Option<Format>,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
}

pub(super) fn run(args: Args, console: &Console) -> Result<Answer> {
    let format_at =
        |n| args.format.unwrap_or(if n > LARGEST_DRAWN { Format::Columns } else { Format::Board });
    let puzzle = args.puzzle.load_to_write(args.n, format_at(args.n.unwrap_or(0)).is_numeric(), console)?;
    // Loading has already said why, if the fixed queens clash.
    let (n, is_explained) = (puzzle.size(), puzzle.contradiction().is_some());
    let format = format_at(n);
    let mut output = Output::open(args.output.as_deref(), &args.puzzle.files())?;
    output.require_fit_for(format)?;
    let is_file = output.is_file();

    let mut solve = Solve::new(puzzle)
        .method(args.method)
        .seed(args.seed)
        .base(args.puzzle.base().unwrap_or_default())
        .timeout(args.timeout)
        .threads(args.threads.threads)
        .progress(console.bar.observer());
    if is_file {
        solve = solve.cancel(console.signals.defer());
    }

    let started = Instant::now();
    let verdict = output.fill(|out| {
        let bar = console.bar.show(format!("solve {n}"));
        match is_file {
            true => solve.write(format, out),
            false => solve.write(format, AfterBar { bar: Some(bar), out }),
        }
    })?;

    let (answer, method) = match verdict {
        Verdict::Solved(method) => (Answer::Yes, method),
        Verdict::Impossible(reason) => {
            if !is_explained {
                console.note(format_args!("there is no solution: {reason}"));
            }
            (Answer::No, args.method)
        }
    };
    let threads = match method {
        SolveMethod::Construct | SolveMethod::Repair | SolveMethod::Genetic => 1,
        _ => args.threads.threads.unwrap_or_else(default_threads),
    };
    let (at_most, seconds) = (if threads > 1 { "up to " } else { "" }, started.elapsed().as_secs_f64());
    console.summary(format_args!("{method}, {at_most}{}, {seconds:.3} s", Threads::count(threads)));
    Ok(answer)
}

/// Takes the bar down before the first write, since both may be going to the same terminal.
struct AfterBar<'a> {
    bar: Option<Shown<'a>>,
    out: &'a mut dyn Write,
}

impl Write for AfterBar<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        drop(self.bar.take());
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn seed(text: &str) -> Result<u64, String> {
    text.trim().parse().map_err(|_| format!("a seed is a whole number from 0 to {}", u64::MAX))
}

/// Parses a time. A bare number is seconds, as for the `timeout` command.
fn timeout(text: &str) -> Result<Duration, String> {
    let time = match text.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    time.filter(|time| !time.is_zero()).ok_or("it must be a time above zero, such as 30s, 500ms or 2h".into())
}
