//! `queens audit`.

use std::io::ErrorKind;
use std::path::PathBuf;

use queens::{Audit, Device, Error, Recount, Result, Simd};
use serde_json::json;

use super::count::summarize;
use super::options::{Threads, named, positive};
use super::{Answer, Console};

/// Recount finished pieces of a count in another way
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  queens audit part-*.json                        three pieces at random
  queens audit whole.json --pieces 100 --seed 7
  queens audit whole.json --piece 12 --device gpu

The exit code is 0 if every piece agrees, and 1 if one does not.")]
pub(super) struct Args {
    /// Checkpoints of one job, finished or not
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Recount so many finished pieces, picked at random, or all if there are fewer [default: 3]
    #[arg(long, value_name = "K", allow_negative_numbers = true, value_parser = positive)]
    pieces: Option<usize>,
    /// Recount these pieces
    #[arg(long, value_name = "P", value_delimiter = ',', conflicts_with_all = ["pieces", "seed"])]
    piece: Vec<usize>,
    /// Pick the same pieces every time
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    #[command(flatten)]
    threads: Threads,
    /// The vector instructions to use [default: others than counted the job]
    #[arg(long, value_name = "S", value_parser = named::<Simd>())]
    simd: Option<Simd>,
    /// Where to recount: auto, cpu, gpu, or cards such as gpu:0,2
    #[arg(long, value_name = "D", default_value = "auto")]
    device: Device,
    /// Print one JSON object for each piece
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, console: &Console) -> Result<Answer> {
    let bar = console.bar.clone();
    let audit = Audit::new(&args.files)
        .seed(args.seed)
        .simd(args.simd)
        .device(args.device)
        .threads(args.threads.threads)
        .progress(console.bar.observer())
        .notices(move |notice| bar.note(notice));
    let audit = match args.pieces {
        Some(count) => audit.random_pieces(count),
        None if args.piece.is_empty() => audit,
        None => audit.pieces(args.piece),
    };
    let audited = {
        let _shown = console.bar.show("audit");
        audit.run()?
    };

    let mismatches = audited.recounts.iter().filter(|recount| !recount.agrees()).count();
    let line = |recount: &Recount| if args.json { as_json(recount) } else { as_text(recount) };
    let mut lines: Vec<_> = audited.recounts.iter().map(line).collect();
    if !args.json {
        let (verdict, checked) = (if mismatches == 0 { "ok" } else { "not ok" }, audited.recounts.len());
        let how = summarize(&audited.setup);
        lines.push(format!(
            "{verdict}: {} of {checked} values agree; recounted by {how}",
            checked - mismatches
        ));
    }
    match console.result(lines.join("\n")) {
        // The exit code is the answer, whether or not anyone reads the words.
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => {}
        other => other?,
    }
    Ok(if mismatches == 0 { Answer::Yes } else { Answer::No })
}

fn as_text(recount: &Recount) -> String {
    let Recount { piece, recorded, recounted, file, .. } = recount;
    let verdict =
        if recount.agrees() { "agrees".into() } else { format!("MISMATCH: it recounts to {recounted}") };
    format!("piece {piece} in {} is {recorded}: {verdict}", file.display())
}

fn as_json(recount: &Recount) -> String {
    let object = json!({
        "piece": recount.piece,
        "recorded": recount.recorded.to_string(),
        "recounted": recount.recounted.to_string(),
        "file": recount.file.to_string_lossy(),
    });
    object.to_string()
}
