//! Sharing one engine's tasks among workers, who steal from each other once the tasks run out.
//!
//! The tasks wait in one queue, in the engine's order. That keeps neighbours close in time, so that they share
//! what they prepare; a parallel iterator would start its threads far apart. A worker counts its task a slice
//! at a time. Between slices it looks whether another worker is idle, and if so offers it half of what is left
//! through `rayon::join`. Halving every task beforehand would be simpler, but a cut costs both engines the
//! work that its two sides would have shared.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};
use std::time::Instant;

use super::ledger::{Ledger, Timed};
use super::span::Stopwatch;
use super::{Engine, OnPanic, Part, Piece, Pool, Supervisor, Task, lock};
use crate::error::{Error, Result};

/// A static schedule holds all of its tasks at once.
const MOST_DEALT: usize = 1_000_000;
/// A task is halved before it begins only if it is more than so many fair shares of the work that is left.
/// Its halves are then nearer to one share than it was.
const WORTH_HALVING: f64 = 1.4;

/// How a count's tasks get to its threads. Every schedule gives the same count.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Schedule {
    /// Like `Queue`, and once that is empty an idle thread steals part of a running task.
    #[default]
    Steal,
    /// Each thread takes the next task from one queue.
    Queue,
    /// Each thread is dealt an equal run of tasks beforehand.
    Static,
}

impl Schedule {
    /// How many of `tasks` a static schedule deals to each of `workers`: as equal as can be.
    pub(crate) fn dealt(tasks: usize, workers: usize) -> impl Iterator<Item = usize> {
        (0..workers).map(move |worker| tasks / workers + usize::from(worker < tasks % workers))
    }
}

/// What all crews of a computation work with.
pub(super) struct Shift<'a> {
    pub(super) supervisor: &'a Supervisor,
    pub(super) pool: &'a Pool,
    pub(super) schedule: Schedule,
    /// All of the job's.
    pub(super) pieces: &'a [Piece],
    pub(super) ledger: &'a Mutex<Ledger>,
    pub(super) keeps_spans: bool,
    /// No slice begins after this, and the rest stays pending.
    pub(super) end: Option<Instant>,
}

pub(super) struct Crew<'a, E: Engine> {
    engine: &'a E,
    /// The job's number for the engine's first piece.
    first_piece: usize,
    shift: &'a Shift<'a>,
    /// One for each thread, made when it first needs one.
    workers: Vec<Mutex<Option<E::Worker>>>,
    /// The workers that have nothing to do, less the halves that are on offer.
    idle: AtomicIsize,
    is_stopped: AtomicBool,
    /// The first failure, which stops the other workers.
    failure: Mutex<Option<Error>>,
}

/// The two halves of a task.
type Halves<S> = [Task<S>; 2];

impl<'a, E: Engine> Crew<'a, E> {
    pub(super) fn new(engine: &'a E, first_piece: usize, shift: &'a Shift<'a>) -> Self {
        Self {
            engine,
            first_piece,
            shift,
            workers: (0..shift.pool.workers()).map(|_| Mutex::new(None)).collect(),
            idle: AtomicIsize::new(0),
            is_stopped: AtomicBool::new(false),
            failure: Mutex::new(None),
        }
    }

    pub(super) fn compute(&self, pending: &[Part]) -> Result<()> {
        self.engine.verify(&|| self.check())?;
        let mut tasks = self.engine.tasks(pending, self.workers.len()).fuse();
        if self.workers.len() == 1 {
            self.drain(tasks);
        } else if self.shift.schedule == Schedule::Static {
            let runs = deal(tasks, self.workers.len())?;
            self.shift.pool.run(runs.len(), |run| self.drain(lock(&runs[run]).drain(..)));
        } else {
            // Workers for whom there is no task count as idle before the first task begins.
            let first: Vec<_> = tasks.by_ref().take(self.workers.len()).collect();
            let busy = first.len();
            self.idle.store((self.workers.len() - busy) as isize, Relaxed);
            let queue = Mutex::new(first.into_iter().chain(tasks));
            self.shift.pool.run(busy, |_| self.drain(std::iter::from_fn(|| lock(&queue).next())));
        }
        lock(&self.failure).take().map_or(Ok(()), Err)
    }

    fn drain(&self, tasks: impl Iterator<Item = Task<E::Shared>>) {
        let _stop = OnPanic(|| self.is_stopped.store(true, Relaxed));
        tasks.take_while(|_| !self.is_stopped.load(Relaxed)).for_each(|task| self.work_on(task, false));
        self.idle.fetch_add(1, Relaxed);
    }

    /// Returns once all of `task` is counted, by this worker or by thieves, or the crew has stopped.
    fn work_on(&self, task: Task<E::Shared>, is_stolen: bool) {
        let _stop = OnPanic(|| self.is_stopped.store(true, Relaxed));
        let number = self.shift.pool.current_worker();
        let stopwatch = task.parts.first().filter(|_| self.shift.keeps_spans).map(|part| {
            Stopwatch::start(self.shift.supervisor.started(), self.first_piece + part.piece, part.steps.start)
        });
        let mut slices = 0;
        let outcome = self.count_or_halve(task, number, &mut slices);
        if let Some(stopwatch) = stopwatch {
            let span = stopwatch.stop(number, is_stolen, slices);
            lock(self.shift.ledger).spans.push(span);
        }
        match outcome {
            Ok(None) => {}
            Ok(Some([kept, offered])) => {
                let half = |task, is_stolen| {
                    self.work_on(task, is_stolen);
                    self.idle.fetch_add(1, Relaxed);
                };
                rayon::join_context(|_| half(kept, false), |context| half(offered, context.migrated()));
                // Both halves have said that their worker is idle, and our caller will say so again.
                self.idle.fetch_sub(1, Relaxed);
            }
            Err(error) => {
                lock(&self.failure).get_or_insert(error);
                self.is_stopped.store(true, Relaxed);
            }
        }
    }

    /// Counts `task` until it ends, or until an idle worker can have half of the rest. Adds up its `slices`.
    fn count_or_halve(
        &self,
        task: Task<E::Shared>,
        number: usize,
        slices: &mut u32,
    ) -> Result<Option<Halves<E::Shared>>> {
        let Task { mut parts, shared } = task;
        // Nothing below calls into rayon, so this thread cannot come here again while it holds its worker.
        let mut slot = lock(&self.workers[number]);
        let mut next = 0;
        while next < parts.len() && !self.is_stopped.load(Relaxed) {
            if let Some(halves) = self.halve_for_thief(&parts[next..], *slices > 0) {
                return Ok(Some(halves.map(|parts| Task { parts, shared: shared.clone() })));
            }
            let worker = match &mut *slot {
                Some(worker) => worker,
                None => slot.insert(self.engine.worker(number, false)?),
            };
            self.count_slice(worker, &shared, &mut parts[next])?;
            next += usize::from(parts[next].steps.is_empty());
            *slices = slices.saturating_add(1);
        }
        Ok(None)
    }

    /// Counts the first steps of `part`, and takes them off it.
    fn count_slice(&self, worker: &mut E::Worker, shared: &E::Shared, part: &mut Part) -> Result<()> {
        let check = || self.check();
        check()?;
        self.engine.prepare(worker, shared, part.piece, &check)?;
        let number = self.first_piece + part.piece;
        let piece = &self.shift.pieces[number];
        let allowance = {
            let ledger = lock(self.shift.ledger);
            // A slice cannot be stolen from, so none may be longer than its worker's share of what is left.
            let fair_share = if self.steals() { self.fair_share(&ledger) } else { f64::INFINITY };
            ledger.longest_slice(piece.family).min(fair_share)
        };

        let started = Instant::now();
        let slice = self.engine.advance(worker, shared, part, allowance, &check)?;
        let ended = Instant::now();
        debug_assert!(part.steps.start < slice.end && slice.end <= part.steps.end);

        let counted = Part { piece: part.piece, steps: part.steps.start..slice.end };
        let timed = Timed {
            seconds: (ended - started).as_secs_f64(),
            cost: counted.cost(self.engine),
            effort: slice.effort.unwrap_or(0.0),
        };
        lock(self.shift.ledger).add(&Part { piece: number, ..counted }, piece, slice.value, timed);
        part.steps.start = slice.end;
        if self.shift.end.is_some_and(|end| ended >= end) {
            self.is_stopped.store(true, Relaxed);
        }
        Ok(())
    }

    /// Halves `parts` if a worker is idle, which then no longer counts as idle.
    fn halve_for_thief(&self, parts: &[Part], has_begun: bool) -> Option<[Vec<Part>; 2]> {
        if !self.steals() || self.idle.load(Relaxed) <= 0 {
            return None;
        }
        // At the start, idle workers go to the largest tasks. Later any task will do, since costs are guesses.
        let cost = || parts.iter().map(|part| part.cost(self.engine)).sum::<f64>();
        if !has_begun && cost() < WORTH_HALVING * self.fair_share(&lock(self.shift.ledger)) {
            return None;
        }
        let halves = match parts {
            [part] => {
                let middle = self.engine.middle(part)?;
                debug_assert!(part.steps.start < middle && middle < part.steps.end);
                [part.steps.start..middle, middle..part.steps.end]
                    .map(|steps| vec![Part { piece: part.piece, steps }])
            }
            _ => <[_; 2]>::from(parts.split_at(parts.len() / 2)).map(<[Part]>::to_vec),
        };
        self.idle.fetch_update(Relaxed, Relaxed, |idle| (idle > 0).then(|| idle - 1)).ok().map(|_| halves)
    }

    fn steals(&self) -> bool {
        self.shift.schedule == Schedule::Steal && self.workers.len() > 1
    }

    fn fair_share(&self, ledger: &Ledger) -> f64 {
        ledger.left() / self.workers.len() as f64
    }

    fn check(&self) -> Result<()> {
        if self.is_stopped.load(Relaxed) { Err(Error::Cancelled) } else { self.shift.supervisor.check() }
    }
}

/// Cuts `tasks` into a run for each of `workers`.
fn deal<T>(tasks: impl Iterator<Item = T>, workers: usize) -> Result<Vec<Mutex<Vec<T>>>> {
    let tasks: Vec<_> = tasks.take(MOST_DEALT + 1).collect();
    if tasks.len() > MOST_DEALT {
        return Err(Error::TooLarge(format!(
            "a static schedule deals out at most {MOST_DEALT} subtrees; split fewer rows"
        )));
    }
    let (lengths, mut tasks) = (Schedule::dealt(tasks.len(), workers), tasks.into_iter());
    Ok(lengths.map(|length| Mutex::new(tasks.by_ref().take(length).collect())).collect())
}
