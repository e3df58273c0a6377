//! How far the checkpoints of a job have come together.

use std::fmt;
use std::path::Path;

use super::CountMethod;
use super::campaign::Campaign;
use super::gaps::{Gaps, Shards};
use super::identity::Identity;
use super::resume::{Checkpoint, blame};
use crate::board::Puzzle;
use crate::error::Result;
use crate::run::{Job, Percent, Shard, Store};

/// How far a job has come, in all of its checkpoints together. It displays as a few lines of text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Status {
    /// What is being counted.
    pub puzzle: Puzzle,
    /// The method that counts it.
    pub method: CountMethod,
    /// Whether symmetry classes are counted.
    pub unique: bool,
    /// The number of its checkpoints.
    pub files: usize,
    /// The share of the work that is done, from 0 to 1.
    pub done: f64,
    /// The number of pieces in the job.
    pub pieces: usize,
    /// How many of those are finished.
    pub finished_pieces: usize,
    /// What its runs have spent. Files of format 1 do not say.
    pub core_seconds: f64,
    /// What the rest would take at their pace, once that is known.
    pub core_seconds_left: Option<f64>,
    /// The shards whose checkpoints a count holds now. A whole count is shard 0/1.
    pub running: Vec<Shard>,
    /// With `missing`, the least that would complete a sharded job. These have a checkpoint, and may be running.
    pub unfinished: Vec<Shard>,
    /// These have none.
    pub missing: Vec<Shard>,
}

/// The status of each job that has checkpoints among `paths`. No count that is writing one is disturbed.
pub fn status(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<Status>> {
    let mut campaigns = Vec::<Campaign>::new();
    for path in paths {
        let record = Checkpoint::read(path.as_ref())?;
        let index =
            campaigns.iter().position(|campaign| campaign.identity == record.job).unwrap_or_else(|| {
                campaigns.push(Campaign::new(&record));
                campaigns.len() - 1
            });
        campaigns[index].add(path.as_ref(), record)?;
    }
    let status = |campaign: Campaign| {
        let campaign = campaign.without_conflicts()?;
        Status::of(&campaign, &campaign.job()?)
    };
    campaigns.into_iter().map(status).collect()
}

impl Status {
    pub(super) fn of(campaign: &Campaign, job: &Job) -> Result<Self> {
        let (all, finished_pieces) = (job.all_pieces(), campaign.done.finished.len());
        let done = match finished_pieces == all.len() {
            true => 1.0,
            false => (job.cost_done(&all, &campaign.done) / job.cost(&all)).min(1f64.next_down()),
        };
        let unfinished_files = campaign.files.iter().filter(|file| file.finished < file.pieces);
        let mut running: Vec<_> =
            unfinished_files.filter(|file| Store::is_in_use(&file.path)).map(|file| file.shard).collect();
        running.sort_unstable();
        running.dedup();
        let Gaps { unfinished, missing, .. } = Gaps::of(campaign, job);
        Ok(Self {
            puzzle: campaign.identity.puzzle().map_err(blame(campaign.first_path()))?,
            method: campaign.identity.method,
            unique: campaign.identity.unique,
            files: campaign.files.len(),
            done,
            pieces: all.len(),
            finished_pieces,
            core_seconds: campaign.runs.values().fold(0.0, |sum, run| sum + run.core_seconds),
            core_seconds_left: if done == 1.0 {
                Some(0.0)
            } else {
                whole_job(campaign).map(|all| all * (1.0 - done))
            },
            running,
            unfinished,
            missing,
        })
    }
}

/// The core-seconds of the whole job, if the runs that know their pace shared it as they have so far.
fn whole_job(campaign: &Campaign) -> Option<f64> {
    let (mut spent, mut share) = (0.0, 0.0);
    for run in campaign.runs.values() {
        if let Some(whole) = run.job_core_seconds.filter(|&whole| whole > 0) {
            spent += run.core_seconds;
            share += run.core_seconds / whole as f64;
        }
    }
    (share > 0.0).then(|| spent / share)
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { finished_pieces, pieces, files, .. } = *self;
        let (job, done) = (Identity::new(&self.puzzle, self.method, self.unique), Percent(self.done));
        let plural = if files == 1 { "" } else { "s" };
        write!(f, "{job}: {done} done, {finished_pieces} of {pieces} pieces in {files} file{plural}")?;
        write!(f, "\n  core-hours: {:.2} spent", self.core_seconds / 3600.0)?;
        if let Some(left) = self.core_seconds_left.filter(|&left| left > 0.0) {
            write!(f, ", about {:.2} left", left / 3600.0)?;
        }
        if self.running == [Shard::WHOLE] {
            return f.write_str("\n  running");
        }
        let stopped: Vec<_> = self
            .unfinished
            .iter()
            .copied()
            .filter(|shard| self.running.binary_search(shard).is_err())
            .collect();
        [("running", &self.running), ("stopped", &stopped), ("missing", &self.missing)]
            .into_iter()
            .filter(|(_, shards)| !shards.is_empty())
            .try_for_each(|(state, shards)| write!(f, "\n  {state} shards: {}", Shards(shards)))
    }
}
