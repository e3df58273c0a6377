//! One square of a board.

use std::fmt;

/// A square, by row and column from 0. Row 0 is the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    /// The row, from 0 at the top.
    pub row: u32,
    /// The column, from 0 at the left.
    pub column: u32,
}

impl Square {
    /// The square at `row` and `column`.
    pub const fn new(row: u32, column: u32) -> Self {
        Self { row, column }
    }

    /// The numbers, below 4n, of its rising and its falling diagonal. Both grow with the column.
    #[inline]
    pub(crate) fn diagonals(self, n: usize) -> [usize; 2] {
        let (row, column) = (self.row as usize, self.column as usize);
        [row + column, 3 * n + column - row]
    }

    /// Whether queens here and on a different square would attack each other.
    pub fn attacks(self, other: Self) -> bool {
        let (rows, columns) = (self.row.abs_diff(other.row), self.column.abs_diff(other.column));
        self != other && (rows == 0 || columns == 0 || rows == columns)
    }
}

impl From<(u32, u32)> for Square {
    fn from((row, column): (u32, u32)) -> Self {
        Self::new(row, column)
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.row, self.column)
    }
}
