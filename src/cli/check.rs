//! `queens check`.

use std::io::{self, ErrorKind, IsTerminal};
use std::path::PathBuf;
use std::time::Instant;

use queens::{Check, Error, Fault, Flaw, MAX_NAMED_FAULTS, Origin, Report, Result};
use serde_json::{Value, json};

use super::puzzle::{BoardFile, explain_contradiction, name_of, read_file};
use super::{Answer, Console, bar, options};

const EXAMPLES: &str = "\
Examples:
  queens check answers.txt                 Is each board a solution?
  ./my-solver 8 | queens check --all       Is every solution there exactly once?
  queens check --board puzzle.txt out.txt  Does each board complete the puzzle?

Boards may be grids, lists of columns, pairs, chess squares, FEN or JSON.
A fault names squares by row and column, from 0.
The exit code is 0 for no fault, 1 for a fault, and 2 for input that cannot be read.";

/// Check that boards are solutions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Files of boards, checked as one list; - is stdin [default: stdin]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Require every solution exactly once, in any order
    #[arg(long)]
    all: bool,
    /// The size that every board must have [default: that of the first]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = options::size)]
    size: Option<usize>,
    #[command(flatten)]
    board: BoardFile,
    /// Print the outcome as one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, console: &Console) -> Result<Answer> {
    let started = Instant::now();
    let files = inputs(&args)?;
    let mut check = Check::new().size(args.size).all(args.all);
    if let Some(puzzle) = args.board.read(args.size)? {
        explain_contradiction(&puzzle, console);
        check = check.puzzle(puzzle);
    }
    let shown = console.bar.show("checking");
    for file in &files {
        check = read_file(file, |input| check.read(&name_of(file), input))?;
    }
    let report = check.finish()?;
    drop(shown);

    let printed =
        console.result(if args.json { as_json(&report).to_string() } else { as_text(&report, args.all) });
    console.summary(format_args!(
        "checked {} in {}",
        boards(report.boards),
        bar::duration(started.elapsed())
    ));
    match printed {
        // The exit code is the answer, whether or not anyone reads the words.
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => {}
        other => other?,
    }
    Ok(if report.is_valid() { Answer::Yes } else { Answer::No })
}

fn inputs(args: &Args) -> Result<Vec<PathBuf>> {
    if args.files.is_empty() && io::stdin().is_terminal() {
        return Err(Error::Invalid("name a file of boards or pipe them in; to type them, name -".into()));
    }
    let files = if args.files.is_empty() { vec!["-".into()] } else { args.files.clone() };
    if files
        .iter()
        .map(PathBuf::as_path)
        .chain(args.board.path())
        .filter(|path| options::is_standard_stream(path))
        .count()
        > 1
    {
        return Err(Error::Invalid("standard input can be read only once; put the rest in files".into()));
    }
    Ok(files)
}

fn boards(count: u64) -> String {
    format!("{count} board{}", if count == 1 { "" } else { "s" })
}

/// A line for each named fault, then the verdict.
fn as_text(report: &Report, all: bool) -> String {
    let read = format!("{} of n = {}", boards(report.boards), report.n);
    if report.is_valid() {
        return format!("ok: {read}, {}", if all { "every solution exactly once" } else { "no faults" });
    }
    let missing = report.faults.iter().filter(|fault| matches!(fault, Fault::Missing(_))).count() as u64;
    let more = if report.more_missing { "more than " } else { "" };
    let kinds = [("", report.wrong, "wrong"), ("", report.repeated, "repeated"), (more, missing, "missing")];
    let counts =
        kinds.iter().filter(|kind| kind.1 > 0).map(|(more, count, kind)| format!("{more}{count} {kind}"));
    let is_cut = report.more_missing || report.wrong.max(report.repeated) > MAX_NAMED_FAULTS as u64;
    let cut =
        if is_cut { format!("; the first {MAX_NAMED_FAULTS} of a kind are named") } else { String::new() };
    let faults: String = report.faults.iter().map(|fault| format!("{fault}\n")).collect();
    format!("{faults}not ok: {read}, {}{cut}", counts.collect::<Vec<_>>().join(", "))
}

fn as_json(report: &Report) -> Value {
    json!({
        "valid": report.is_valid(),
        "n": report.n,
        "boards": report.boards,
        "wrong": report.wrong,
        "repeated": report.repeated,
        "more_missing": report.more_missing,
        "faults": report.faults.iter().map(fault_as_json).collect::<Value>(),
    })
}

fn fault_as_json(fault: &Fault) -> Value {
    let at = |origin: &Origin| json!({ "file": *origin.input, "board": origin.board, "line": origin.line });
    let mut object = match fault {
        Fault::Wrong { board, flaw: Flaw::Clash(one, other) } => {
            let queens = [one, other].map(|queen| [queen.row, queen.column]);
            json!({ "kind": "wrong", "at": at(board), "queens": queens })
        }
        Fault::Wrong { board, .. } => json!({ "kind": "wrong", "at": at(board) }),
        Fault::Repeated { board, first, solution } => {
            json!({ "kind": "repeated", "at": at(board), "first": at(first), "columns": solution.columns() })
        }
        Fault::Missing(solution) => json!({ "kind": "missing", "columns": solution.columns() }),
    };
    object["message"] = fault.to_string().into();
    object
}
