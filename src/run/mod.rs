//! How independent pieces of work run: threads, order, progress, cancelling, shards and checkpoints.
//! This module knows nothing of queens.

mod cancel;
mod job;
mod ledger;
mod ordered;
mod pool;
mod progress;
mod record;
mod sampling;
mod saver;
mod settings;
mod shard;
mod store;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cancel::Cancel;
pub(crate) use job::{Engine, Job, Piece, Sampler};
pub use ledger::Span;
pub(crate) use ledger::{Ledger, Run, Values};
pub(crate) use ordered::in_order;
pub(crate) use pool::Pool;
pub use pool::{MAX_THREADS, default_threads};
pub use progress::Progress;
pub(crate) use progress::{Observer, with_ticks};
pub(crate) use record::{Record, digest};
pub(crate) use sampling::project;
pub use saver::Notice;
pub(crate) use saver::{Destination, Saver};
pub(crate) use settings::{Settings, setters};
pub use shard::Shard;
pub(crate) use store::Store;

/// Locks `mutex`. If a holder panicked, the pool is already passing that panic on.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
