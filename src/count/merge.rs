//! Adding up the checkpoints of a sharded count.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::CountMethod;
use super::identity::{Identity, sum};
use crate::error::{Error, Result};
use crate::run::{Record, Shard, Values};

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
    /// How many of those were in more than one file, and so were compared.
    pub repeated: usize,
}

/// Adds up checkpoints of one job. Fails if a piece is missing, or has two values.
pub fn merge(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Merged> {
    let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().into()).collect();
    let first = paths.first().ok_or_else(|| Error::Invalid("there are no checkpoints to merge".into()))?;
    let mut job: Option<(Identity, usize)> = None;
    let mut found = BTreeMap::<usize, (u128, &Path)>::new();
    let mut repeated = BTreeSet::new();
    // For each shard, the fewest pieces that any of its files lacks.
    let mut lacking = BTreeMap::<Shard, usize>::new();

    for path in &paths {
        let record = Record::<Identity>::read(path)?;
        let refuse = |reason| Err(Error::Checkpoint { path: path.clone(), reason });
        let (identity, pieces) = job.get_or_insert_with(|| (record.job.clone(), record.cut.pieces));
        if (&*identity, *pieces) != (&record.job, record.cut.pieces) {
            return refuse(format!(
                "its job ({}) is not that of {} ({identity})",
                record.job,
                first.display()
            ));
        }
        let left = record.shard_pieces - record.done.finished.len();
        lacking.entry(record.shard).and_modify(|fewest| *fewest = left.min(*fewest)).or_insert(left);
        for (piece, value) in record.done.finished {
            let Some((earlier, other)) = found.insert(piece, (value, path)) else { continue };
            if earlier != value {
                let other = other.display();
                return refuse(format!(
                    "piece {piece} is {value} here but {earlier} in {other}; count it once more"
                ));
            }
            repeated.insert(piece);
        }
    }

    let (identity, pieces) = job.expect("there was a first path");
    if found.len() < pieces {
        let (done, gaps) = (found.len(), describe_gaps(&lacking));
        return Err(Error::Invalid(format!(
            "only {done} of {pieces} pieces are here{gaps}; finish those and merge again"
        )));
    }
    let values: Values = found.into_iter().map(|(piece, (value, _))| (piece, value)).collect();
    let (count, Identity { n, method, unique, .. }) =
        (identity.total(sum(&values, &Vec::from_iter(0..pieces))?)?, identity);
    Ok(Merged { n, method, unique, count, pieces, repeated: repeated.len() })
}

fn describe_gaps(lacking: &BTreeMap<Shard, usize>) -> String {
    let shards: Vec<_> = lacking.iter().collect();
    let mut text = String::new();
    for alike in shards.chunk_by(|a, b| a.0.count() == b.0.count()) {
        let count = alike[0].0.count();
        let is_here = |index: &u32| alike.binary_search_by_key(index, |entry| entry.0.index()).is_ok();
        let missing: Vec<_> = (0..count).filter(|index| !is_here(index)).collect();
        let unfinished: Vec<_> =
            alike.iter().filter(|entry| *entry.1 > 0).map(|entry| entry.0.index()).collect();
        for (state, indices) in [("missing", missing), ("unfinished", unfinished)] {
            let name = |run: &[u32]| match run {
                [first, .., last] => format!("{first}/{count} to {last}/{count}"),
                _ => format!("{}/{count}", run[0]),
            };
            let names: Vec<_> = indices.chunk_by(|a, b| a + 1 == *b).map(name).collect();
            if !names.is_empty() {
                text += &format!("; {state} shards: {}", names.join(", "));
            }
        }
    }
    text
}
