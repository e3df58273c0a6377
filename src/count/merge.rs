//! Adding up the checkpoints of a sharded count.

use std::path::Path;

use super::campaign::Campaign;
use super::gaps::{Gaps, Shards};
use super::identity::{Identity, sum};
use super::resume::Checkpoint;
use super::{CountMethod, Status};
use crate::error::{Error, Result};
use crate::run::{Cut, Shard, Store};

/// The total of a sharded count.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Merged {
    /// The size of the board.
    pub n: usize,
    /// The method that counted it.
    pub method: CountMethod,
    /// Whether symmetry classes were counted.
    pub unique: bool,
    /// The number of solutions.
    pub count: u128,
    /// The number of pieces in the job.
    pub pieces: usize,
    /// How many of those were counted twice, into files with no run in common, and so were compared.
    pub repeated: usize,
}

/// What [`merge_into`] wrote.
#[derive(Clone, Debug, PartialEq)]
pub enum Gathered {
    /// All of the job.
    Finished(Merged),
    /// A part of it.
    Unfinished(Box<Status>),
}

/// Adds up checkpoints of one job. Fails if a piece is missing, or has two values.
pub fn merge(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Merged> {
    let campaign = Campaign::read(paths)?.without_conflicts()?;
    total(&campaign)?.ok_or(()).or_else(|()| Err(Error::Invalid(describe_gaps(&campaign)?)))
}

/// Writes checkpoints of one job, finished or not, as one checkpoint of all of it, with the runs that made them.
///
/// A file that is at `output` already is replaced only by one that has all of its work.
pub fn merge_into(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    output: impl AsRef<Path>,
) -> Result<Gathered> {
    let store = Store::claim(output.as_ref())?;
    let campaign = Campaign::read(paths)?.without_conflicts()?;
    let job = campaign.job()?;
    if let Some(old) = store.load()? {
        require_no_loss(&campaign, &store.name, &old)?;
    }
    let merged = total(&campaign)?;
    let mut runs: Vec<_> = campaign.runs.values().cloned().collect();
    runs.sort_by(|a, b| (&a.started, a.shard).cmp(&(&b.started, b.shard)));
    store.save(Checkpoint {
        job: campaign.identity.clone(),
        cut: Cut::of(&job, campaign.cut.rule.clone()),
        shard: Shard::WHOLE,
        shard_pieces: job.pieces.len(),
        runs,
        done: campaign.done.clone(),
    })?;
    // Otherwise the output, if it is an input too, would seem to be running.
    drop(store);
    match merged {
        Some(merged) => Ok(Gathered::Finished(merged)),
        None => Ok(Gathered::Unfinished(Status::of(&campaign, &job)?.into())),
    }
}

/// Returns nothing if a piece is missing.
fn total(campaign: &Campaign) -> Result<Option<Merged>> {
    let (Identity { n, method, unique, .. }, pieces) = (&campaign.identity, campaign.cut.pieces);
    if campaign.done.finished.len() < pieces {
        return Ok(None);
    }
    let count = campaign.identity.total(sum(&campaign.done.finished, &Vec::from_iter(0..pieces))?)?;
    Ok(Some(Merged {
        n: *n,
        method: *method,
        unique: *unique,
        count,
        pieces,
        repeated: campaign.repeated.len(),
    }))
}

fn describe_gaps(campaign: &Campaign) -> Result<String> {
    let (here, pieces) = (campaign.done.finished.len(), campaign.cut.pieces);
    let (gaps, lacking) = (Gaps::of(campaign, &campaign.job()?), pieces - here);
    let mut text = format!("only {here} of {pieces} pieces are here");
    for (state, shards) in [("missing", &gaps.missing), ("unfinished", &gaps.unfinished)] {
        if !shards.is_empty() {
            text += &format!("; {state} shards: {}", Shards(shards));
        }
    }
    Ok(match gaps.pieces {
        0 => text + "; finish the count and merge again",
        more if more > lacking => format!(
            "{text}; finish those with --skip-done, which leaves {lacking} of their {more} pieces, and merge again"
        ),
        _ => text + "; finish those and merge again",
    })
}

/// Fails unless the `old` checkpoint at `path` is an earlier merge, whose work `campaign` has too.
fn require_no_loss(campaign: &Campaign, path: &Path, old: &Checkpoint) -> Result<()> {
    campaign.require_same_job(path, old)?;
    let mut both = campaign.done.clone();
    both.absorb(old.done.clone());
    let agrees = old.done.finished.iter().all(|(piece, value)| both.finished.get(piece) == Some(value));
    let reason = if old.shard != Shard::WHOLE {
        format!("it belongs to shard {}; write to another file", old.shard)
    } else if !agrees || both != campaign.done {
        "it holds work that these files lack; merge it too, or write to another file".into()
    } else {
        return Ok(());
    };
    Err(Error::Checkpoint { path: path.into(), reason })
}
