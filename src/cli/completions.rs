//! `queens completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use queens::{Error, Result};

use super::output::Output;
use super::{Answer, Cli};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(queens completions bash)
  queens completions zsh > ~/.zfunc/_queens")]
pub(super) struct Args {
    /// The shell to write for
    shell: Shell,
}

pub(super) fn run(args: &Args) -> Result<Answer> {
    // The generator panics on a failed write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "queens", &mut script);
    Output::open(None, &[])?.fill(|out| out.write_all(&script).map_err(Error::io("write")))?;
    Ok(Answer::Yes)
}
