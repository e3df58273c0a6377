//! Counting work, and stopping on time.

use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::run::Cancel;

/// The work between two looks at the clock: well under a millisecond.
const CHECK_EVERY: u64 = 1 << 16;

/// Counts a search's work, in squares looked at, and fails once it is cancelled or out of time.
#[derive(Clone)]
pub(super) struct Meter {
    cancel: Cancel,
    timeout: Option<Duration>,
    started: Instant,
    spent: u64,
    next_check: u64,
}

impl Meter {
    pub(super) fn start(cancel: Cancel, timeout: Option<Duration>) -> Self {
        Self { cancel, timeout, started: Instant::now(), spent: 0, next_check: CHECK_EVERY }
    }

    /// The caller's switch, if nothing else can stop the work.
    pub(super) fn only_cancel(&self) -> Option<Cancel> {
        self.timeout.is_none().then(|| self.cancel.clone())
    }

    pub(super) fn spent(&self) -> u64 {
        self.spent
    }

    #[inline]
    pub(super) fn spend(&mut self, work: usize) -> Result<()> {
        self.spent += work as u64;
        if self.spent < self.next_check {
            return Ok(());
        }
        self.next_check = self.spent + CHECK_EVERY;
        self.check()
    }

    pub(super) fn check(&self) -> Result<()> {
        self.cancel.check()?;
        match self.timeout {
            Some(timeout) if self.started.elapsed() >= timeout => Err(Error::GaveUp(format!(
                "timed out after {timeout:?}; the board may still have a solution"
            ))),
            _ => Ok(()),
        }
    }
}
