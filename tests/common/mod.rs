//! What the tests share: a naive solver to compare with, and a way to run the command.

// Each test binary uses a different part of this module.
#![allow(dead_code, unreachable_pub)]

use std::collections::HashSet;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use queens::{Puzzle, Square};

/// Every solution in canonical order, found with three sets and none of the library's search.
pub fn naive(puzzle: &Puzzle) -> Vec<Vec<u32>> {
    fn extend(
        puzzle: &Puzzle,
        board: &mut Vec<u32>,
        sets: &mut [HashSet<i64>; 3],
        found: &mut Vec<Vec<u32>>,
    ) {
        let (n, row) = (puzzle.size() as u32, board.len() as u32);
        if row == n {
            return found.push(board.clone());
        }
        for column in 0..n {
            let (r, c) = (i64::from(row), i64::from(column));
            let lines = [c, r - c, r + c];
            if sets.iter().zip(&lines).any(|(set, line)| set.contains(line))
                || puzzle.blocked().contains(&Square::new(row, column))
                || puzzle.queens().iter().any(|queen| queen.row == row && queen.column != column)
            {
                continue;
            }
            sets.iter_mut().zip(lines).for_each(|(set, line)| assert!(set.insert(line)));
            board.push(column);
            extend(puzzle, board, sets, found);
            board.pop();
            sets.iter_mut().zip(&lines).for_each(|(set, line)| assert!(set.remove(line)));
        }
    }
    let mut found = Vec::new();
    extend(puzzle, &mut Vec::new(), &mut Default::default(), &mut found);
    found
}

/// Random puzzles of size 1 to `largest`, with and without solutions.
pub fn puzzles(largest: u32) -> impl Strategy<Value = Puzzle> {
    (1..=largest).prop_flat_map(|n| {
        let squares = |most: u32| prop::collection::vec((0..n, 0..n), 0..=most as usize);
        (squares(n / 4), squares(2 * n)).prop_map(move |(queens, blocked)| {
            Puzzle::new(n as usize).unwrap().with_queens(queens).unwrap().with_blocked(blocked).unwrap()
        })
    })
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() }
}

/// The command with these space-separated arguments, kept away from the user's state directory.
pub fn queens(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_queens"));
    command.args(arguments.split_whitespace()).env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR"));
    // Tests that run in the background or under nohup would pass on their deafness to these.
    // SAFETY: `signal` may be called between a fork and an exec.
    #[cfg(unix)]
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        });
    }
    command
}

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    /// Asserts success and returns stdout.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout
    }

    /// Asserts exit code 2, no results, and one line on stderr that mentions `cause`.
    #[track_caller]
    pub fn refused(self, cause: &str) {
        assert_eq!((self.code, self.stdout.as_str()), (Some(2), ""), "{self:?}");
        assert!(self.stderr.contains(cause) && self.stderr.lines().count() == 1, "{self:?}");
    }
}

pub fn run(command: &mut Command) -> Ran {
    command.output().unwrap().into()
}

/// A published value for size `n`, by its column's name. It is empty where none is known.
pub fn known(n: usize, column: &str) -> &'static str {
    let mut lines = include_str!("../data/known-values.tsv").lines().filter(|line| !line.starts_with('#'));
    let index = lines.next().unwrap().split('\t').position(|name| name == column).unwrap();
    lines.nth(n).unwrap().split('\t').nth(index).unwrap_or("")
}

/// Waits until `condition` holds. The deadline is there only to end a test that has hung.
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(120), "the condition never came to hold");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// A running command, which is killed if its test ends first.
pub struct Running(Option<Child>);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(Some(
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap(),
        ))
    }

    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    /// Sends a signal, such as `INT`.
    pub fn signal(&mut self, name: &str) {
        assert!(shell(&format!("kill -s {name} {}", self.child().id())).status().unwrap().success());
    }

    pub fn finish(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// A shell script in which `$Q` is the command.
pub fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command
        .args(["-c", script])
        .env("Q", env!("CARGO_BIN_EXE_queens"))
        .env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

/// The names in a folder, sorted.
pub fn names_in(folder: impl AsRef<Path>) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
