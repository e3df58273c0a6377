//! What can be wrong with a board.

use std::fmt;

use super::{Puzzle, Square};

/// Why a board is not a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flaw {
    /// Two queens share a row, a column or a diagonal.
    Clash(Square, Square),
    /// This row has no queen.
    EmptyRow(u32),
    /// A queen stands on this square, which the puzzle blocks.
    Blocked(Square),
    /// The puzzle fixes a queen on this square, and the board has none there.
    Unfixed(Square),
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clash(one, other) if one == other => write!(f, "two queens stand on {one}"),
            Self::Clash(one, other) => {
                let line = match (one.row == other.row, one.column == other.column) {
                    (true, _) => "row",
                    (_, true) => "column",
                    _ => "diagonal",
                };
                write!(f, "the queens at {one} and {other} share a {line}")
            }
            Self::EmptyRow(row) => write!(f, "row {row} has no queen"),
            Self::Blocked(square) => write!(f, "the queen at {square} stands on a blocked square"),
            Self::Unfixed(square) => write!(f, "the puzzle's queen at {square} is not there"),
        }
    }
}

impl Puzzle {
    /// The first of this puzzle's demands that `queens`, one in each row from the top, do not meet.
    pub(crate) fn flaw(&self, mut queens: impl Iterator<Item = Square>) -> Option<Flaw> {
        if self.is_empty() {
            return None;
        }
        let mut fixed = self.queens().iter().peekable();
        queens.find_map(|queen| {
            while let Some(&square) = fixed.next_if(|square| square.row == queen.row) {
                if square != queen {
                    return Some(Flaw::Unfixed(square));
                }
            }
            self.is_blocked(queen).then_some(Flaw::Blocked(queen))
        })
    }
}
