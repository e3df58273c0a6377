//! When a running job's progress is saved, and what happens if it cannot be.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{Computation, Done, Notice, Pool, Record, Store, Subject, lock, with_ticks};
use crate::error::{Error, Result};

const INTERVAL: Duration = Duration::from_secs(3);
/// A run that has nothing new still saves this often, to keep its time up to date.
pub(super) const HEARTBEAT: Duration = Duration::from_secs(30);

/// Where a job's progress goes.
pub(crate) enum Destination {
    Nowhere,
    /// A file that is claimed only once the job has run for this long.
    Later(PathBuf, Duration),
    Held(Store),
}

pub(crate) struct Saver<'a, J: Subject> {
    destination: Destination,
    computation: &'a Computation<'a>,
    /// Describes the job and its runs, with this one last. A job that never saves is spared the cost.
    describe: &'a (dyn Fn() -> Record<J> + Sync),
    /// What that gave, with any work that another run left in the file.
    record: Option<Record<J>>,
    /// When the last save was tried, and how many of this run's slices the file holds.
    tried: Instant,
    saved: Option<u64>,
    is_failing: bool,
}

impl<'a, J: Subject> Saver<'a, J> {
    pub(crate) fn new(
        destination: Destination,
        computation: &'a Computation<'a>,
        describe: &'a (dyn Fn() -> Record<J> + Sync),
    ) -> Self {
        let tried = computation.supervisor.started();
        Self { destination, computation, describe, record: None, tried, saved: None, is_failing: false }
    }

    /// Finishes the computation on `pool`, with its progress reported and saved however it ends. Hands back
    /// the file, if one is held.
    pub(crate) fn watch(mut self, pool: &Pool) -> Result<Option<Store>> {
        let (computation, workers) = (self.computation, pool.workers());
        let is_needed =
            computation.supervisor.is_observed() || !matches!(self.destination, Destination::Nowhere);
        let tick = || {
            computation.supervisor.report(computation.progress(workers));
            self.tick();
        };
        let work = || computation.finish_on(pool);
        let outcome = catch_unwind(AssertUnwindSafe(|| match computation.is_finished() {
            true => Ok(()),
            false if is_needed => with_ticks(tick, work),
            false => work(),
        }));
        let store = self.finish();
        outcome.unwrap_or_else(|panic| resume_unwind(panic)).map(|()| store)
    }

    /// Saves now, if a file is held.
    pub(crate) fn save(&mut self) -> Result<()> {
        let Destination::Held(store) = &self.destination else { return Ok(()) };
        let Computation { job, supervisor, ledger, .. } = self.computation;
        let mut record = self.record.get_or_insert_with(self.describe).clone();
        let ledger = lock(ledger);
        let (done, slices, pace) = (ledger.done.clone(), ledger.slices, ledger.pace());
        drop(ledger);
        let others = std::mem::replace(&mut record.done, done);
        record.done.absorb(others);
        if let Some(run) = record.runs.last_mut() {
            run.update(supervisor.started().elapsed(), pace.map(|pace| pace * job.cost(&job.all_pieces())));
        }
        self.tried = Instant::now();
        store.save(record)?;
        self.saved = Some(slices);
        Ok(())
    }

    /// Warns once for each spell of failures.
    pub(crate) fn save_or_warn(&mut self) {
        let outcome = self.save();
        let was_failing = std::mem::replace(&mut self.is_failing, outcome.is_err());
        if let (Err(error), false) = (outcome, was_failing) {
            self.computation.supervisor.notify(Notice::SaveFailed(error));
        }
    }

    /// Saves if it is time to.
    fn tick(&mut self) {
        let interval = if self.has_news() { INTERVAL } else { HEARTBEAT };
        if self.claim_if_due() || self.tried.elapsed() >= interval {
            self.save_or_warn();
        }
    }

    /// Saves for the last time.
    fn finish(mut self) -> Option<Store> {
        self.is_failing = false;
        let is_finished = self.computation.is_finished();
        if !is_finished {
            self.claim_if_due();
        }
        if !is_finished || self.has_news() {
            self.save_or_warn();
        }
        let Destination::Held(store) = self.destination else { return None };
        if !is_finished && !self.is_failing {
            self.computation.supervisor.notify(Notice::Saved(store.name.clone()));
            self.computation.supervisor.notify(self.computation.holdings());
        }
        Some(store)
    }

    fn has_news(&self) -> bool {
        self.saved != Some(lock(&self.computation.ledger).slices)
    }

    /// Returns whether it tried to.
    fn claim_if_due(&mut self) -> bool {
        let Destination::Later(path, delay) = &self.destination else { return false };
        if self.computation.supervisor.started().elapsed() < *delay {
            return false;
        }
        self.destination = self.claim(path.clone()).map(Destination::Held).unwrap_or_else(|error| {
            self.computation.supervisor.notify(Notice::Unprotected(error));
            Destination::Nowhere
        });
        true
    }

    fn claim(&mut self, path: PathBuf) -> Result<Store> {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder).map_err(Error::io(format!("create {}", folder.display())))?;
        }
        let store = Store::claim(&path)?;
        // Another run of this job may have come and gone since ours began. Its work is kept too.
        if let Some(other) = store.load::<J>()? {
            let record = self.record.get_or_insert_with(self.describe);
            if other.job != record.job || !other.cut.agrees_with(&record.cut) {
                return Err(Error::Checkpoint { path, reason: "it belongs to another job".into() });
            }
            record.runs.splice(..0, other.runs);
            record.done = other.done;
        }
        Ok(store)
    }
}

impl Computation<'_> {
    /// How much is done, in words for the user.
    pub(crate) fn holdings(&self) -> Notice {
        let done = self.progress(1).done;
        let Done { finished, begun } = &lock(&self.ledger).done;
        Notice::Holds { done, finished: finished.len(), begun: begun.len() }
    }
}
