//! What a counting method tells `run` about its work.
//!
//! A job is numbered *pieces*, whose values add up. A piece is a row of numbered *steps*, whose values add up
//! too. Both follow from the mathematics alone, so checkpoints can name them. Everything else here is
//! scheduling, and may differ from one run to the next: a *part* is some steps in a row, a *task* is the parts
//! that a worker takes at once, and a *slice* is as much of a part as it counts between two reports.

use std::ops::Range;

use crate::error::Result;

/// The number of a step within its piece.
pub(crate) type Step = u128;

/// Fails once the job should stop. Engines ask several times a second.
pub(crate) type Check<'a> = &'a dyn Fn() -> Result<()>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    /// Consecutive pieces of one family are alike, and cheaper when done together.
    pub(crate) family: usize,
    /// Its size within its family. Shards are cut by this, so it may depend on the job alone.
    pub(crate) size: u64,
    /// The number of its steps, at least 1.
    pub(crate) steps: Step,
    /// A guess at the seconds that it takes one core. This steers scheduling, progress and sampling only.
    pub(crate) cost: f64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub(crate) piece: usize,
    /// Never empty.
    pub(crate) steps: Range<Step>,
}

pub(crate) struct Task<S> {
    pub(crate) parts: Vec<Part>,
    pub(crate) shared: S,
}

/// The first steps of a part, counted.
pub(crate) struct Slice {
    /// The first step that was not counted.
    pub(crate) end: Step,
    pub(crate) value: u128,
    /// The work that was really done, in the units of [`Piece::cost`]. Absent if the guesses for the other
    /// pieces are too rough to project a time from it.
    pub(crate) effort: Option<f64>,
}

/// How workers go through pieces, which decides how much they can share.
#[derive(Clone, Copy)]
pub(crate) enum Access {
    /// Side by side.
    Queue,
    /// Each through a run of its own, which shares only its two ends.
    Static,
    /// Anywhere, and sharing nothing.
    Samples,
}

/// What is known of some pieces without counting them.
pub(crate) trait Pieces: Sync {
    fn pieces(&self) -> &[Piece];

    /// Numbers that differ if any piece or step does. Checkpoints hold their digest.
    fn definition(&self) -> Vec<u32>;

    /// The share of its piece's cost that falls to `part`.
    fn share(&self, part: &Part) -> f64;

    /// The host's peak bytes, while `workers` go through `pending`.
    fn memory(&self, pending: &[usize], workers: usize, access: Access) -> u64;

    /// For each piece, one to sample in its place: itself, unless that would cost more than `longest`.
    fn stand_ins(&self, _longest: f64) -> Vec<usize> {
        (0..self.pieces().len()).collect()
    }
}

/// A way to count pieces.
pub(crate) trait Engine: Pieces {
    /// One thread's buffers. There are never more of these than threads.
    type Worker: Send;
    /// What neighbouring tasks prepare once, and drop when the last of them ends.
    type Shared: Clone + Send;

    /// Runs before any piece, and fails if the results could not be trusted.
    fn verify(&self, _: Check) -> Result<()> {
        Ok(())
    }

    /// Covers `pending`, which is sorted, with tasks in the order that they should begin.
    fn tasks<'a>(
        &'a self,
        pending: &'a [Part],
        workers: usize,
    ) -> impl Iterator<Item = Task<Self::Shared>> + Send + 'a;

    fn worker(&self, number: usize, is_sampler: bool) -> Result<Self::Worker>;

    /// Does what `shared` needs before a slice of `piece`, whose time says nothing about the other slices.
    fn prepare(&self, _: &mut Self::Worker, _: &Self::Shared, _piece: usize, _: Check) -> Result<()> {
        Ok(())
    }

    /// Counts the first step of `part`, and as many more as suit it within a cost of `allowance`.
    fn advance(
        &self,
        worker: &mut Self::Worker,
        shared: &Self::Shared,
        part: &Part,
        allowance: f64,
        check: Check,
    ) -> Result<Slice>;

    /// The step inside `part` at which a thief should take over, unless too little is left.
    fn middle(&self, part: &Part) -> Option<Step>;

    /// Times a little of a piece, and scales that to seconds for all of it.
    fn sample(&self, worker: &mut Self::Worker, probe: Probe, check: Check) -> Result<f64>;
}

/// What to sample.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    pub(crate) piece: usize,
    /// Picks the part of it.
    pub(crate) seed: u64,
    /// The cost that this part should stay within.
    pub(crate) longest: f64,
}

impl Part {
    /// The cost of this part, which is one of `engine`'s.
    pub(crate) fn cost(&self, engine: &(impl Pieces + ?Sized)) -> f64 {
        let piece = &engine.pieces()[self.piece];
        if self.steps == (0..piece.steps) { piece.cost } else { piece.cost * engine.share(self) }
    }
}
