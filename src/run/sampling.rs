//! Projecting a job's time from a sample of its pieces.

use std::sync::Mutex;
use std::time::Duration;

use super::{Job, Run, lock};
use crate::error::Result;

/// Sampling stops early once this many samples agree to within `CLOSE_ENOUGH`.
const ENOUGH: usize = 60;
const CLOSE_ENOUGH: f64 = 0.03;
/// Successive multiples of the golden ratio cover the job evenly, wherever they stop.
const STRIDE: f64 = 0.618_033_988_749_895;

/// The seconds that the workers would need.
pub(crate) struct Projection {
    pub(crate) seconds: f64,
    /// Two standard errors, as a share of `seconds`.
    pub(crate) uncertainty: f64,
}

/// Samples `pieces` in proportion to their guessed cost, on all workers at once, for about `budget`.
pub(crate) fn project(job: &Job, pieces: &[usize], budget: Duration, run: &Run) -> Result<Projection> {
    let mut total = 0.0;
    let ends: Vec<f64> = (pieces.iter())
        .map(|&piece| {
            total += job.pieces[piece].cost;
            total
        })
        .collect();
    let samples = Mutex::new(Vec::new());
    let wanted = |seed: &u64| {
        let samples = lock(&samples);
        let is_settled = samples.len() >= ENOUGH && summarize(&samples).uncertainty < CLOSE_ENOUGH;
        let has_time = *seed < 2 || run.ledger.started.elapsed() < budget;
        !pieces.is_empty() && has_time && !is_settled
    };
    let (ends, results) = (&ends, &samples);
    run.share((0..).take_while(wanted), |worker| {
        let mut sample = job.sampler(worker, run)?;
        Ok(move |seed| {
            let point = (0.5 + seed as f64 * STRIDE).fract() * total;
            let piece = pieces[ends.partition_point(|&end| end < point)];
            let seconds = sample(piece, seed)?;
            lock(results).push(seconds * total / job.pieces[piece].cost / run.pool.workers() as f64);
            Ok(())
        })
    })?;
    Ok(summarize(&lock(&samples)))
}

fn summarize(samples: &[f64]) -> Projection {
    let count = samples.len() as f64;
    let seconds = samples.iter().sum::<f64>() / count.max(1.0);
    if seconds <= 0.0 {
        return Projection { seconds: 0.0, uncertainty: 0.0 };
    }
    let variance =
        samples.iter().map(|sample| (sample - seconds).powi(2)).sum::<f64>() / (count - 1.0).max(1.0);
    Projection { seconds, uncertainty: 2.0 * (variance / count).sqrt() / seconds }
}

#[cfg(test)]
mod tests {
    use super::summarize;

    #[test]
    fn uncertainty_is_two_standard_errors() {
        let projection = summarize(&[8.0, 12.0]);
        assert_eq!((projection.seconds, projection.uncertainty), (10.0, 0.4));
    }
}
