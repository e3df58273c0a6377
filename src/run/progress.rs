//! Telling an observer how far a job has come.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use crate::error::{Error, Result};

const TICK: Duration = Duration::from_millis(100);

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
    /// Projects from a run that found the share `resumed` done, and has added the share `added`.
    pub(crate) fn new(resumed: f64, added: f64, elapsed: Duration) -> Self {
        let done = (resumed + added).clamp(0.0, 1.0);
        let remaining = Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - done) / added);
        Self { done, elapsed, remaining: remaining.ok() }
    }
}

pub(crate) type Observer = Arc<dyn Fn(Progress) + Send + Sync>;

/// Runs `work`, while another thread calls `tick` ten times a second.
pub(crate) fn with_ticks<T>(mut tick: impl FnMut() + Send, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let ticker = move || {
            while ended.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
                tick();
            }
        };
        thread::Builder::new().spawn_scoped(scope, ticker).map_err(Error::io("start a thread"))?;
        let _running = running;
        work()
    })
}
