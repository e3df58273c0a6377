//! A board to be filled: its size, fixed queens and blocked squares.

use super::Square;
use crate::error::{Error, Result};

/// The largest board that can be solved or checked.
pub const MAX_SIZE: usize = 1_000_000_000;

/// An n by n board, which may have fixed queens and blocked squares.
///
/// ```
/// let puzzle = queens::Puzzle::new(8)?.with_queens([(0, 3)])?.with_blocked([(1, 1), (2, 2)])?;
/// assert!(puzzle.is_blocked((1, 1).into()));
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Puzzle {
    n: usize,
    queens: Vec<Square>,
    blocked: Vec<Square>,
}

impl Puzzle {
    /// An empty board. Fails above [`MAX_SIZE`].
    pub fn new(n: usize) -> Result<Self> {
        if n > MAX_SIZE {
            return Err(Error::TooLarge(format!("n = {n} is past the limit of {MAX_SIZE}")));
        }
        Ok(Self { n, queens: Vec::new(), blocked: Vec::new() })
    }

    /// Adds fixed queens. Fails for a square off the board; queens that clash only leave no solution.
    pub fn with_queens(mut self, squares: impl IntoIterator<Item = impl Into<Square>>) -> Result<Self> {
        add(&mut self.queens, squares, self.n)?;
        Ok(self)
    }

    /// Adds squares on which no queen may stand. Fails for a square off the board.
    pub fn with_blocked(mut self, squares: impl IntoIterator<Item = impl Into<Square>>) -> Result<Self> {
        add(&mut self.blocked, squares, self.n)?;
        Ok(self)
    }

    /// The number of rows and of columns.
    pub fn size(&self) -> usize {
        self.n
    }

    /// The fixed queens, in reading order.
    pub fn queens(&self) -> &[Square] {
        &self.queens
    }

    /// The blocked squares, in reading order.
    pub fn blocked(&self) -> &[Square] {
        &self.blocked
    }

    /// Whether the board has neither fixed queens nor blocked squares.
    pub fn is_empty(&self) -> bool {
        self.queens.is_empty() && self.blocked.is_empty()
    }

    /// Whether no queen may stand on `square`.
    pub fn is_blocked(&self, square: Square) -> bool {
        self.blocked.binary_search(&square).is_ok()
    }

    /// Says why the fixed queens alone rule out every solution, if they do.
    pub fn contradiction(&self) -> Option<String> {
        if let Some(queen) = self.queens.iter().find(|&&queen| self.is_blocked(queen)) {
            return Some(format!("the fixed queen at {queen} stands on a blocked square"));
        }
        let lines: [fn(&Square) -> i64; 4] = [
            |square| square.row.into(),
            |square| square.column.into(),
            |square| i64::from(square.row) + i64::from(square.column),
            |square| i64::from(square.row) - i64::from(square.column),
        ];
        let mut queens = self.queens.clone();
        lines.iter().find_map(|line| {
            queens.sort_unstable_by_key(|queen| (line(queen), *queen));
            let pair = queens.windows(2).find(|pair| line(&pair[0]) == line(&pair[1]))?;
            Some(format!("the fixed queens at {} and {} attack each other", pair[0], pair[1]))
        })
    }
}

fn add(set: &mut Vec<Square>, squares: impl IntoIterator<Item = impl Into<Square>>, n: usize) -> Result<()> {
    for square in squares.into_iter().map(Into::into) {
        if square.row.max(square.column) as usize >= n {
            return Err(Error::Invalid(format!(
                "square {square} is off the {n} by {n} board; rows and columns count from 0"
            )));
        }
        set.push(square);
    }
    set.sort_unstable();
    set.dedup();
    Ok(())
}
