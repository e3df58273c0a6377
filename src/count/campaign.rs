//! The checkpoints of one job, taken together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::device::{Device, Hardware};
use super::identity::{Identity, Rule};
use super::method::Choices;
use super::resume::{Checkpoint, blame, other_pieces};
use crate::board::OpenSquares;
use crate::error::{Error, Result};
use crate::run::{Cut, Done, Job, Run, Shard};
use crate::simd::Simd;

pub(super) struct Campaign {
    pub(super) identity: Identity,
    pub(super) cut: Cut<Rule>,
    /// Never empty.
    pub(super) files: Vec<File>,
    pub(super) done: Done,
    /// By their ids, each as it was last saved.
    pub(super) runs: BTreeMap<String, Run>,
    /// For each finished piece, the first of the files that has it.
    sources: BTreeMap<usize, usize>,
    /// The pieces that two files got the same value for, with no run in common.
    pub(super) repeated: BTreeSet<usize>,
    /// The values that differ from those in `done`.
    pub(super) conflicts: Vec<Entry>,
}

pub(super) struct File {
    pub(super) path: PathBuf,
    pub(super) shard: Shard,
    /// The pieces that it has finished, and that its shard has.
    pub(super) finished: usize,
    pub(super) pieces: usize,
    run_ids: BTreeSet<String>,
}

/// What one of the files says of a piece.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) piece: usize,
    pub(super) value: u128,
    pub(super) file: usize,
}

impl Campaign {
    /// Fails unless all of `paths` are checkpoints of one job.
    pub(super) fn read(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let mut campaign: Option<Self> = None;
        for path in paths {
            let record = Checkpoint::read(path.as_ref())?;
            campaign.get_or_insert_with(|| Self::new(&record)).add(path.as_ref(), record)?;
        }
        campaign.ok_or_else(|| Error::Invalid("no checkpoint was named".into()))
    }

    /// For the job of `record`, which is to be added next.
    pub(super) fn new(record: &Checkpoint) -> Self {
        Self {
            identity: record.job.clone(),
            cut: record.cut.clone(),
            files: Vec::new(),
            done: Done::default(),
            runs: BTreeMap::new(),
            sources: BTreeMap::new(),
            repeated: BTreeSet::new(),
            conflicts: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, path: &Path, record: Checkpoint) -> Result<()> {
        self.require_same_job(path, &record)?;
        self.cut.digest = self.cut.digest.take().or(record.cut.digest);
        let (file, run_ids) =
            (self.files.len(), BTreeSet::from_iter(record.runs.iter().map(|run| run.id.clone())));
        for (&piece, &value) in &record.done.finished {
            match self.entry(piece) {
                None => self.sources.extend([(piece, file)]),
                Some(first) if first.value != value => self.conflicts.push(Entry { piece, value, file }),
                // A copy of a file, or a merge of it, is no second opinion.
                Some(first) => {
                    self.repeated
                        .extend(self.files[first.file].run_ids.is_disjoint(&run_ids).then_some(piece));
                }
            }
        }
        for run in record.runs {
            if self.runs.get(&run.id).is_none_or(|known| known.core_seconds < run.core_seconds) {
                self.runs.insert(run.id.clone(), run);
            }
        }
        let (shard, finished, pieces) = (record.shard, record.done.finished.len(), record.shard_pieces);
        self.files.push(File { path: path.into(), shard, finished, pieces, run_ids });
        self.done.absorb(record.done);
        Ok(())
    }

    /// Fails unless `record`, from `path`, numbers the same pieces of the same job.
    pub(super) fn require_same_job(&self, path: &Path, record: &Checkpoint) -> Result<()> {
        let first = || self.first_path().display();
        let (theirs, ours) = (record.job.method, self.identity.method);
        let is_our_puzzle = record.job.with_method(ours) == self.identity;
        let reason = if is_our_puzzle && record.cut.rule != self.cut.rule {
            // A puzzle's count that begins now takes today's rule, so it is format 1's that needs adopting.
            let older = if record.cut.rule == Rule::default() { path } else { self.first_path() }.display();
            let mend = format!("count the missing shards with --skip-done {older}, which adopts its cut");
            format!("its job is cut into other pieces than in {}; {mend}", first())
        } else if is_our_puzzle && theirs != ours {
            let first = first();
            format!(
                "its method ({theirs}) is not that of {first} ({ours}); count the rest with --method {ours}, or with --method {theirs} for this file"
            )
        } else if record.job != self.identity {
            format!("its job ({}) is not that of {} ({})", record.job, first(), self.identity)
        } else if !record.cut.agrees_with(&self.cut) {
            let first = first();
            format!(
                "its job is cut into other pieces than in {first}; count with --skip-done {first} to adopt that cut"
            )
        } else {
            return Ok(());
        };
        Err(Error::Checkpoint { path: path.into(), reason })
    }

    /// Fails if a piece has two values.
    pub(super) fn without_conflicts(self) -> Result<Self> {
        let pairs = self.conflicts.first().and_then(|&second| Some((self.entry(second.piece)?, second)));
        let Some((first, Entry { piece, value, file })) = pairs else { return Ok(self) };
        let (earlier, other) = (first.value, self.files[first.file].path.display());
        Err(Error::Checkpoint {
            path: self.files[file].path.clone(),
            reason: format!(
                "piece {piece} is {value} here but {earlier} in {other}; an audit shows which is right"
            ),
        })
    }

    /// What the first file to have finished `piece` says of it.
    pub(super) fn entry(&self, piece: usize) -> Option<Entry> {
        Some(Entry { piece, value: *self.done.finished.get(&piece)?, file: *self.sources.get(&piece)? })
    }

    pub(super) fn first_path(&self) -> &Path {
        &self.files[0].path
    }

    /// The job, for looking at its pieces rather than counting them.
    pub(super) fn job(&self) -> Result<Job> {
        let hardware = Hardware::open(&Device::Cpu, Simd::Auto.instructions()?, None)?;
        let choices = Choices { unique: self.identity.unique, ..Choices::default() };
        self.job_for(&choices, &hardware)
    }

    /// The job, as `choices` would count it on `hardware`.
    pub(super) fn job_for(&self, choices: &Choices, hardware: &Hardware) -> Result<Job> {
        let board = self.identity.puzzle().and_then(|puzzle| OpenSquares::new(&puzzle));
        let board = self.cut.rule.require_known().and(board).map_err(blame(self.first_path()))?;
        let job = choices.job(self.identity.method, &self.cut.rule, &board, hardware)?;
        self.verify(&job).map(|()| job)
    }

    /// Fails unless the files hold work on the pieces of `job`.
    pub(super) fn verify(&self, job: &Job) -> Result<()> {
        let fits = self.cut.agrees_with(&Cut::of(job, self.cut.rule.clone())) && self.done.fits(&job.pieces);
        if fits { Ok(()) } else { Err(other_pieces(self.first_path())) }
    }
}
