//! How far a job has come.

use std::time::Duration;

/// How far a job has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The share of the work that is done, from 0 to 1, with work resumed from a checkpoint.
    pub done: f64,
    /// The time since this run began.
    pub elapsed: Duration,
    /// The projected time left, once enough is known to put it within a factor of two.
    pub remaining: Option<Duration>,
}

impl Progress {
    /// For a job that has done the share `done` in the `elapsed` time.
    pub(crate) fn at(done: f64, elapsed: Duration) -> Self {
        /// A smaller share is too unlike the rest to project from.
        const TELLING_SHARE: f64 = 0.02;

        let done = if done > 0.0 { done.min(1.0) } else { 0.0 };
        let remaining = (done >= TELLING_SHARE).then(|| elapsed.mul_f64((1.0 - done) / done));
        Self { done, elapsed, remaining }
    }
}
