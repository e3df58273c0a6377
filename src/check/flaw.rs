//! Finding the first thing wrong with one board, in linear time.

use crate::board::{Attacks, Flaw, Puzzle};
use crate::error::Result;
use crate::memory;
use crate::read::Board;

/// Checks boards of one size, in memory that is made once.
#[derive(Default)]
pub(super) struct Inspector {
    attacks: Option<Attacks>,
}

impl Inspector {
    pub(super) fn flaw(&mut self, board: &Board, puzzle: Option<&Puzzle>) -> Result<Option<Flaw>> {
        // Rows come first, so that a huge size with a few queens costs no memory.
        if let Some(flaw) = row_flaw(board) {
            return Ok(Some(flaw));
        }
        Ok(self.clash(board)?.or_else(|| puzzle?.flaw(board.queens())))
    }

    fn clash(&mut self, board: &Board) -> Result<Option<Flaw>> {
        let n = board.size();
        if self.attacks.is_none() {
            memory::require(Attacks::bytes(n), || format!("checking n = {n}"))?;
        }
        let clash = self.attacks.get_or_insert_with(|| Attacks::new(n)).clash(board.queens());
        Ok(clash.map(|[first, second]| Flaw::Clash(first, second)))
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
