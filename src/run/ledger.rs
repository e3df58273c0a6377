//! What a computation's workers have done, how fast, and what follows for the rest.

use std::time::Duration;

use super::{Done, Part, Piece, Span};

/// A stop loses the slices in hand, and `kill -9` three seconds more, so this keeps the loss under 30 s.
const LONGEST_SLICE_SECONDS: f64 = 24.0;
/// The seconds that a family is feared to take for each one guessed, until it has been timed.
const FEARED_PACE: f64 = 12.0;
/// Once this share of the pending cost is counted, what it took is a better guide than the engine's efforts.
const TELLING_SHARE: f64 = 0.02;
/// Until then, a projection needs this many seconds of slices, and this many slices.
const TELLING_SECONDS: f64 = 2.0;
const TELLING_SLICES: u64 = 4;

/// Some slices' time, and their work in the units of [`Piece::cost`].
#[derive(Clone, Copy, Default)]
pub(super) struct Timed {
    pub(super) seconds: f64,
    pub(super) cost: f64,
    /// See [`Slice::effort`](super::Slice::effort).
    pub(super) effort: f64,
}

impl Timed {
    fn add(&mut self, other: Self) {
        self.seconds += other.seconds;
        self.cost += other.cost;
        self.effort += other.effort;
    }
}

pub(super) struct Ledger {
    /// With what was resumed.
    pub(super) done: Done,
    /// The cost of what this run set out to count.
    pending: f64,
    /// This run's slices.
    pub(super) counted: Timed,
    pub(super) slices: u64,
    by_family: Vec<Timed>,
    pub(super) spans: Vec<Span>,
}

impl Ledger {
    pub(super) fn new(done: Done, pending: f64) -> Self {
        Self { done, pending, counted: Timed::default(), slices: 0, by_family: Vec::new(), spans: Vec::new() }
    }

    pub(super) fn add(&mut self, part: &Part, piece: &Piece, value: u128, timed: Timed) {
        self.done.add(part, value, piece.steps);
        self.counted.add(timed);
        self.slices += 1;
        if self.by_family.len() <= piece.family {
            self.by_family.resize(piece.family + 1, Timed::default());
        }
        self.by_family[piece.family].add(timed);
    }

    /// The cost of what is not counted yet.
    pub(super) fn left(&self) -> f64 {
        (self.pending - self.counted.cost).max(0.0)
    }

    /// The cost of the longest slice of `family` that a stop may lose.
    pub(super) fn longest_slice(&self, family: usize) -> f64 {
        let timed = self.by_family.get(family).filter(|timed| timed.effort > 0.0);
        LONGEST_SLICE_SECONDS / timed.map_or(FEARED_PACE, |timed| timed.seconds / timed.effort)
    }

    /// The seconds that a worker takes for each one guessed, once that is known within a factor of two.
    ///
    /// Only finished slices count, with their own times. The elapsed time would mislead for as long as the
    /// slices in hand and what they prepare are much of it.
    pub(super) fn pace(&self) -> Option<f64> {
        let Timed { seconds, cost, effort } = self.counted;
        if cost > TELLING_SHARE * self.pending {
            return Some(seconds / cost);
        }
        (effort > 0.0 && seconds >= TELLING_SECONDS && self.slices >= TELLING_SLICES)
            .then(|| seconds / effort)
    }

    pub(super) fn remaining(&self, workers: usize) -> Option<Duration> {
        Duration::try_from_secs_f64(self.pace()? * self.left() / workers as f64).ok()
    }
}
