//! Timing whole processes, and holding figures against their targets.

use std::fs::File;
use std::ops::{Bound, RangeBounds};
use std::process::{Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

pub(crate) const QUEENS: &str = env!("CARGO_BIN_EXE_queens");

static MISSED: AtomicBool = AtomicBool::new(false);

/// Something to time.
pub(crate) type Job = Box<dyn Fn()>;

pub(crate) fn command(arguments: &str) -> Command {
    command_of(QUEENS, arguments)
}

fn command_of(program: &str, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command.args(arguments.split_whitespace()).arg("--quiet").stdout(Stdio::null());
    command
}

pub(crate) fn succeed(command: &mut Command) {
    assert!(command.status().unwrap().success(), "{command:?}");
}

/// The command with these arguments, writing to nowhere.
pub(crate) fn queens(arguments: impl Into<String>) -> Job {
    run_as(QUEENS, &arguments.into())
}

/// The same for any version of the program.
pub(crate) fn run_as(program: &str, arguments: &str) -> Job {
    let (program, arguments) = (program.to_owned(), arguments.to_owned());
    Box::new(move || succeed(&mut command_of(&program, &arguments)))
}

/// What that prints with `--json`.
pub(crate) fn json_of(program: &str, arguments: &str) -> serde_json::Value {
    let output = command_of(program, arguments).arg("--json").stdout(Stdio::piped()).output().unwrap();
    assert!(output.status.success(), "{arguments}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A shell script in which `$Q` is the command.
pub(crate) fn shell(script: impl Into<String>) -> Job {
    let script = script.into();
    Box::new(move || succeed(Command::new("sh").args(["-c", &script]).env("Q", QUEENS).stdout(Stdio::null())))
}

/// The last release's program, if there is one to compare with.
pub(crate) fn release() -> Option<String> {
    std::env::var("QUEENS_RELEASE").ok()
}

/// The median seconds of each job, over rounds in which they take turns.
pub(crate) fn seconds<const N: usize>(rounds: usize, jobs: [&dyn Fn(); N]) -> [f64; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        for (job, times) in jobs.iter().zip(&mut times) {
            let started = Instant::now();
            job();
            times.push(started.elapsed().as_secs_f64());
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    })
}

/// Runs the command under GNU time, and returns its peak memory in MB. `then` may pipe its output on.
pub(crate) fn megabytes(arguments: &str, then: &str) -> f64 {
    megabytes_of(QUEENS, arguments, then)
}

/// The same for any version of the program.
pub(crate) fn megabytes_of(program: &str, arguments: &str, then: &str) -> f64 {
    let script = format!("env time -f %M -o peak \"$0\" {arguments} --quiet {then}");
    succeed(Command::new("sh").args(["-c", &script, program]).stdout(Stdio::null()));
    let text = std::io::read_to_string(File::open("peak").unwrap()).unwrap();
    text.lines().last().unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
}

/// Prints a figure, and its target unless that is `..`.
pub(crate) fn report(what: &str, figure: f64, target: impl RangeBounds<f64>) {
    let goal = match (target.start_bound(), target.end_bound()) {
        (Bound::Included(least), Bound::Included(most)) => format!("from {least:.2} to {most:.2}"),
        (Bound::Included(least), _) => format!("at least {least:.2}"),
        (_, Bound::Included(most)) => format!("at most {most:.2}"),
        _ => String::new(),
    };
    let is_missed = !target.contains(&figure);
    MISSED.fetch_or(is_missed, Ordering::Relaxed);
    println!("  {what:<72} {figure:>9.3}  {goal}{}", if is_missed { "  MISSED" } else { "" });
}

/// Reports how many times as long the first job takes as the second.
pub(crate) fn ratio(
    what: &str,
    rounds: usize,
    [first, second]: [&dyn Fn(); 2],
    target: impl RangeBounds<f64>,
) {
    let [first, second] = seconds(rounds, [first, second]);
    report(&format!("{what} ({first:.3} s, {second:.3} s)"), first / second, target);
}

/// Reports the command's median time, which has no target.
pub(crate) fn time(arguments: &str, rounds: usize) {
    report(&format!("{arguments}: s"), seconds(rounds, [&queens(arguments)])[0], ..);
}

/// Reports how many times faster two threads are than one.
pub(crate) fn speed_up(arguments: &str, rounds: usize) {
    let [one, two] = [1, 2].map(|threads| queens(format!("{arguments} -j {threads}")));
    ratio(&format!("{arguments}: speed-up on 2"), rounds, [&one, &two], 1.9..);
}

pub(crate) fn exit_code() -> ExitCode {
    ExitCode::from(u8::from(MISSED.load(Ordering::Relaxed)))
}
