//! A board as it was written, which may be anything from a solution to an empty grid.

use crate::board::{Puzzle, Square};
use crate::error::Result;

/// One board of a text. Its queens are on the board, but may be too few or attack each other.
#[derive(Clone, Debug)]
pub struct Board {
    pub(super) line: u64,
    pub(super) n: usize,
    pub(super) queens: Queens,
    pub(super) blocked: Vec<Square>,
}

#[derive(Clone, Debug)]
pub(super) enum Queens {
    /// Half the memory of squares, for the form in which the largest boards come.
    Columns(Vec<u32>),
    Squares(Vec<Square>),
}

impl Board {
    pub(super) fn of_columns(line: u64, columns: Vec<u32>) -> Self {
        Self { line, n: columns.len(), queens: Queens::Columns(columns), blocked: Vec::new() }
    }

    pub(super) fn of_squares(line: u64, n: usize, mut queens: Vec<Square>) -> Self {
        queens.sort_unstable();
        Self { line, n, queens: Queens::Squares(queens), blocked: Vec::new() }
    }

    /// The line on which the board starts, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The number of rows and of columns.
    pub fn size(&self) -> usize {
        self.n
    }

    /// The queens, in reading order.
    pub fn queens(&self) -> impl ExactSizeIterator<Item = Square> + Clone + '_ {
        let count = match &self.queens {
            Queens::Columns(columns) => columns.len(),
            Queens::Squares(squares) => squares.len(),
        };
        (0..count).map(|index| match &self.queens {
            Queens::Columns(columns) => Square::new(index as u32, columns[index]),
            Queens::Squares(squares) => squares[index],
        })
    }

    /// Turns numbers that count from 1 into squares.
    pub(super) fn count_from_one(&mut self) {
        match &mut self.queens {
            Queens::Columns(columns) => columns.iter_mut().for_each(|column| *column -= 1),
            Queens::Squares(squares) => {
                squares.iter_mut().for_each(|queen| *queen = Square::new(queen.row - 1, queen.column - 1));
            }
        }
    }

    pub(super) fn into_puzzle(self) -> Result<Puzzle> {
        let bytes = (self.queens().len() + self.blocked.len()) * size_of::<Square>();
        crate::memory::require(bytes as u64, || format!("a puzzle of n = {}", self.n))?;
        Puzzle::new(self.n)?.with_queens(self.queens())?.with_blocked(self.blocked)
    }
}
