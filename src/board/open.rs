//! A small puzzle as bitmasks, the form that both counting engines read.

use super::{Puzzle, Square};
use crate::error::{Error, Result};

/// The largest board that can be counted or listed.
pub const MAX_SEARCH_SIZE: usize = 32;

/// The number of ways to turn and reflect a board.
pub(crate) const IMAGES: u8 = 8;

/// The squares on which a queen may stand. A fixed queen closes every square that it attacks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpenSquares {
    pub(crate) n: usize,
    /// Bit c of `rows[r]` is the square in row r and column c.
    pub(crate) rows: [u32; MAX_SEARCH_SIZE],
    /// Whether every square is open, so that all eight symmetries hold.
    pub(crate) is_symmetric: bool,
}

impl OpenSquares {
    pub(crate) fn new(puzzle: &Puzzle) -> Result<Self> {
        let n = puzzle.size();
        if n > MAX_SEARCH_SIZE {
            return Err(Error::TooLarge(format!(
                "n = {n} is past the limit of {MAX_SEARCH_SIZE} for counting, listing and backtracking"
            )));
        }
        let mut open = Self { n, rows: [0; MAX_SEARCH_SIZE], is_symmetric: puzzle.is_empty() };
        open.rows[..n].fill(((1u64 << n) - 1) as u32);
        for square in puzzle.blocked() {
            open.rows[square.row as usize] &= !(1 << square.column);
        }
        puzzle.queens().iter().for_each(|&queen| open.fix(queen));
        Ok(open)
    }

    /// Fixes a queen on `queen`.
    pub(crate) fn fix(&mut self, queen: Square) {
        self.is_symmetric = false;
        let bit = 1 << queen.column;
        for (row, open) in (0..).zip(&mut self.rows[..self.n]) {
            *open &= match queen.row.abs_diff(row) {
                0 => bit,
                distance => !(bit | bit << distance | bit >> distance),
            };
        }
    }

    /// A bit for each row whose only square is that of a fixed queen.
    pub(crate) fn fixed_rows(&self) -> u32 {
        let is_fixed = |&row: &usize| {
            let mut fixed = *self;
            fixed.fix(Square::new(row as u32, self.rows[row].trailing_zeros()));
            fixed.rows == self.rows
        };
        (0..self.n).filter(|&row| self.rows[row].is_power_of_two()).filter(is_fixed).map(|row| 1 << row).sum()
    }

    /// One of the board's [`IMAGES`] under turns and reflections. Bit 2 of `image` swaps rows and columns, and
    /// then bit 1 reverses the rows and bit 0 the columns. Checkpoints rely on these numbers.
    pub(crate) fn image(&self, image: u8) -> Self {
        let (mut turned, n) = (*self, self.n);
        if image & 4 != 0 {
            let column = |column| (0..n).map(|row| (self.rows[row] >> column & 1) << row).sum();
            turned.rows = std::array::from_fn(column);
        }
        if image & 2 != 0 {
            turned.rows[..n].reverse();
        }
        if image & 1 != 0 {
            turned.rows[..n].iter_mut().for_each(|row| *row = row.reverse_bits() >> (MAX_SEARCH_SIZE - n));
        }
        turned
    }

    /// Whether some row or column has no open square, which a search would find out only late.
    pub(crate) fn has_closed_line(&self) -> bool {
        let rows = &self.rows[..self.n];
        rows.contains(&0) || rows.iter().fold(0, |all, row| all | row).count_ones() < self.n as u32
    }
}

/// The positions of the bits that are set, from the lowest.
pub(crate) fn bits(mut set: u32) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}
