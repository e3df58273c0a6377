//! `queens man`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_mangen::Man;
use queens::{Error, Result};

use super::output::Output;
use super::{Answer, Cli};

/// Print the manual page
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  queens man | man -l -
  queens man > ~/.local/share/man/man1/queens.1")]
pub(super) struct Args {}

pub(super) fn run() -> Result<Answer> {
    Output::open(None, &[])?.fill(|out| render(out).map_err(Error::io("write")))?;
    Ok(Answer::Yes)
}

/// One page with a part for each command, so that there is one file to install.
fn render(out: &mut dyn Write) -> io::Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let page = Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for subcommand in command.get_subcommands_mut() {
        writeln!(out, ".SH \"QUEENS {}\"\n.nf", subcommand.get_name().to_uppercase())?;
        let help = subcommand.clone().term_width(72).render_long_help().to_string();
        for line in help.lines() {
            writeln!(out, "\\&{}", line.replace('\\', "\\e").replace('-', "\\-"))?;
        }
        writeln!(out, ".fi")?;
    }
    page.render_extra_section(out)
}
