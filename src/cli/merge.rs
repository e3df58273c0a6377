//! `queens merge`.

use std::path::PathBuf;

use queens::Result;
use serde_json::json;

use super::{Answer, Console};

/// Add up the checkpoints of a sharded count
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  queens count 20 --shard 0/2 --checkpoint part-0.json
  queens count 20 --shard 1/2 --checkpoint part-1.json
  queens merge part-*.json")]
pub(super) struct Args {
    /// The shards' checkpoints
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, console: &Console) -> Result<Answer> {
    let merged = {
        let _shown = console.bar.show("merge");
        queens::merge(&args.files)?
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
