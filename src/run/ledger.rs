//! Sharing tasks among workers, and keeping what they finish.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::{Cancel, Pool, lock};
use crate::error::{Error, Result};

/// The value of each finished piece. Q(32) is below 32!, which is below 2^118.
pub(crate) type Values = BTreeMap<usize, u128>;

/// One task that one worker ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// The worker, from 0.
    pub worker: usize,
    /// When the task began, from the start of the count.
    pub start: Duration,
    /// When it ended.
    pub end: Duration,
}

/// What a job's workers have done so far.
pub(crate) struct Ledger {
    pub(crate) started: Instant,
    pub(crate) values: Mutex<Values>,
    /// The cost of the work done in this run, with that of unfinished pieces.
    pub(crate) spent: Mutex<f64>,
    /// Kept only if asked for.
    pub(crate) spans: Option<Mutex<Vec<Span>>>,
    /// The first failure, which stops the other workers.
    pub(super) failure: Mutex<Option<Error>>,
    pub(super) stopped: OnceLock<()>,
}

impl Ledger {
    pub(crate) fn new(started: Instant, resumed: Values) -> Self {
        let (spent, failure, stopped) = Default::default();
        Self { started, values: Mutex::new(resumed), spent, spans: None, failure, stopped }
    }
}

/// An engine's view of a running job.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub(crate) pool: &'a Pool,
    pub(super) cancel: &'a Cancel,
    pub(super) ledger: &'a Ledger,
    /// The job's number for the engine's first piece.
    pub(super) first_piece: usize,
}

impl<'a> Run<'a> {
    pub(crate) fn new(pool: &'a Pool, cancel: &'a Cancel, ledger: &'a Ledger) -> Self {
        Self { pool, cancel, ledger, first_piece: 0 }
    }

    /// Fails once the job should stop. Engines ask several times a second.
    pub(crate) fn check(&self) -> Result<()> {
        if self.ledger.stopped.get().is_some() { Err(Error::Cancelled) } else { self.cancel.check() }
    }

    /// Reports work done, in the units of [`Piece::cost`](super::Piece::cost).
    pub(crate) fn advance(&self, cost: f64) {
        *lock(&self.ledger.spent) += cost;
    }

    pub(crate) fn finish(&self, piece: usize, value: u128) {
        lock(&self.ledger.values).insert(self.first_piece + piece, value);
    }

    /// Has each worker take the next of `tasks` until none is left or one fails.
    ///
    /// One queue in the engine's order keeps neighbouring tasks close in time, so that they can share
    /// what they prepare. A parallel iterator would start its threads far apart.
    pub(crate) fn share<T, W: FnMut(T) -> Result<()>>(
        &self,
        tasks: impl Iterator<Item = T> + Send,
        new_worker: impl Fn(usize) -> Result<W> + Sync,
    ) -> Result<()> {
        let (tasks, ledger) = (Mutex::new(tasks.fuse()), self.ledger);
        self.pool.run(|worker| {
            let (mut work, mut spans) = (None::<W>, Vec::new());
            let outcome = std::iter::from_fn(|| lock(&tasks).next()).try_for_each(|task| {
                self.check()?;
                let start = ledger.spans.as_ref().map(|_| ledger.started.elapsed());
                match &mut work {
                    Some(work) => work(task)?,
                    None => work.insert(new_worker(worker)?)(task)?,
                }
                spans.extend(start.map(|start| Span { worker, start, end: ledger.started.elapsed() }));
                Ok(())
            });
            ledger.spans.iter().for_each(|all| lock(all).append(&mut spans));
            if let Err(error) = outcome {
                lock(&ledger.failure).get_or_insert(error);
                ledger.stopped.get_or_init(|| ());
            }
        });
        lock(&ledger.failure).take().map_or(Ok(()), Err)
    }
}
