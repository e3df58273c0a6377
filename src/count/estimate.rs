//! Projecting a count's time without running it.

use std::time::Duration;

use super::device::Hardware;
use super::{Count, Setup, not_skipped};
use crate::error::Result;
use crate::memory;
use crate::run::{Computation, Done, Pool, Sampling, Supervisor, default_threads};
use crate::simd::Simd;

/// The code, stacks and buffers that any run has.
const BASE_MEMORY: u64 = 5_000_000;

/// However well samples agree, they run with colder caches and for a shorter time than the count.
const LEAST_UNCERTAINTY: f64 = 0.1;
/// How far off the time of a piece may be, where a smaller piece was timed in its place.
const STAND_IN_UNCERTAINTY: f64 = 0.5;

/// How long a count would take on this machine, or on a larger one with the same cores.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The projected time, if each of the setup's threads has a core to itself.
    pub seconds: f64,
    /// That time, for all of those threads together.
    pub core_seconds: f64,
    /// How far off that may be, as a share of it.
    pub uncertainty: f64,
    /// The bytes of memory needed at the peak.
    pub memory: u64,
    /// What the count would run on.
    pub setup: Setup,
    /// The threads that took the samples: no more than this machine has cores and memory for.
    pub sampled_threads: usize,
}

impl Count {
    /// Times a sample of the work, and projects the whole count from it. No checkpoint is touched.
    ///
    /// [`Count::threads`] may be more than this machine has cores or memory for.
    pub fn estimate(&self) -> Result<Estimate> {
        Supervisor::run(&self.settings, |supervisor| self.estimate_under(supervisor))
    }

    fn estimate_under(&self, supervisor: &Supervisor) -> Result<Estimate> {
        let (board, hardware) = self.open()?;
        let skipped = self.read_skipped()?;
        let (method, rule) = self.method_and_rule(&board, skipped.as_ref());
        let job = self.choices.job(method, &rule, &board, &hardware)?;
        let pieces = not_skipped(&self.pieces(&job), &job, skipped.as_ref(), &Done::default())?.into_owned();
        let mut computation = Computation::new(&job, &pieces, Done::default(), supervisor);
        computation.schedule = self.schedule;
        let (sampling, bytes) =
            (Sampling::new(&job, &pieces, longest_sample(board.n, &hardware)), computation.memory());

        let wanted = match hardware.threads {
            None if computation.looks_small() => 1,
            None => supervisor.threads()?,
            Some(threads) => threads,
        };
        // A card's threads mostly wait for it, so all of them sample, and need no core each.
        let samplers = match hardware.cards.len() {
            0 => 1..=wanted.min(default_threads()),
            _ => wanted..=wanted,
        };
        let what = || format!("sampling n = {}", board.n);
        let sampled_threads = memory::most_threads(samplers, sampling.memory(), what)?;
        let pool = if sampled_threads == 1 { Pool::Inline } else { supervisor.pool_of(sampled_threads)? };
        // By default a count takes the threads that fit. If none does, this is for a machine that has the memory.
        let threads = match supervisor.chosen_threads() {
            None => memory::most_threads(1..=wanted, &bytes, what).unwrap_or(wanted),
            Some(threads) => threads,
        };

        let budget = (job.cost(&pieces) / 4.0).min(if board.n <= 24 { 5.0 } else { 45.0 });
        let projection = sampling.project(Duration::from_secs_f64(budget), &pool, supervisor)?;
        Ok(Estimate {
            seconds: projection.worker_seconds / threads as f64,
            core_seconds: projection.worker_seconds,
            uncertainty: projection.uncertainty.max(LEAST_UNCERTAINTY)
                + STAND_IN_UNCERTAINTY * sampling.share_stood_in(),
            memory: BASE_MEMORY + bytes(threads),
            setup: hardware.setup(method, threads),
            sampled_threads,
        })
    }
}

/// The greatest cost that a sample may have, for it to take well under a minute. Costs assume 512-bit vectors.
fn longest_sample(n: usize, hardware: &Hardware) -> f64 {
    // Larger boards outgrow the caches, and take ever longer than their costs say.
    let shortening = n.saturating_sub(27).max(1) as f64;
    let longest = match hardware.instructions.simd() {
        Simd::Avx512 => 12.0,
        Simd::Avx2 => 5.0,
        _ => 1.5,
    };
    longest / shortening
}
