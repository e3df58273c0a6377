//! A job as numbered pieces whose values add up, and the engines that compute them.

use std::ops::Range;

use super::Run;
use crate::error::Result;

/// What the rest of `run` knows about a piece.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    /// Consecutive pieces of one family are alike, and cheaper when done together.
    pub(crate) family: usize,
    /// Its size within its family. Shards are cut by this, so it may depend on the job alone.
    pub(crate) size: u64,
    /// A guess at the seconds that it takes one core. This steers progress and sampling only.
    pub(crate) cost: f64,
}

/// Times a small part of a piece, picked by a seed, and scales that to seconds for all of the piece.
pub(crate) type Sampler<'a> = Box<dyn FnMut(usize, u64) -> Result<f64> + 'a>;

/// A way to compute pieces. Their number, order and values depend on the job alone.
pub(crate) trait Engine: Sync {
    fn pieces(&self) -> &[Piece];

    /// Computes the `pending` pieces, and reports each to `run`.
    fn compute(&self, pending: &[usize], run: &Run) -> Result<()>;

    /// A sampler for this worker.
    fn sampler<'a>(&'a self, worker: usize, run: &'a Run) -> Result<Sampler<'a>>;

    /// The bytes that `workers` need at the peak.
    fn memory(&self, workers: usize) -> u64;
}

/// Engines whose pieces are numbered one after another.
pub(crate) struct Job {
    engines: Vec<(Box<dyn Engine>, Range<usize>)>,
    pub(crate) pieces: Vec<Piece>,
}

impl Job {
    pub(crate) fn new(engines: impl IntoIterator<Item = Box<dyn Engine>>) -> Self {
        let mut job = Self { engines: Vec::new(), pieces: Vec::new() };
        for engine in engines {
            let (start, families) = (job.pieces.len(), job.pieces.last().map_or(0, |piece| piece.family + 1));
            job.pieces.extend(
                engine.pieces().iter().map(|&piece| Piece { family: families + piece.family, ..piece }),
            );
            job.engines.push((engine, start..job.pieces.len()));
        }
        job
    }

    pub(crate) fn cost(&self, pieces: &[usize]) -> f64 {
        pieces.iter().map(|&piece| self.pieces[piece].cost).sum()
    }

    pub(crate) fn memory(&self, workers: usize) -> u64 {
        self.engines.iter().map(|(engine, _)| engine.memory(workers)).max().unwrap_or(0)
    }

    pub(crate) fn compute(&self, pending: &[usize], run: &Run) -> Result<()> {
        self.engines.iter().try_for_each(|(engine, range)| {
            let own: Vec<_> = pending
                .iter()
                .filter(|&piece| range.contains(piece))
                .map(|piece| piece - range.start)
                .collect();
            engine.compute(&own, &Run { first_piece: range.start, ..*run })
        })
    }

    pub(super) fn sampler<'a>(&'a self, worker: usize, run: &'a Run) -> Result<Sampler<'a>> {
        let samplers = self.engines.iter().map(|(engine, _)| engine.sampler(worker, run));
        let mut samplers = samplers.collect::<Result<Vec<_>>>()?;
        Ok(Box::new(move |piece, seed| {
            let engine = self.engines.partition_point(|(_, range)| range.end <= piece);
            samplers[engine](piece - self.engines[engine].1.start, seed)
        }))
    }
}
