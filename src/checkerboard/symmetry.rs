//! Visiting one of every eight cells, and weighing it for the rest.
//!
//! Flips permute the row sets, so one unit of each orbit stands for the others. Its set of even rows is
//! also a key that the whole orbit shares. Transposing swaps rows and columns, so cells whose columns
//! have a smaller key count twice, ties once, and the rest not at all.

use super::quarter::{Parity, Set};
use crate::board::OpenSquares;

/// The largest weight that a cell can have.
pub(super) const MAX_CELL_WEIGHT: u16 = 4;

#[derive(Clone, Copy)]
pub(super) struct Symmetry {
    n: usize,
    holds: bool,
}

impl Symmetry {
    pub(super) fn of(board: &OpenSquares) -> Self {
        Self { n: board.n, holds: board.is_symmetric }
    }

    /// The key of a set of rows or columns, or nothing if it is never visited.
    pub(super) fn key(self, parity: Parity, set: Set) -> Option<Set> {
        let smaller_side = |set: Set| set.min(set ^ parity.all(self.n));
        match (self.holds, self.n % 2, parity) {
            (true, 0, Parity::Even) => Some(smaller_side(set)),
            (true, 0, Parity::Odd) => Some(smaller_side(self.flip(parity, set))),
            (true, _, Parity::Even) => (set <= self.flip(parity, set)).then_some(set),
            _ => Some(0),
        }
    }

    /// Whether any unit has these even rows.
    pub(super) fn visits(self, even_rows: Set) -> bool {
        !self.holds || self.key(Parity::Even, even_rows) == Some(even_rows)
    }

    /// The weight of a unit whose even rows are visited.
    pub(super) fn unit_weight(self, even_rows: Set, odd_rows: Set) -> u16 {
        match (self.holds, self.n % 2) {
            (false, _) => 1,
            (true, 0) => 2 * against(self.key(Parity::Odd, odd_rows), even_rows),
            (true, _) => self.flips(even_rows),
        }
    }

    /// A cell's weight is the smaller of those of its two sets of columns.
    pub(super) fn column_weight(self, even_rows: Set, parity: Parity, columns: Set) -> u16 {
        match (self.holds, self.n % 2, parity) {
            (false, ..) => 1,
            (true, 0, _) => against(self.key(parity, columns), even_rows),
            (true, _, Parity::Even) => against(self.key(parity, columns), even_rows) * self.flips(columns),
            (true, _, Parity::Odd) => MAX_CELL_WEIGHT,
        }
    }

    fn flip(self, parity: Parity, set: Set) -> Set {
        set.reverse_bits() >> (Set::BITS as usize - parity.count(self.n))
    }

    /// On an odd board, the number of even sets that this one stands for.
    fn flips(self, set: Set) -> u16 {
        if set == self.flip(Parity::Even, set) { 1 } else { 2 }
    }
}

fn against(key: Option<Set>, even_rows: Set) -> u16 {
    key.map_or(0, |key| u16::from(key <= even_rows) + u16::from(key < even_rows))
}
