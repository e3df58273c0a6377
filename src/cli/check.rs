//! `queens check`.

use std::fs::Metadata;
use std::io::{self, ErrorKind, IsTerminal};
use std::path::PathBuf;
use std::time::Instant;

use queens::{Check, Error, Fault, Flaw, MAX_NAMED_FAULTS, Origin, Puzzle, Report, Result};
use serde_json::{Value, json};

use super::console::join_objects;
use super::puzzle::{BoardFiles, explain_contradiction, name_of, read_file, require_one_stdin};
use super::{Answer, Console, bar, options};

const EXAMPLES: &str = "\
Examples:
  queens check answers.txt                 Is each board a solution?
  ./my-solver 8 | queens check --all       Is every solution there exactly once?
  queens check --board puzzle.txt out.txt  Does each board complete the puzzle?
  queens check --all --each class/*.txt    A verdict for each file

Boards may be grids, lists of columns, pairs, chess squares, FEN, JSON, CSV or NumPy arrays.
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
    /// Judge each file by itself, and go on past one that cannot be read
    #[arg(long)]
    each: bool,
    /// The size that every board must have [default: that of the first]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = options::size)]
    size: Option<usize>,
    #[command(flatten)]
    puzzle: BoardFiles,
    /// Print the outcome as one JSON object, or one for each file under --each
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, console: &Console) -> Result<Answer> {
    let started = Instant::now();
    let prepare = || Ok((inputs(&args)?, args.puzzle.read(args.size)?));
    let (files, puzzle) =
        prepare().or_else(|error| print_error(&args, None, &error, console).and(Err(error)))?;
    puzzle.iter().for_each(|puzzle| explain_contradiction(puzzle, console));

    let (mut answer, mut checked, mut unreadable) = (Answer::Yes, 0, 0);
    for group in files.chunks(if args.each { 1 } else { files.len() }) {
        let name = args.each.then(|| name_of(&group[0]));
        match check(&args, puzzle.as_ref(), group, console) {
            Ok(report) => {
                checked += report.boards;
                answer = if report.is_valid() { answer } else { Answer::No };
                print_report(&args, name, &report, console)?;
            }
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => {
                print_error(&args, name, &error, console)?;
                if !args.each {
                    return Err(error);
                }
                unreadable += 1;
            }
        }
    }
    console.summary(format_args!("checked {} in {}", boards(checked), bar::duration(started.elapsed())));
    if unreadable > 0 {
        return Err(Error::Invalid(format!("{unreadable} of {} files could not be read", files.len())));
    }
    Ok(answer)
}

fn inputs(args: &Args) -> Result<Vec<PathBuf>> {
    if args.files.is_empty() && io::stdin().is_terminal() {
        return Err(Error::Invalid("name a file of boards or pipe them in; to type them, name -".into()));
    }
    let files = if args.files.is_empty() { vec!["-".into()] } else { args.files.clone() };
    require_one_stdin(files.iter().map(PathBuf::as_path).chain(args.puzzle.paths()))?;
    Ok(files)
}

/// Checks `files` as one list.
fn check(args: &Args, puzzle: Option<&Puzzle>, files: &[PathBuf], console: &Console) -> Result<Report> {
    let mut check =
        Check::new().size(args.size).all(args.all).base(args.puzzle.base).symbols(args.puzzle.symbols);
    let length = |file: &PathBuf| file.metadata().ok().filter(Metadata::is_file).map(|file| file.len());
    check =
        check.expected_bytes(files.iter().map(length).sum::<Option<u64>>()).progress(console.bar.observer());
    if let Some(puzzle) = puzzle {
        check = check.puzzle(puzzle.clone());
    }
    let _shown = console.bar.show("checking");
    for file in files {
        check = read_file(file, |input| check.read(&name_of(file), input))?;
    }
    check.finish()
}

/// `name` is the file's, under `--each`.
fn print_report(args: &Args, name: Option<String>, report: &Report, console: &Console) -> Result<()> {
    report.passed_over.iter().for_each(|passed_over| console.note(passed_over));
    if args.json {
        print_json(name, as_json(report), console)?;
    } else {
        let faults = report.faults.iter().map(ToString::to_string);
        let faults = faults.chain(report.wrong_total.iter().map(ToString::to_string));
        let name = name.map_or(String::new(), |name| name + ": ");
        let lines: Vec<_> = faults.chain([name + &verdict(report, args.all)]).collect();
        print(lines.join("\n"), console)?;
    }
    if report.all_start_with_zero && !report.is_valid() {
        console.note("every list has a leading 0; if that is an unused slot, leave it out");
    }
    Ok(())
}

/// Prints what stdout has to say about input that cannot be read.
fn print_error(args: &Args, name: Option<String>, error: &Error, console: &Console) -> Result<()> {
    match name {
        _ if args.json => print_json(name, json!({ "valid": false, "error": error.to_string() }), console),
        Some(name) => print(format!("{name}: not read: {error}"), console),
        None => Ok(()),
    }
}

fn print_json(name: Option<String>, object: Value, console: &Console) -> Result<()> {
    print(
        join_objects(name.map(|name| json!({ "file": name })).into_iter().chain([object])).to_string(),
        console,
    )
}

fn print(text: String, console: &Console) -> Result<()> {
    match console.result(text) {
        // The exit code is the answer, whether or not anyone reads the words.
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => Ok(()),
        printed => printed,
    }
}

fn boards(count: u64) -> String {
    format!("{count} board{}", if count == 1 { "" } else { "s" })
}

fn verdict(report: &Report, all: bool) -> String {
    let read = format!("{} of n = {}", boards(report.boards), report.n);
    if report.is_valid() {
        return format!("ok: {read}, {}", if all { "every solution exactly once" } else { "no faults" });
    }
    let missing = report.faults.iter().filter(|fault| matches!(fault, Fault::Missing(_))).count() as u64;
    let more = if report.more_missing { "more than " } else { "" };
    let kinds = [
        ("", report.wrong, "wrong"),
        ("", report.repeated, "repeated"),
        (more, missing, "missing"),
        ("", report.wrong_total.is_some().into(), "wrong total"),
    ];
    let counts =
        kinds.iter().filter(|kind| kind.1 > 0).map(|(more, count, kind)| format!("{more}{count} {kind}"));
    let is_cut = report.more_missing || report.wrong.max(report.repeated) > MAX_NAMED_FAULTS as u64;
    let cut =
        if is_cut { format!("; the first {MAX_NAMED_FAULTS} of a kind are named") } else { String::new() };
    format!("not ok: {read}, {}{cut}", counts.collect::<Vec<_>>().join(", "))
}

fn as_json(report: &Report) -> Value {
    let total = report.wrong_total.iter().map(|total| {
        json!({ "kind": "total", "at": { "file": *total.input, "line": total.line }, "message": total.to_string() })
    });
    let passed = report.passed_over.as_ref();
    json!({
        "valid": report.is_valid(),
        "n": report.n,
        "boards": report.boards,
        "wrong": report.wrong,
        "repeated": report.repeated,
        "more_missing": report.more_missing,
        "faults": report.faults.iter().map(fault_as_json).chain(total).collect::<Value>(),
        "passed_over": passed.map_or(0, |passed| passed.lines),
        "first_passed_over": passed.map(|first| json!({ "file": *first.input, "line": first.line, "text": first.text })),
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
