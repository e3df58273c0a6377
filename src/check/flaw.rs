//! Finding the first thing wrong with one board, in linear time.

use super::Flaw;
use crate::board::{Puzzle, Square};
use crate::error::Result;
use crate::memory;
use crate::read::Board;

/// Checks boards of one size, in memory that is made once.
#[derive(Default)]
pub(super) struct Inspector {
    /// A bit for each line of one direction.
    taken: Vec<u64>,
}

impl Inspector {
    pub(super) fn flaw(&mut self, board: &Board, puzzle: Option<&Puzzle>) -> Result<Option<Flaw>> {
        // Rows come first, so that a huge size with a few queens costs no memory.
        if let Some(flaw) = row_flaw(board) {
            return Ok(Some(flaw));
        }
        Ok(self.clash(board)?.or_else(|| puzzle_flaw(board, puzzle?)))
    }

    /// Takes one direction at a time: the bits of a large board then stay in the cache, as all three do not.
    fn clash(&mut self, board: &Board) -> Result<Option<Flaw>> {
        let n = board.size();
        if self.taken.is_empty() {
            memory::require(n as u64 / 4, || format!("checking n = {n}"))?;
            self.taken = vec![0; (2 * n).div_ceil(64)];
        }
        let n = n as u32;
        Ok(self
            .clash_along(board, |queen| queen.column)
            .or_else(|| self.clash_along(board, |queen| queen.row + queen.column))
            .or_else(|| self.clash_along(board, |queen| n + queen.row - queen.column)))
    }

    fn clash_along(&mut self, board: &Board, line: impl Fn(Square) -> u32) -> Option<Flaw> {
        let taken = &mut self.taken[..];
        taken.fill(0);
        let second = board.queens().find(|&queen| {
            let (word, bit) = (&mut taken[line(queen) as usize / 64], 1 << (line(queen) % 64));
            std::mem::replace(word, *word | bit) & bit != 0
        })?;
        Some(Flaw::Clash(board.queens().find(|&first| line(first) == line(second))?, second))
    }
}

/// Two queens in a row if there are any, or else the first row without one.
fn row_flaw(board: &Board) -> Option<Flaw> {
    let mut neighbours = board.queens().zip(board.queens().skip(1));
    if let Some((left, right)) = neighbours.find(|(left, right)| left.row == right.row) {
        return Some(Flaw::Clash(left, right));
    }
    (board.queens().len() < board.size()).then(|| {
        Flaw::EmptyRow(board.queens().zip(0..).take_while(|(queen, row)| queen.row == *row).count() as u32)
    })
}

/// For a board with one queen a row.
fn puzzle_flaw(board: &Board, puzzle: &Puzzle) -> Option<Flaw> {
    if puzzle.is_empty() {
        return None;
    }
    let mut fixed = puzzle.queens().iter().peekable();
    board.queens().find_map(|queen| {
        while let Some(&square) = fixed.next_if(|square| square.row == queen.row) {
            if square != queen {
                return Some(Flaw::Unfixed(square));
            }
        }
        puzzle.is_blocked(queen).then_some(Flaw::Blocked(queen))
    })
}
