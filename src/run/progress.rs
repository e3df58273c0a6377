//! Telling an observer how far a job has come.

use std::sync::Arc;
use std::time::Duration;

/// How far a job has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The share of the work that is done, from 0 to 1, with work resumed from a checkpoint.
    pub done: f64,
    /// The time since this run began.
    pub elapsed: Duration,
    /// The projected time left, once there is something to project from.
    pub remaining: Option<Duration>,
}

impl Progress {
    /// Projects from a run that has gone from the share `resumed` to the share `done`.
    pub(crate) fn new(resumed: f64, done: f64, elapsed: Duration) -> Self {
        let done = done.clamp(0.0, 1.0);
        let remaining = Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - done) / (done - resumed));
        Self { done, elapsed, remaining: remaining.ok() }
    }
}

pub(crate) type Observer = Arc<dyn Fn(Progress) + Send + Sync>;
