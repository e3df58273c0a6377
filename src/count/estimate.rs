//! Projecting a count's time without running it.

use std::time::{Duration, Instant};

use super::{Count, SMALL_JOB, Setup};
use crate::error::Result;
use crate::run::{Ledger, Run, Values, project};

/// The code, stacks and buffers that any run has.
const BASE_MEMORY: u64 = 5_000_000;

/// How long a count would take on this machine.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The projected time.
    pub seconds: f64,
    /// How far off that may be, as a share of it.
    pub uncertainty: f64,
    /// The bytes of memory needed at the peak.
    pub memory: u64,
    /// What the count would run on.
    pub setup: Setup,
}

impl Count {
    /// Times a sample of the work, and projects the whole count from it. No checkpoint is touched.
    pub fn estimate(&self) -> Result<Estimate> {
        /// However well samples agree, they run with colder caches and for a shorter time than the count.
        const LEAST_UNCERTAINTY: f64 = 0.1;

        let started = Instant::now();
        let (board, hardware) = self.open()?;
        let method = self.choices.method_for(&board);
        let job = self.choices.job(method, &board, &hardware)?;
        let pieces = self.pieces(&job);
        let cost = job.cost(&pieces);
        let (pool, setup) = self.prepare(&job, method, &hardware, cost < SMALL_JOB)?;

        let budget = (cost / 4.0).min(if board.n <= 24 { 5.0 } else { 45.0 });
        let ledger = Ledger::new(started, Values::new());
        let run = Run::new(&pool, &self.settings.cancel, &ledger);
        let projection = project(&job, &pieces, Duration::from_secs_f64(budget), &run)?;
        Ok(Estimate {
            seconds: projection.seconds,
            uncertainty: projection.uncertainty.max(LEAST_UNCERTAINTY),
            memory: BASE_MEMORY + job.memory(setup.threads),
            setup,
        })
    }
}
