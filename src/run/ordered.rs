//! Working in parallel, and handing the results on in order.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, PoisonError};

use super::{Pool, lock};

/// How far each worker may run ahead of the consumer. This bounds memory.
const AHEAD: usize = 4;

struct Line<I, T, C> {
    tasks: I,
    /// A slot for each task that has begun and is not yet consumed.
    slots: VecDeque<Option<T>>,
    /// The number of the task in the first slot.
    first: usize,
    /// Absent while some worker is feeding it.
    consumer: Option<C>,
    stopped: bool,
}

/// Turns `tasks` into results on `pool`, and gives them to `consumer` in order until it breaks.
///
/// Whichever worker finishes the oldest task feeds the consumer. A worker therefore only ever waits
/// for one that is already running, and a pool of any size makes progress.
pub(crate) fn in_order<I, T: Send, W: FnMut(I::Item) -> T>(
    pool: &Pool,
    tasks: I,
    new_worker: impl Fn() -> W + Sync,
    consumer: impl FnMut(T) -> ControlFlow<()> + Send,
) where
    I: Iterator + Send,
{
    let line = Mutex::new(Line {
        tasks,
        slots: VecDeque::new(),
        first: 0,
        consumer: Some(consumer),
        stopped: false,
    });
    let (room, window) = (Condvar::new(), AHEAD * pool.workers());
    pool.run(|_| {
        // If the caller's code panics, the other workers must not wait for this one.
        let _release = OnPanic(|| {
            lock(&line).stopped = true;
            room.notify_all();
        });
        let mut work = new_worker();
        loop {
            let waiting = room.wait_while(lock(&line), |line| line.slots.len() >= window && !line.stopped);
            let mut state = waiting.unwrap_or_else(PoisonError::into_inner);
            let Some(task) = (!state.stopped).then(|| state.tasks.next()).flatten() else { return };
            let number = state.first + state.slots.len();
            state.slots.push_back(None);
            drop(state);

            let result = work(task);
            state = lock(&line);
            let slot = number - state.first;
            state.slots[slot] = Some(result);

            let Some(mut consumer) = state.consumer.take() else { continue };
            while let Some(result) = state.slots.front_mut().and_then(Option::take) {
                drop(state);
                let flow = consumer(result);
                state = lock(&line);
                state.stopped |= flow.is_break();
                room.notify_all();
                if state.stopped {
                    return;
                }
                state.slots.pop_front();
                state.first += 1;
            }
            state.consumer = Some(consumer);
        }
    });
}

struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0();
        }
    }
}
