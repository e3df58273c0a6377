//! A job as the pieces of one or more engines, numbered one after another.

use std::ops::Range;

use sha2::{Digest, Sha256};

use super::crew::{Crew, Shift};
use super::record::hexadecimal;
use super::{Access, Check, Done, Engine, Part, Piece, Pieces, Probe};
use crate::error::Result;

/// [`Engine::sample`], with its worker.
pub(super) type Sampler<'a> = Box<dyn FnMut(Probe, Check) -> Result<f64> + Send + 'a>;

/// An [`Engine`] without its types, so that a job can have several.
trait AnyEngine: Pieces {
    fn compute(&self, pending: &[Part], first_piece: usize, shift: &Shift) -> Result<()>;

    fn sampler(&self, worker: usize) -> Result<Sampler<'_>>;
}

impl<E: Engine> AnyEngine for E {
    fn compute(&self, pending: &[Part], first_piece: usize, shift: &Shift) -> Result<()> {
        Crew::new(self, first_piece, shift).compute(pending)
    }

    fn sampler(&self, worker: usize) -> Result<Sampler<'_>> {
        let mut worker = self.worker(worker, true)?;
        Ok(Box::new(move |probe, check| self.sample(&mut worker, probe, check)))
    }
}

/// An engine, and the job's numbers for its pieces.
struct Stage {
    engine: Box<dyn AnyEngine>,
    pieces: Range<usize>,
}

pub(crate) struct Job {
    stages: Vec<Stage>,
    pub(crate) pieces: Vec<Piece>,
}

impl Job {
    pub(crate) fn new(engine: impl Engine + 'static) -> Self {
        Self { stages: Vec::new(), pieces: Vec::new() }.then(engine)
    }

    /// Adds the pieces of `engine`, after the others.
    pub(crate) fn then(mut self, engine: impl Engine + 'static) -> Self {
        let (start, families) = (self.pieces.len(), self.pieces.last().map_or(0, |piece| piece.family + 1));
        let renumber = |&piece: &Piece| Piece { family: families + piece.family, ..piece };
        self.pieces.extend(engine.pieces().iter().map(renumber));
        self.stages.push(Stage { engine: Box::new(engine), pieces: start..self.pieces.len() });
        self
    }

    pub(crate) fn all_pieces(&self) -> Vec<usize> {
        (0..self.pieces.len()).collect()
    }

    /// The SHA-256 of what the pieces are, and of how shards share them out.
    pub(crate) fn digest(&self) -> String {
        let sizes = self.pieces.iter().flat_map(|piece| [piece.family as u64, piece.size]);
        let definitions = self.stages.iter().flat_map(|stage| stage.engine.definition());
        let bytes: Vec<_> =
            sizes.flat_map(u64::to_le_bytes).chain(definitions.flat_map(u32::to_le_bytes)).collect();
        hexadecimal(&Sha256::digest(bytes))
    }

    pub(crate) fn cost(&self, pieces: &[usize]) -> f64 {
        pieces.iter().map(|&piece| self.pieces[piece].cost).sum()
    }

    /// The cost of what `done` has of `pieces`.
    pub(crate) fn cost_done(&self, pieces: &[usize], done: &Done) -> f64 {
        let cost = |&piece: &usize| -> f64 {
            if done.finished.contains_key(&piece) {
                return self.pieces[piece].cost;
            }
            let stage = &self.stages[self.stage_of(piece)];
            let part = |steps| Part { piece: piece - stage.pieces.start, steps };
            done.begun_steps(piece).map(|steps| part(steps).cost(&*stage.engine)).sum()
        };
        pieces.iter().map(cost).fold(0.0, |sum, cost| sum + cost)
    }

    /// See [`Pieces::memory`].
    pub(crate) fn memory(&self, pending: &[usize], workers: usize, access: Access) -> u64 {
        let memory = |stage: &Stage| {
            let own = pending.iter().filter(|&piece| stage.pieces.contains(piece));
            let own: Vec<_> = own.map(|piece| piece - stage.pieces.start).collect();
            if own.is_empty() { 0 } else { stage.engine.memory(&own, workers, access) }
        };
        self.stages.iter().map(memory).max().unwrap_or(0)
    }

    /// Counts `pending`, which is sorted, an engine at a time.
    pub(super) fn compute(&self, mut pending: Vec<Part>, shift: &Shift) -> Result<()> {
        let mut rest = &mut pending[..];
        for Stage { engine, pieces } in &self.stages {
            let (own, later) = rest.split_at_mut(rest.partition_point(|part| part.piece < pieces.end));
            own.iter_mut().for_each(|part| part.piece -= pieces.start);
            if !own.is_empty() {
                engine.compute(own, pieces.start, shift)?;
            }
            rest = later;
        }
        Ok(())
    }

    /// See [`Pieces::stand_ins`].
    pub(super) fn stand_ins(&self, longest: f64) -> Vec<usize> {
        let of_stage = |stage: &Stage| {
            let start = stage.pieces.start;
            stage.engine.stand_ins(longest).into_iter().map(move |piece| start + piece)
        };
        self.stages.iter().flat_map(of_stage).collect()
    }

    pub(super) fn sampler(&self, worker: usize) -> Result<Sampler<'_>> {
        let samplers = self.stages.iter().map(|stage| stage.engine.sampler(worker));
        let mut samplers = samplers.collect::<Result<Vec<_>>>()?;
        Ok(Box::new(move |probe: Probe, check| {
            let stage = self.stage_of(probe.piece);
            samplers[stage](Probe { piece: probe.piece - self.stages[stage].pieces.start, ..probe }, check)
        }))
    }

    fn stage_of(&self, piece: usize) -> usize {
        self.stages.partition_point(|stage| stage.pieces.end <= piece)
    }
}
