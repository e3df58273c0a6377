//! The diagonals taken by queens that do not attack each other.

use super::bits::Bits;
use crate::board::Square;

#[derive(Clone, Default)]
pub(super) struct Diagonals {
    n: usize,
    taken: Bits,
}

impl Diagonals {
    pub(super) fn new(n: usize) -> Self {
        Self { n, taken: Bits::new(4 * n) }
    }

    #[inline]
    pub(super) fn place(&mut self, queen: Square) {
        queen.diagonals(self.n).into_iter().for_each(|diagonal| self.taken.insert(diagonal));
    }

    #[inline]
    pub(super) fn lift(&mut self, queen: Square) {
        queen.diagonals(self.n).into_iter().for_each(|diagonal| self.taken.remove(diagonal));
    }

    /// How many of the two diagonals through `square` are taken.
    #[inline]
    pub(super) fn attackers(&self, square: Square) -> u32 {
        square.diagonals(self.n).into_iter().map(|diagonal| u32::from(self.taken.contains(diagonal))).sum()
    }

    /// A bit for each attacked square among the 64 from `first` rightwards.
    #[inline]
    pub(super) fn attacked_from(&self, first: Square) -> u64 {
        let [rising, falling] = first.diagonals(self.n);
        self.taken.window(rising) | self.taken.window(falling)
    }
}
