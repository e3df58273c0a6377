//! Projecting a job's time from a sample of its pieces.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{Access, Job, Pool, Probe, Supervisor, in_order};
use crate::error::{Error, Result};

/// Sampling stops early once this many samples agree to within `CLOSE_ENOUGH`.
const ENOUGH: usize = 60;
const CLOSE_ENOUGH: f64 = 0.03;
/// Successive multiples of the golden ratio cover the job evenly, wherever they stop.
const STRIDE: f64 = 0.618_033_988_749_895;
/// Samples that are still running at this time are given up.
const DEADLINE: Duration = Duration::from_secs(100);

/// The seconds that the workers would need, added up.
pub(crate) struct Projection {
    pub(crate) worker_seconds: f64,
    /// Two standard errors, as a share of that.
    pub(crate) uncertainty: f64,
}

/// Some pieces of a job, to be sampled in proportion to their guessed cost.
pub(crate) struct Sampling<'a> {
    job: &'a Job,
    pieces: &'a [usize],
    /// For each of those, the piece that is timed in its place.
    stand_ins: Vec<usize>,
    /// For each of those, its cost with that of the pieces before it.
    ends: Vec<f64>,
    longest: f64,
}

impl<'a> Sampling<'a> {
    /// No sample will cost more than `longest`, if the engines can help it.
    pub(crate) fn new(job: &'a Job, pieces: &'a [usize], longest: f64) -> Self {
        let (stand_ins, mut total) = (stand_ins(job, longest), 0.0);
        let add = |&piece: &usize| {
            total += job.pieces[piece].cost;
            total
        };
        let ends = pieces.iter().map(add).collect();
        Self { job, pieces, stand_ins: pieces.iter().map(|&piece| stand_ins[piece]).collect(), ends, longest }
    }

    /// The peak bytes of so many samplers, each of which prepares its samples alone.
    pub(crate) fn memory(&self) -> impl Fn(usize) -> u64 {
        let mut timed = self.stand_ins.clone();
        timed.sort_unstable();
        timed.dedup();
        move |workers| self.job.memory(&timed, workers, Access::Samples)
    }

    /// The share of the cost that is in pieces too long to sample.
    pub(crate) fn share_stood_in(&self) -> f64 {
        let pairs = self.pieces.iter().zip(&self.stand_ins).filter(|(piece, stand_in)| piece != stand_in);
        let cost = pairs.map(|(&piece, _)| self.job.pieces[piece].cost).sum::<f64>();
        if cost > 0.0 { cost / self.total() } else { 0.0 }
    }

    /// Samples on all of `pool` at once, until the job's clock shows `budget`.
    pub(crate) fn project(
        &self,
        budget: Duration,
        pool: &Pool,
        supervisor: &Supervisor,
    ) -> Result<Projection> {
        let (mut samples, mut outcome) = (Vec::new(), Ok(()));
        let is_settled = AtomicBool::new(self.total() <= 0.0);
        let is_wanted = |&seed: &u64| {
            !is_settled.load(Ordering::Relaxed) && (seed < 2 || supervisor.started().elapsed() < budget)
        };
        let is_late = || supervisor.started().elapsed() >= DEADLINE;
        let check = || if is_late() { Err(Error::Cancelled) } else { supervisor.check() };
        let new_worker = |number| {
            let mut sampler = None;
            move |seed| -> Result<f64> {
                let sampler = match &mut sampler {
                    Some(sampler) => sampler,
                    None => sampler.insert(self.job.sampler(number)?),
                };
                let point = (0.5 + seed as f64 * STRIDE).fract() * self.total();
                let piece = self.stand_ins[self.ends.partition_point(|&end| end < point)];
                let seconds = sampler(Probe { piece, seed, longest: self.longest }, &check)?;
                Ok(seconds * self.total() / self.job.pieces[piece].cost)
            }
        };
        in_order(pool, (0..).take_while(is_wanted), new_worker, |sample| {
            outcome = sample.and_then(|sample| supervisor.check().map(|()| samples.push(sample)));
            supervisor.report_share(supervisor.started().elapsed().div_duration_f64(budget));
            if samples.len() >= ENOUGH && summarize(&samples).uncertainty < CLOSE_ENOUGH {
                is_settled.store(true, Ordering::Relaxed);
            }
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        match outcome {
            Err(Error::Cancelled) if supervisor.check().is_ok() && samples.is_empty() => {
                Err(Error::TooLarge(format!("this machine finished no sample of the work in {DEADLINE:?}")))
            }
            Err(Error::Cancelled) => supervisor.check().map(|()| summarize(&samples)),
            outcome => outcome.map(|()| summarize(&samples)),
        }
    }

    fn total(&self) -> f64 {
        self.ends.last().copied().unwrap_or(0.0)
    }
}

/// The engines' stand-ins, but for families in which even the cheapest piece is too long to sample. Those
/// borrow the largest stand-in of the other families.
fn stand_ins(job: &Job, longest: f64) -> Vec<usize> {
    let (mut stand_ins, cheapest) = (job.stand_ins(longest), job.stand_ins(0.0));
    let stood_in = || (0..stand_ins.len()).filter(|&piece| stand_ins[piece] != piece);
    let too_long: BTreeSet<_> = stood_in()
        .filter(|&piece| stand_ins[piece] == cheapest[piece])
        .map(|piece| stand_ins[piece])
        .collect();
    let others = stood_in().map(|piece| stand_ins[piece]).filter(|piece| !too_long.contains(piece));
    if let Some(largest) = others.max_by(|&a, &b| job.pieces[a].cost.total_cmp(&job.pieces[b].cost)) {
        stand_ins.iter_mut().filter(|piece| too_long.contains(piece)).for_each(|piece| *piece = largest);
    }
    stand_ins
}

fn summarize(samples: &[f64]) -> Projection {
    let count = samples.len() as f64;
    let mean = samples.iter().sum::<f64>() / count.max(1.0);
    if mean <= 0.0 {
        return Projection { worker_seconds: 0.0, uncertainty: 0.0 };
    }
    let variance = samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / (count - 1.0).max(1.0);
    Projection { worker_seconds: mean, uncertainty: 2.0 * (variance / count).sqrt() / mean }
}

#[cfg(test)]
mod tests {
    use super::summarize;

    #[test]
    fn uncertainty_is_two_standard_errors() {
        let projection = summarize(&[8.0, 12.0]);
        assert_eq!((projection.worker_seconds, projection.uncertainty), (10.0, 0.4));
    }
}
