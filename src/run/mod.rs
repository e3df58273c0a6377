//! How jobs run: threads, order, progress, stopping, shards and checkpoints. It knows nothing of queens.
//!
//! - Every job: a `supervisor` owns its `pool` and its `reporter`, and says when it must stop.
//! - Work whose results come in order: `ordered`.
//! - Work whose results add up: an `engine` cuts it into pieces, a `computation` has a `crew` of workers
//!   count them, and its `ledger` keeps what is `done`. `sampling` projects its time.
//! - Keeping that work: `record` is the file's format, `store` the file, and `saver` says when to write it.

mod cancel;
mod computation;
mod crew;
mod done;
mod engine;
mod job;
mod ledger;
mod lock_file;
mod notice;
mod ordered;
mod pool;
mod progress;
mod record;
mod reporter;
mod run_log;
mod sampling;
mod saver;
mod settings;
mod shard;
mod span;
mod store;
mod supervisor;
#[cfg(test)]
mod tests;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cancel::Cancel;
pub(crate) use computation::Computation;
pub use crew::Schedule;
pub(crate) use done::{Done, Values};
pub(crate) use engine::{Access, Check, Engine, Part, Piece, Pieces, Probe, Slice, Step, Task};
pub(crate) use job::Job;
pub use notice::Notice;
pub(crate) use notice::Percent;
pub(crate) use ordered::{Queued, in_order};
pub(crate) use pool::Pool;
pub use pool::{MAX_THREADS, default_threads};
pub use progress::Progress;
pub(crate) use record::{Cut, Record, Subject, digest};
pub(crate) use run_log::{Run, processor_name};
pub(crate) use sampling::Sampling;
pub(crate) use saver::{Destination, Saver};
pub(crate) use settings::{Settings, setters};
pub use shard::Shard;
pub use span::Span;
pub(crate) use store::Store;
pub(crate) use supervisor::{Supervisor, with_ticks};

/// Locks `mutex`. If a holder panicked, the pool is already passing that panic on.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls its function if it is dropped by a panic.
struct OnPanic<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0();
        }
    }
}
