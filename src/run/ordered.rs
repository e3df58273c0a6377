//! Working in parallel, and handing the results on in order.
//!
//! The calling thread alone feeds the consumer, and does tasks itself while the next result is not ready.
//! *Helpers* in the pool do the others. A helper never waits: when it is too far ahead it ends, and the caller
//! spawns another later. The caller waits only for a task that is already running. So the consumer may block,
//! or call into any rayon pool, and a pool of any size makes progress.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::{OnPanic, Pool, lock};

/// How many tasks each worker may run ahead of the consumer.
const AHEAD: usize = 4;
/// The most bytes of results that may be in hand, on any number of threads.
const MOST_BYTES: usize = 160 << 20;
/// The size that a result is taken to have, unless a larger one has been seen.
const FEARED_BYTES: usize = 1 << 20;

/// A result that may wait in line.
pub(crate) trait Queued: Send {
    /// The memory that it holds, if that may be much.
    fn bytes(&self) -> usize {
        0
    }
}

struct Line<I, T, W> {
    /// Absent once they have run out, or nothing more is wanted.
    tasks: Option<I>,
    /// A slot for each task that has begun and is not yet consumed.
    slots: VecDeque<Option<T>>,
    /// The number of the task in the first slot.
    first: usize,
    most_slots: usize,
    /// The workers that no helper is using.
    spare: Vec<W>,
    has_panicked: bool,
}

struct Team<I, T, W> {
    line: Mutex<Line<I, T, W>>,
    first_is_ready: Condvar,
}

/// Turns `tasks` into results on `pool`, and gives them to `consumer` in order until it breaks.
///
/// `new_worker` is called with each number below that of the pool's workers, and should put off costly work.
pub(crate) fn in_order<I, T: Queued, W: FnMut(I::Item) -> T + Send>(
    pool: &Pool,
    mut tasks: I,
    mut new_worker: impl FnMut(usize) -> W,
    mut consumer: impl FnMut(T) -> ControlFlow<()>,
) where
    I: Iterator + Send,
{
    let mut own = new_worker(0);
    if pool.workers() == 1 {
        let _ = tasks.try_for_each(|task| consumer(own(task)));
        return;
    }
    let most_slots = (AHEAD * pool.workers()).min(MOST_BYTES / FEARED_BYTES);
    let spare = (1..pool.workers().min(most_slots)).map(new_worker).collect();
    let line =
        Line { tasks: Some(tasks), slots: VecDeque::new(), first: 0, most_slots, spare, has_panicked: false };
    let team = &Team { line: Mutex::new(line), first_is_ready: Condvar::new() };
    pool.scope(|scope| {
        let _stop = OnPanic(|| team.abandon());
        let mut line = lock(&team.line);
        while !line.has_panicked {
            if let Some(scope) = scope {
                for _ in 0..line.room().min(line.spare.len()) {
                    line.spare.pop().into_iter().for_each(|worker| scope.spawn(|_| team.help(worker)));
                }
            }
            if let Some(result) = line.slots.front_mut().and_then(Option::take) {
                drop(line);
                let flow = consumer(result);
                line = lock(&team.line);
                line.slots.pop_front();
                line.first += 1;
                if flow.is_break() {
                    line.tasks = None;
                    return;
                }
            } else if let Some((number, task)) = line.begin() {
                drop(line);
                line = team.hand_in(number, own(task));
            } else if line.slots.is_empty() {
                return;
            } else {
                line = team.first_is_ready.wait(line).unwrap_or_else(PoisonError::into_inner);
            }
        }
    });
}

impl<I: Iterator, T, W> Line<I, T, W> {
    /// How many more tasks may begin.
    fn room(&self) -> usize {
        if self.tasks.is_some() { self.most_slots.saturating_sub(self.slots.len()) } else { 0 }
    }

    /// The next task and its number, if there is room for it.
    fn begin(&mut self) -> Option<(usize, I::Item)> {
        if self.room() == 0 {
            return None;
        }
        let Some(task) = self.tasks.as_mut()?.next() else {
            self.tasks = None;
            return None;
        };
        self.slots.push_back(None);
        Some((self.first + self.slots.len() - 1, task))
    }
}

impl<I: Iterator, T: Queued, W: FnMut(I::Item) -> T> Team<I, T, W> {
    fn help(&self, mut worker: W) {
        let _stop = OnPanic(|| self.abandon());
        let mut line = lock(&self.line);
        while let Some((number, task)) = line.begin() {
            drop(line);
            line = self.hand_in(number, worker(task));
            if number == line.first {
                self.first_is_ready.notify_one();
            }
        }
        line.spare.push(worker);
    }

    fn hand_in(&self, number: usize, result: T) -> MutexGuard<'_, Line<I, T, W>> {
        let mut line = lock(&self.line);
        line.most_slots = line.most_slots.min(MOST_BYTES / result.bytes().max(1)).max(1);
        let slot = number - line.first;
        line.slots[slot] = Some(result);
        line
    }

    /// After a panic, which the scope passes on, nobody may begin a task or wait for one.
    fn abandon(&self) {
        let mut line = lock(&self.line);
        (line.tasks, line.has_panicked) = (None, true);
        self.first_is_ready.notify_one();
    }
}

impl<T: Send> Queued for crate::error::Result<T> {}
