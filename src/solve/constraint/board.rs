//! What the search needs from a board.

use crate::board::Square;

/// One square of a row or column.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    /// The row or column, as the board numbers them.
    pub(super) line: usize,
    /// The square's place in the order in which the line's squares are tried.
    pub(super) turn: u32,
}

impl Choice {
    pub(super) fn first(line: usize) -> Self {
        Self { line, turn: 0 }
    }

    pub(super) fn next(self) -> Self {
        Self { turn: self.turn + 1, ..self }
    }
}

/// A board that knows which squares are still open. The same placements always give the same numbering.
pub(super) trait Board: Clone + Send + Sync {
    /// About how many squares could be looked at in the time that a placement takes.
    fn work(&self) -> usize;

    /// The unfilled row or column with the fewest open squares, unless that is none at all.
    fn tightest_line(&self) -> Option<usize>;

    /// The first open square on the line, from this one on.
    fn open_from(&self, choice: Choice) -> Option<Choice>;

    fn square(&self, choice: Choice) -> Square;

    fn place(&mut self, choice: Choice);

    /// Takes back the last placement.
    fn undo(&mut self);
}
