//! The command line: arguments in, library calls, text and exit codes out.

mod audit;
mod bar;
mod check;
mod completions;
mod console;
mod count;
mod list;
mod man;
mod merge;
mod options;
mod output;
mod pipes;
mod puzzle;
mod scale;
mod signals;
mod solve;
mod status;
mod stderr;
mod usage;

use std::ffi::OsString;
use std::io::ErrorKind;

use clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
use clap::{Parser, Subcommand};
use queens::Error;

use console::Console;

/// Count, list, solve and check N-Queens boards.
#[derive(Parser)]
#[command(name = "queens", version, max_term_width = 110)]
#[command(after_help = "\
Examples:
  queens count 20           how many solutions there are
  queens list 8             every solution
  queens solve 1000000      one solution
  queens check answers.txt  whether these boards are solutions
  queens scale 17           how the speed grows with threads

Exit codes:
  0 done, 1 the answer is no, 2 bad input or a failed read or write, 3 gave up,
  129, 130 or 143 stopped by a signal")]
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
    Count(count::Args),
    List(list::Args),
    Solve(solve::Args),
    Check(check::Args),
    Status(status::Args),
    Merge(merge::Args),
    Audit(audit::Args),
    Scale(scale::Args),
    Completions(completions::Args),
    Man(man::Args),
}

/// How a command that ran to its end came out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Yes,
    No,
}

/// Runs the command, and returns its exit code. The first of `arguments` is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(help) if !help.use_stderr() || help.kind() == DisplayHelpOnMissingArgumentOrSubcommand => {
            help.exit()
        }
        Err(error) => {
            bar::say(usage::one_line(&error));
            return 2;
        }
    };
    let console = Console::new(cli.quiet, cli.verbose);
    let outcome = match cli.command {
        Command::Count(args) => count::run(args, &console),
        Command::List(args) => list::run(args, &console),
        Command::Merge(args) => merge::run(args, &console),
        Command::Status(args) => status::run(args, &console),
        Command::Audit(args) => audit::run(args, &console),
        Command::Scale(args) => scale::run(args, &console),
        Command::Completions(args) => completions::run(&args),
        Command::Man(_) => man::run(),
        Command::Check(args) => check::run(args, &console),
        Command::Solve(args) => solve::run(args, &console),
    };
    match outcome {
        Ok(Answer::Yes) => 0,
        Ok(Answer::No) => 1,
        Err(Error::Cancelled) => console.signals.exit_code(),
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => 0,
        Err(error) => {
            // The cause is all that there is to say, so it waits for stderr, or for a signal.
            console.signals.stop_deferring();
            console.note(format_args!("error: {error}"));
            console.bar.flush();
            if matches!(error, Error::GaveUp(_)) { 3 } else { 2 }
        }
    }
}
