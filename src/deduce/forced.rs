//! A row or a column with one open square has its queen there, which may leave another with one.

use super::{Opening, Spend};
use crate::board::Square;
use crate::error::Result;

/// What is left of an opening once `queens` are placed.
pub(super) struct Rest<'a, O> {
    opening: &'a O,
    pub(super) queens: Vec<Square>,
    rows: Vec<u32>,
    columns: Vec<u32>,
    /// For each diagonal, whether one of `queens` is on it.
    is_taken: Vec<bool>,
}

impl<'a, O: Opening> Rest<'a, O> {
    pub(super) fn new(opening: &'a O) -> Self {
        let crossings = (0..opening.free()).map(|line| opening.crossing(line, line));
        let (rows, columns) = crossings.map(|square| (square.row, square.column)).unzip();
        Self { opening, queens: Vec::new(), rows, columns, is_taken: vec![false; 4 * opening.size()] }
    }

    /// Goes round the rows and then the columns until each has two squares. Returns false if one has none.
    pub(super) fn place_forced_queens(&mut self, spend: Spend) -> Result<bool> {
        let (mut line, mut with_a_choice) = (0, 0);
        while with_a_choice < 2 * self.free() {
            let free = self.free();
            spend(free)?;
            line %= 2 * free;
            let places = (0..free).map(|at| if line < free { (line, at) } else { (at, line - free) });
            let mut open = places.filter(|&(row, column)| self.allows(self.crossing(row, column)));
            match (open.next(), open.next()) {
                (None, _) => return Ok(false),
                (Some((row, column)), None) => {
                    self.place(row, column);
                    with_a_choice = 0;
                }
                _ => (line, with_a_choice) = (line + 1, with_a_choice + 1),
            }
        }
        Ok(true)
    }

    fn place(&mut self, row: usize, column: usize) {
        let queen = Square::new(self.rows.remove(row), self.columns.remove(column));
        queen.diagonals(self.size()).into_iter().for_each(|diagonal| self.is_taken[diagonal] = true);
        self.queens.push(queen);
    }
}

impl<O: Opening> Opening for Rest<'_, O> {
    fn size(&self) -> usize {
        self.opening.size()
    }

    fn free(&self) -> usize {
        self.rows.len()
    }

    fn crossing(&self, row: usize, column: usize) -> Square {
        Square::new(self.rows[row], self.columns[column])
    }

    fn allows(&self, square: Square) -> bool {
        self.opening.allows(square) && square.diagonals(self.size()).iter().all(|&it| !self.is_taken[it])
    }
}
