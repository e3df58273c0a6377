//! `queens status`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use queens::{Error, Result, Status};
use serde_json::{Value, json};

use super::count::state_folder;
use super::{Answer, Console};

/// Show how far counts have come
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  queens status              the counts that saved themselves, and how to resume each
  queens status part-*.json  these checkpoints together, even while they are being written")]
pub(super) struct Args {
    /// Checkpoints [default: those that counts saved by themselves]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print one JSON object for each job
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, console: &Console) -> Result<Answer> {
    if !args.files.is_empty() {
        let jobs = {
            let _shown = console.bar.show("status");
            queens::status(&args.files)?
        };
        jobs.iter().try_for_each(|job| args.print(job, None, console))?;
        return Ok(Answer::Yes);
    }

    let files = state_folder().map_or(Ok(Vec::new()), |folder| autosaves(&folder))?;
    if files.is_empty() {
        console.note("no count has saved itself; name checkpoints to see those");
    }
    // One bad file must not hide the others, so it is reported last.
    let mut outcome = Ok(Answer::Yes);
    for file in files {
        match queens::status([&file]) {
            Ok(jobs) => jobs.iter().try_for_each(|job| args.print(job, Some(&file), console))?,
            // Its count has just ended.
            Err(Error::Io { source, .. }) if source.kind() == ErrorKind::NotFound => {}
            Err(error) => {
                if let Err(earlier) = std::mem::replace(&mut outcome, Err(error)) {
                    console.note(format_args!("error: {earlier}"));
                }
            }
        }
    }
    outcome
}

impl Args {
    fn print(&self, job: &Status, autosave: Option<&Path>, console: &Console) -> Result<()> {
        if self.json {
            let mut object = as_json(job);
            if let Some(file) = autosave {
                object["file"] = file.to_string_lossy().into();
                object["command"] = command(job).into();
            }
            return console.result(object);
        }
        console.result(job)?;
        match autosave {
            Some(_) if job.running.is_empty() => {
                console.result(format_args!("  to resume: {}", command(job)))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn as_json(job: &Status) -> Value {
    json!({
        "n": job.puzzle.size(),
        "method": job.method,
        "unique": job.unique,
        "done": job.done,
        "running": !job.running.is_empty(),
        "core_seconds": job.core_seconds,
        "core_seconds_left": job.core_seconds_left,
        "files": job.files,
        "pieces": job.pieces,
        "finished_pieces": job.finished_pieces,
        "running_shards": job.running,
        "unfinished_shards": job.unfinished,
        "missing_shards": job.missing,
    })
}

/// The command that finds this job's autosave. Every word of it is ours or a number, so none needs quotes.
fn command(job: &Status) -> String {
    let mut command = format!("queens count {} --method {}", job.puzzle.size(), job.method);
    if job.unique {
        command += " --unique";
    }
    command.extend(job.puzzle.queens().iter().map(|square| format!(" --queen {square}")));
    command.extend(job.puzzle.blocked().iter().map(|square| format!(" --block {square}")));
    command
}

fn autosaves(folder: &Path) -> Result<Vec<PathBuf>> {
    let failed = || Error::io(format!("read {}", folder.display()));
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(failed())?,
    };
    let mut files = Vec::new();
    for entry in entries {
        let name = entry.map_err(failed())?.file_name();
        if name.to_str().is_some_and(|name| name.starts_with("count-") && name.ends_with(".json")) {
            files.push(folder.join(name));
        }
    }
    files.sort();
    Ok(files)
}
