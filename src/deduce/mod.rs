//! What follows from a puzzle without any guess. Every command takes this first step.
//!
//! `forced` places the queens that have only one square. `matching` and `moments` then look for the dead ends
//! that a search is slowest to see. `lines` is the board on which searches go on in the same spirit, with the
//! row or column that has the fewest squares.

mod forced;
mod lines;
mod matching;
mod moments;
#[cfg(test)]
mod tests;

pub(crate) use lines::{Geometry, Lines, Word};

use crate::board::{OpenSquares, Square};
use crate::error::Result;
use forced::Rest;

/// The rows and columns of a puzzle that have no queen yet, and the squares that are open on them.
pub(crate) trait Opening {
    fn size(&self) -> usize;

    /// The number of free rows, which is also that of free columns.
    fn free(&self) -> usize;

    /// The square where two free lines cross, by their places among the free rows and free columns.
    fn crossing(&self, row: usize, column: usize) -> Square;

    /// Whether a queen may stand on `square`, which is on a free row and a free column.
    fn allows(&self, square: Square) -> bool;

    /// Every square on which another queen may stand.
    fn open_squares(&self) -> impl Iterator<Item = Square> {
        let row = move |row| (0..self.free()).map(move |column| self.crossing(row, column));
        (0..self.free()).flat_map(row).filter(|&square| self.allows(square))
    }
}

/// Hears how many squares were looked at, and fails once the job should stop.
pub(crate) type Spend<'a> = &'a mut dyn FnMut(usize) -> Result<()>;

/// What the first step found.
pub(crate) enum Deduction {
    /// Every solution has these further queens.
    Forced(Vec<Square>),
    /// There is no solution, for this reason.
    Impossible(&'static str),
}

pub(crate) fn first_step(opening: &impl Opening, spend: Spend) -> Result<Deduction> {
    let mut rest = Rest::new(opening);
    if !rest.place_forced_queens(spend)? {
        return Ok(Deduction::Impossible("the queens that are forced leave a row or a column no square"));
    }
    Ok(refutation(&rest, spend)?.map_or(Deduction::Forced(rest.queens), Deduction::Impossible))
}

/// Why there is no solution, if one of the tests shows that.
pub(crate) fn refutation(opening: &impl Opening, spend: Spend) -> Result<Option<&'static str>> {
    Ok(if !matching::exists(opening, spend)? {
        Some("some rows have too few open columns between them")
    } else if !moments::are_reachable(opening) {
        Some("the open diagonals cannot hold a queen for every row")
    } else {
        None
    })
}

/// `board` after the first step. If it has no solution, that leaves no square open.
///
/// Checkpoints rely on the result, so a further deduction needs a new version of their rule.
pub(crate) fn narrow(board: &OpenSquares) -> OpenSquares {
    let mut narrowed = *board;
    if !board.is_symmetric {
        match first_step(board, &mut |_| Ok(())).expect("nothing stops it") {
            Deduction::Forced(queens) => queens.into_iter().for_each(|queen| narrowed.fix(queen)),
            Deduction::Impossible(_) => narrowed.rows.fill(0),
        }
    }
    narrowed
}

/// A fixed queen is here a free row with one square.
impl Opening for OpenSquares {
    fn size(&self) -> usize {
        self.n
    }

    fn free(&self) -> usize {
        self.n
    }

    fn crossing(&self, row: usize, column: usize) -> Square {
        Square::new(row as u32, column as u32)
    }

    fn allows(&self, square: Square) -> bool {
        self.rows[square.row as usize] >> square.column & 1 == 1
    }
}
