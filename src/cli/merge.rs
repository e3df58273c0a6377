//! `queens merge`.

use std::path::PathBuf;

use queens::{Error, Gathered, Result};
use serde_json::json;

use super::options::is_standard_stream;
use super::{Answer, Console, status};

/// Add up the checkpoints of a sharded count
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  queens count 20 --shard 0/2 --checkpoint part-0.json
  queens count 20 --shard 1/2 --checkpoint part-1.json
  queens merge part-*.json
  queens merge part-*.json -o whole.json")]
pub(super) struct Args {
    /// The shards' checkpoints
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Also write all of their work, finished or not, as one checkpoint of the whole job
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, console: &Console) -> Result<Answer> {
    let shown = console.bar.show("merge");
    let gathered = match &args.output {
        None => Gathered::Finished(queens::merge(&args.files)?),
        Some(output) if is_standard_stream(output) => {
            return Err(Error::Invalid("a checkpoint cannot go to standard output; name a file".into()));
        }
        Some(output) => queens::merge_into(&args.files, output)?,
    };
    drop(shown);
    let merged = match gathered {
        Gathered::Finished(merged) => merged,
        Gathered::Unfinished(job) => {
            console.note(format_args!("the checkpoint is written, but there is no total yet\n{job}"));
            return if args.json { console.result(status::as_json(&job)) } else { Ok(()) }
                .map(|()| Answer::Yes);
        }
    };
    let (n, method, pieces, repeated) = (merged.n, merged.method, merged.pieces, merged.repeated);
    let (count, files) = (merged.count.to_string(), args.files.len());
    if args.json {
        console.result(json!({
            "n": n, "count": count, "method": method, "unique": merged.unique,
            "files": files, "pieces": pieces, "repeated_pieces": repeated,
        }))?;
    } else {
        console.result(count)?;
    }
    console.summary(format_args!(
        "n = {n}, {method}: {pieces} pieces from {files} files, {repeated} of them compared"
    ));
    Ok(Answer::Yes)
}
