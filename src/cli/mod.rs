//! The command line: arguments in, library calls, text and exit codes out.

mod bar;
mod console;
mod options;
mod output;
mod signals;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use queens::Error;

use console::Console;

/// Count, list, solve and check N-Queens boards.
#[derive(Parser)]
#[command(name = "queens", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Show no progress
    #[arg(short, long, global = true, display_order = 900)]
    quiet: bool,
    /// End with a summary of method, threads and time
    #[arg(short, long, global = true, display_order = 900)]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Solve(solve::Args),
}

mod check;
mod puzzle;
mod solve;

/// How a command that ran to its end came out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Yes,
    No,
}

pub(crate) fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = Console::new(cli.quiet, cli.verbose);
    let outcome = match cli.command {
        Command::Check(args) => check::run(args, &console),
        Command::Solve(args) => solve::run(args, &console),
    };
    ExitCode::from(match outcome {
        Ok(Answer::Yes) => 0,
        Ok(Answer::No) => 1,
        Err(Error::Cancelled) => console.signals.exit_code(),
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => 0,
        Err(error) => {
            console.note(format_args!("error: {error}"));
            if matches!(error, Error::GaveUp(_)) { 3 } else { 2 }
        }
    })
}
