//! The walked queens that are placed first, so that the lane placements that they attack can be dropped.

use smallvec::SmallVec;

use super::quarter::{MAX_SIDE, Quarter, Set};
use super::side::Side;
use crate::board::bits;

/// The rows that are not pinned are cut into two halves, of at most three rows each.
pub(super) const MAX_FREE_ROWS: usize = 6;

/// Branches that differ only in this many last pins have one stem, and their sheets are in memory together.
pub(super) const PINS_AFTER_STEM: usize = 2;

/// With this many pins, a sparse join's whole list would be the largest thing that a worker has. So it makes a list
/// for each first pin. With fewer pins that was up to a quarter slower.
pub(super) const PINS_TO_LIST_APART: usize = 4;

/// Some pinned queens, in order. Those that begin alike sort together.
///
/// After a leading 1 there is a byte for each: its row and its column in the quarter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Pins(u128);

impl Default for Pins {
    fn default() -> Self {
        Self(1)
    }
}

impl Pins {
    pub(super) fn len(self) -> usize {
        self.0.ilog2() as usize / 8
    }

    pub(super) fn with(self, row: usize, column: usize) -> Self {
        debug_assert!(self.len() < MAX_SIDE - 1 && row < MAX_SIDE && column < MAX_SIDE);
        Self(self.0 << 8 | (row * MAX_SIDE + column) as u128)
    }

    pub(super) fn stem(self) -> Self {
        Self((self.0 >> (8 * PINS_AFTER_STEM)).max(1))
    }

    /// The diagonals of each.
    pub(super) fn masks(self, quarter: &Quarter) -> SmallVec<[u64; MAX_SIDE]> {
        let bytes = self.0.to_le_bytes();
        let squares = bytes[..self.len()].iter().rev().map(|&square| usize::from(square));
        squares.map(|square| quarter.mask(square / MAX_SIDE, square % MAX_SIDE)).collect()
    }
}

/// A walked side's rows, and which of them are pinned.
#[derive(Clone)]
pub(super) struct Pinning {
    /// The best pin first.
    rows: Vec<usize>,
    pins: usize,
}

impl Pinning {
    /// Pins `choices` rows that have a choice of squares, or as near to that as leaves from one to
    /// `MAX_FREE_ROWS` free.
    ///
    /// A row with one open square is pinned for nothing. After those, central queens attack the most.
    pub(super) fn new(side: &Side, unit_rows: Set, choices: usize) -> Self {
        assert!(side.queens > 0, "no family has a colour without queens");
        let quarter = &side.quarter;
        let mut rows: Vec<_> = bits(side.rows(unit_rows)).collect();
        rows.sort_by_key(|&row| {
            (quarter.open[row].count_ones() > 1, quarter.rows.offset(quarter.n, row).abs())
        });
        let (fewest, most) = (side.queens.saturating_sub(MAX_FREE_ROWS), side.queens - 1);
        Self { rows, pins: (forced_rows(side, unit_rows) + choices).clamp(fewest, most) }
    }

    pub(super) fn pinned(&self) -> &[usize] {
        &self.rows[..self.pins]
    }

    pub(super) fn free(&self) -> &[usize] {
        &self.rows[self.pins..]
    }

    #[cfg(feature = "gpu")]
    pub(super) fn pin_another(&mut self) {
        assert!(self.free().len() > 1, "a leaf needs a free row");
        self.pins += 1;
    }
}

/// How many of the side's rows leave their queen no choice.
pub(super) fn forced_rows(side: &Side, unit_rows: Set) -> usize {
    bits(side.rows(unit_rows)).filter(|&row| side.quarter.open[row].count_ones() <= 1).count()
}
