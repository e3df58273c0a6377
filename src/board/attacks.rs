//! Checking a board queen by queen, in five bits a row.

use super::Square;

/// The columns and diagonals taken so far by queens on different rows.
pub(crate) struct Attacks {
    n: usize,
    /// One bit for each of n columns, 2n rising diagonals and 2n falling diagonals.
    taken: Vec<u64>,
}

impl Attacks {
    pub(crate) fn new(n: usize) -> Self {
        Self { n, taken: vec![0; (5 * n).div_ceil(64)] }
    }

    /// Adds a queen on a square of the board, and returns whether no earlier one attacks it.
    #[inline]
    pub(crate) fn place(&mut self, queen: Square) -> bool {
        let (n, row, column) = (self.n, queen.row as usize, queen.column as usize);
        let mut clashes = 0;
        for line in [column, n + row + column, 4 * n + row - column] {
            let (word, bit) = (&mut self.taken[line / 64], 1 << (line % 64));
            clashes |= *word & bit;
            *word |= bit;
        }
        clashes == 0
    }
}
