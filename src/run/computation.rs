//! One run through some of a job's pieces.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::crew::Shift;
use super::ledger::Ledger;
use super::{Access, Done, Job, Pool, Progress, Schedule, Span, Supervisor, lock};
use crate::error::Result;

/// Work that is guessed to take less than this many seconds is done sooner than threads can help.
const SMALL_JOB: f64 = 300e-6;
/// If such work takes longer than this, the guess was wrong.
const HEAD_START: Duration = Duration::from_millis(5);

pub(crate) struct Computation<'a> {
    pub(super) job: &'a Job,
    /// The pieces to count, in order.
    pub(super) pieces: &'a [usize],
    pub(super) supervisor: &'a Supervisor,
    pub(super) ledger: Mutex<Ledger>,
    /// The cost of `pieces`.
    cost: f64,
    pub(crate) schedule: Schedule,
    pub(crate) keeps_spans: bool,
}

impl<'a> Computation<'a> {
    /// Sets out to count what is not `done` of `pieces`.
    pub(crate) fn new(job: &'a Job, pieces: &'a [usize], done: Done, supervisor: &'a Supervisor) -> Self {
        let cost = job.cost(pieces);
        let pending = cost - job.cost_done(pieces, &done);
        let ledger = Mutex::new(Ledger::new(done, pending));
        Self { job, pieces, supervisor, ledger, cost, schedule: Schedule::default(), keeps_spans: false }
    }

    /// Counts on the calling thread if the work looks small, for as long as it also proves so.
    pub(crate) fn head_start(&self) -> Result<()> {
        if self.looks_small() { self.work(&Pool::Inline, Some(Instant::now() + HEAD_START)) } else { Ok(()) }
    }

    pub(crate) fn looks_small(&self) -> bool {
        lock(&self.ledger).left() < SMALL_JOB
    }

    /// Counts all that is left.
    pub(crate) fn finish_on(&self, pool: &Pool) -> Result<()> {
        self.work(pool, None)
    }

    pub(crate) fn is_finished(&self) -> bool {
        let ledger = lock(&self.ledger);
        self.pieces.iter().all(|piece| ledger.done.finished.contains_key(piece))
    }

    /// The peak bytes for what is left, by the number of workers.
    pub(crate) fn memory(&self) -> impl Fn(usize) -> u64 {
        let ledger = lock(&self.ledger);
        let mut pending = self.pieces.to_vec();
        pending.retain(|piece| !ledger.done.finished.contains_key(piece));
        let access = if self.schedule == Schedule::Static { Access::Static } else { Access::Queue };
        move |workers| self.job.memory(&pending, workers, access)
    }

    pub(crate) fn progress(&self, workers: usize) -> Progress {
        let ledger = lock(&self.ledger);
        Progress {
            done: if self.cost > 0.0 { (1.0 - ledger.left() / self.cost).max(0.0) } else { 0.0 },
            elapsed: self.supervisor.started().elapsed(),
            remaining: ledger.remaining(workers),
        }
    }

    /// The sum of the finished pieces.
    pub(crate) fn sum_so_far(&self) -> u128 {
        lock(&self.ledger).done.finished.values().sum()
    }

    /// What is done, and the spans if they were kept.
    pub(crate) fn into_results(self) -> (Done, Vec<Span>) {
        let mut ledger = lock(&self.ledger);
        (std::mem::take(&mut ledger.done), std::mem::take(&mut ledger.spans))
    }

    fn work(&self, pool: &Pool, end: Option<Instant>) -> Result<()> {
        let Self { job, supervisor, ref ledger, schedule, keeps_spans, .. } = *self;
        let pending = lock(ledger).done.pending(self.pieces, &job.pieces);
        let shift = Shift { supervisor, pool, schedule, pieces: &job.pieces, ledger, keeps_spans, end };
        job.compute(pending, &shift)
    }
}
