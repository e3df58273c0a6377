//! A board as it was written, which may be anything from a solution to an empty grid.

use super::Square;

/// One board of a text. Its queens are on the board, but may be too few or attack each other.
#[derive(Clone, Debug)]
pub struct Board {
    pub(super) line: u64,
    pub(super) n: usize,
    /// Each row's queen, for a list: half the memory of squares, in the form that the largest boards have.
    pub(super) columns: Vec<i32>,
    /// The queens, for every other form.
    pub(super) squares: Vec<Square>,
    pub(super) blocked: Vec<Square>,
}

impl Board {
    pub(super) fn of_columns(line: u64, columns: Vec<i32>) -> Self {
        Self { line, n: columns.len(), columns, squares: Vec::new(), blocked: Vec::new() }
    }

    pub(super) fn of_squares(line: u64, n: usize, mut squares: Vec<Square>) -> Self {
        squares.sort_unstable();
        Self { line, n, columns: Vec::new(), squares, blocked: Vec::new() }
    }

    /// The line on which the board starts, from 1. In a NumPy array, it is the board's number.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The number of rows and of columns.
    pub fn size(&self) -> usize {
        self.n
    }

    /// The queens, in reading order.
    pub fn queens(&self) -> impl ExactSizeIterator<Item = Square> + Clone + '_ {
        (0..self.columns.len() + self.squares.len()).map(|index| match self.columns.get(index) {
            Some(&column) => Square::new(index as u32, column as u32),
            None => self.squares[index],
        })
    }

    /// Turns numbers that count from `base` into squares. In a list, the number below it is a free row.
    pub(super) fn count_from(mut self, base: i32) -> Self {
        self.squares.iter_mut().for_each(|it| *it = (it.row - base as u32, it.column - base as u32).into());
        self.columns.iter_mut().for_each(|column| *column -= base);
        if self.columns.contains(&-1) {
            let rows = (0..).zip(std::mem::take(&mut self.columns));
            self.squares.extend(rows.filter_map(|(row, it)| Some(Square::new(row, it.try_into().ok()?))));
        }
        self
    }
}
