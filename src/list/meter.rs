//! A listing's progress.

use std::ops::Range;
use std::time::Duration;

use super::batch::{Found, Window};
use crate::error::Result;
use crate::run::{Progress, Supervisor};

/// Reports a listing's progress: through the tree or through the window, whichever will end first.
pub(super) struct Meter {
    pub(super) supervisor: Supervisor,
    /// The shares of the job that are done before and after the listing, which starts once any jump has ended.
    shares: Range<f64>,
    start: Duration,
    /// The share of the tree that was jumped over.
    from: f64,
    /// The window after the jump.
    window: Window,
}

impl Meter {
    pub(super) fn start(supervisor: &Supervisor, shares: Range<f64>, from: f64, window: Window) -> Self {
        let start = if supervisor.is_observed() { supervisor.started().elapsed() } else { Duration::ZERO };
        Self { supervisor: supervisor.clone(), shares, start, from, window }
    }

    /// Reports a batch, and fails if the listing should stop.
    pub(super) fn pass(&self, found: &Found, now: Window) -> Result<()> {
        self.report(found.passed, now);
        self.supervisor.check()
    }

    pub(super) fn report(&self, passed: f64, now: Window) {
        if self.supervisor.is_observed() {
            let of_tree = (passed - self.from) / (1.0 - self.from);
            let of_window =
                now.length().zip(self.window.length()).map_or(0.0, |(left, all)| 1.0 - left / all);
            let elapsed = self.supervisor.started().elapsed();
            let Progress { done, remaining, .. } = Progress::at(of_tree.max(of_window), elapsed - self.start);
            self.supervisor.report(Progress {
                done: self.shares.start + (self.shares.end - self.shares.start) * done,
                elapsed,
                remaining: remaining.filter(|_| self.shares.end == 1.0),
            });
        }
    }
}
