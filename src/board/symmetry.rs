//! The eight symmetries of a square board.

use super::{MAX_SEARCH_SIZE, OpenSquares, Puzzle};
use crate::error::{Error, Result};

/// Fails unless `puzzle` has all eight symmetries, without which "unique" means nothing.
pub(crate) fn require_symmetry(puzzle: &Puzzle) -> Result<()> {
    if puzzle.is_empty() {
        return Ok(());
    }
    Err(Error::Invalid("unique solutions need an empty board: a puzzle breaks the symmetry".into()))
}

/// Whether no turn or reflection of this solution comes before it in canonical order.
pub(crate) fn is_first_of_class(columns: &[u8]) -> bool {
    let n = columns.len();
    let mut rows = [0; MAX_SEARCH_SIZE];
    for (row, &column) in (0..).zip(columns) {
        rows[usize::from(column)] = row;
    }
    [columns, &rows[..n]].into_iter().all(|image| {
        let mirror = |column: &u8| (n - 1) as u8 - column;
        let own = || columns.iter().copied();
        own().le(image.iter().copied())
            && own().le(image.iter().rev().copied())
            && own().le(image.iter().map(mirror))
            && own().le(image.iter().rev().map(mirror))
    })
}

/// Closes the edge squares that are nearer to a corner than the top row's queen, in `column`.
/// A queen there would be on the top row of an earlier image.
pub(crate) fn close_corners(open: &mut OpenSquares, column: usize) {
    let last = open.n - 1;
    for near in 0..column {
        for (a, b) in [(0, near), (0, last - near), (last, near), (last, last - near)] {
            open.rows[a] &= !(1 << b);
            open.rows[b] &= !(1 << a);
        }
    }
}
