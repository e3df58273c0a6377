//! Counting work, reporting it, and stopping on time.

use std::ops::Range;

use crate::error::Result;
use crate::run::Supervisor;

/// The work between two looks at the supervisor: well under a millisecond.
const CHECK_EVERY: u64 = 1 << 16;

/// Counts a search's work, in squares looked at, and fails once it is cancelled or out of time.
#[derive(Clone)]
pub(super) struct Meter {
    pub(super) supervisor: Supervisor,
    /// The part of the whole job that this meter's work stands for.
    stage: Range<f64>,
    spent: u64,
    next_check: u64,
}

impl Meter {
    pub(super) fn new(supervisor: &Supervisor, stage: Range<f64>) -> Self {
        Self { supervisor: supervisor.clone(), stage, spent: 0, next_check: CHECK_EVERY }
    }

    /// A meter that nothing stops.
    #[cfg(test)]
    pub(super) fn idle() -> Self {
        Self::new(&Supervisor::start(&crate::run::Settings::default()).unwrap(), 0.0..1.0)
    }

    pub(super) fn spent(&self) -> u64 {
        self.spent
    }

    #[inline]
    pub(super) fn spend(&mut self, work: usize) -> Result<()> {
        self.spend_at(work, 0, 1)
    }

    /// Like [`Meter::spend`], in a pass over `rows` rows that has come to `row`.
    #[inline]
    pub(super) fn spend_at(&mut self, work: usize, row: usize, rows: usize) -> Result<()> {
        self.spent += work as u64;
        if self.spent < self.next_check {
            return Ok(());
        }
        self.next_check = self.spent + CHECK_EVERY;
        self.check_at(row, rows)
    }

    pub(super) fn check(&self) -> Result<()> {
        self.supervisor.check()
    }

    /// Like [`Meter::check`], in a pass over `rows` rows that has come to `row`. No time is projected, since a
    /// search may end at any moment or never.
    #[cold]
    #[inline(never)]
    pub(super) fn check_at(&self, row: usize, rows: usize) -> Result<()> {
        let Range { start, end } = self.stage;
        self.supervisor.report_unprojected(start + (end - start) * row as f64 / rows as f64);
        self.check()
    }
}
