//! The squares that a puzzle leaves open.

use super::bits::Bits;
use super::diagonals::Diagonals;
use super::dice::round_from;
use super::meter::Meter;
use crate::board::{Puzzle, Square};
use crate::deduce::Opening;
use crate::error::Result;

/// A puzzle whose fixed queens are at peace, arranged for quick questions.
pub(super) struct Field<'a> {
    pub(super) puzzle: &'a Puzzle,
    pub(super) n: usize,
    /// The number of rows with no fixed queen, which is also that of such columns.
    pub(super) free: usize,
    pub(super) fixed_diagonals: Diagonals,
    /// Left empty where no queen is fixed, which halves the memory for a large board.
    free_rows: Vec<u32>,
    free_columns: Vec<u32>,
    /// A bit for each blocked square. On a large board squares share bits, and a set bit is only a hint.
    blocked: Bits,
    blocked_bits: u64,
}

impl<'a> Field<'a> {
    pub(super) fn bytes(puzzle: &Puzzle) -> u64 {
        let listed = if puzzle.queens().is_empty() { 0 } else { 9 };
        puzzle.size() as u64 * (1 + listed) + blocked_bits(puzzle) / 8
    }

    pub(super) fn new(puzzle: &'a Puzzle, meter: &mut Meter) -> Result<Self> {
        let (n, queens) = (puzzle.size(), puzzle.queens());
        let mut free_lines = |line: fn(&Square) -> u32| {
            if queens.is_empty() {
                return Ok(Vec::new());
            }
            let mut taken = Bits::new(n);
            queens.iter().for_each(|queen| taken.insert(line(queen) as usize));
            let mut lines = Vec::with_capacity(n - queens.len());
            for line in taken.missing(n) {
                meter.spend(1)?;
                lines.push(line);
            }
            Result::<_>::Ok(lines)
        };
        let blocked_bits = blocked_bits(puzzle);
        let mut field = Self {
            puzzle,
            n,
            free: n - queens.len(),
            fixed_diagonals: Diagonals::new(n),
            free_rows: free_lines(|queen| queen.row)?,
            free_columns: free_lines(|queen| queen.column)?,
            blocked: Bits::new(blocked_bits as usize),
            blocked_bits,
        };
        queens.iter().for_each(|&queen| field.fixed_diagonals.place(queen));
        puzzle.blocked().iter().for_each(|&square| field.blocked.insert(field.blocked_bit(square)));
        Ok(field)
    }

    #[inline]
    pub(super) fn free_row(&self, index: usize) -> u32 {
        self.free_rows.get(index).map_or(index as u32, |&row| row)
    }

    #[inline]
    pub(super) fn free_column(&self, index: usize) -> u32 {
        self.free_columns.get(index).map_or(index as u32, |&column| column)
    }

    #[inline]
    pub(super) fn is_blocked(&self, square: Square) -> bool {
        let is_exact = (self.n as u64).pow(2) <= self.blocked_bits;
        self.blocked.contains(self.blocked_bit(square)) && (is_exact || self.puzzle.is_blocked(square))
    }

    /// The column of each row, from the fixed queens and `queens`. Other rows have column 0.
    pub(super) fn board_with(&self, queens: impl IntoIterator<Item = Square>) -> Vec<u32> {
        let mut columns = vec![0; self.n];
        for queen in self.puzzle.queens().iter().copied().chain(queens) {
            columns[queen.row as usize] = queen.column;
        }
        columns
    }

    /// Says which row or column has no open square, if one has none.
    pub(super) fn dead_line(&self, meter: &mut Meter) -> Result<Option<String>> {
        if self.puzzle.is_empty() {
            return Ok(None);
        }
        let dead = match self.first_closed(|row, column| self.crossing(row, column), meter)? {
            Some(row) => Some(("row", self.free_row(row))),
            None => self
                .first_closed(|column, row| self.crossing(row, column), meter)?
                .map(|column| ("column", self.free_column(column))),
        };
        Ok(dead.map(|(kind, line)| format!("every square of {kind} {line} is blocked or attacked")))
    }

    fn first_closed(
        &self,
        square: impl Fn(usize, usize) -> Square,
        meter: &mut Meter,
    ) -> Result<Option<usize>> {
        // Neighbouring lines tend to be open in the same places, so each starts where the last one stopped.
        let mut start = 0;
        for line in 0..self.free {
            match round_from(start, self.free).enumerate().find(|&(_, at)| self.allows(square(line, at))) {
                Some((passed, open)) => {
                    start = open;
                    meter.spend(passed + 1)?;
                }
                None => return Ok(Some(line)),
            }
        }
        Ok(None)
    }

    #[inline]
    fn blocked_bit(&self, square: Square) -> usize {
        ((u64::from(square.row) * self.n as u64 + u64::from(square.column)) & (self.blocked_bits - 1))
            as usize
    }
}

impl Opening for Field<'_> {
    fn size(&self) -> usize {
        self.n
    }

    fn free(&self) -> usize {
        self.free
    }

    #[inline]
    fn crossing(&self, row: usize, column: usize) -> Square {
        Square::new(self.free_row(row), self.free_column(column))
    }

    #[inline]
    fn allows(&self, square: Square) -> bool {
        self.fixed_diagonals.attackers(square) == 0 && !self.is_blocked(square)
    }
}

/// Enough bits that few open squares share one with a blocked square.
fn blocked_bits(puzzle: &Puzzle) -> u64 {
    (puzzle.size() as u64).pow(2).min(64 * puzzle.blocked().len() as u64).next_power_of_two()
}
