//! A filled board.

use std::cell::Cell;
use std::fmt;

use serde::{Deserialize, Serialize, Serializer};
use smallvec::SmallVec;

use super::{Attacks, Flaw, Puzzle, Square};
use crate::error::{Error, Result};
use crate::memory;

/// The column of each row's queen, top row first. Solutions compare in canonical order.
///
/// No two of its queens attack each other, however it was made. With serde it is the list of its columns.
///
/// ```
/// use queens::{Puzzle, Solution};
///
/// let board = Solution::try_from(vec![1, 3, 0, 2])?;
/// board.check(&Puzzle::new(4)?.with_queens([(0, 1)])?)?;
/// assert_eq!(serde_json::to_string(&board).unwrap(), "[1,3,0,2]");
///
/// let clash = Solution::try_from(vec![1, 3, 2, 0]).unwrap_err();
/// assert_eq!(clash.to_string(), "the queens at 1,3 and 2,2 share a diagonal");
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "Vec<u32>")]
pub struct Solution {
    // Inline for every size that can be listed, so that a listing does not allocate per board.
    columns: SmallVec<[u32; 32]>,
}

impl Solution {
    /// Takes `columns` on trust.
    pub(crate) fn new(columns: impl Into<SmallVec<[u32; 32]>>) -> Self {
        Self { columns: columns.into() }
    }

    /// The column of each row's queen, from 0.
    #[inline]
    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    /// The queens' squares, top row first.
    pub fn queens(&self) -> impl ExactSizeIterator<Item = Square> + Clone {
        self.columns.iter().enumerate().map(|(row, &column)| Square::new(row as u32, column))
    }

    /// Fails with the first reason why this does not solve `puzzle`.
    pub fn check(&self, puzzle: &Puzzle) -> Result<()> {
        let (n, wanted) = (self.columns.len(), puzzle.size());
        if n != wanted {
            return Err(Error::Invalid(format!("the board has n = {n}, but the puzzle has n = {wanted}")));
        }
        puzzle.flaw(self.queens()).map_or(Ok(()), |flaw| Err(Error::Invalid(flaw.to_string())))
    }

    /// The board as rows of `Q` and `.`, which take n² bytes.
    ///
    /// # Panics
    ///
    /// If those do not fit in memory. [`Solution::try_rows`] fails instead, and [`Solution::iter_rows`] suits
    /// any size.
    pub fn rows(&self) -> Vec<String> {
        self.try_rows().unwrap_or_else(|error| panic!("{error}; iter_rows makes one row at a time"))
    }

    /// Like [`Solution::rows`], but fails at once if they would not fit in memory.
    pub fn try_rows(&self) -> Result<Vec<String>> {
        let n = self.columns.len() as u64;
        memory::require(n * (n + size_of::<String>() as u64), || format!("drawing a board of n = {n}"))?;
        Ok(self.iter_rows().collect())
    }

    /// The rows of `Q` and `.`, each made when it is asked for.
    pub fn iter_rows(&self) -> impl ExactSizeIterator<Item = String> {
        self.columns.iter().map(|&column| {
            let mut row = ".".repeat(self.columns.len());
            row.replace_range(column as usize..=column as usize, "Q");
            row
        })
    }
}

impl Puzzle {
    /// Whether `columns` solve this puzzle. Unlike a [`Solution`], this needs no copy of them, and can be stopped:
    /// on a large board it calls `goes_on` many times a second, and fails with [`Error::Cancelled`] at a no.
    pub fn is_solved_by(&self, columns: &[u32], goes_on: impl Fn() -> bool) -> Result<bool> {
        const ROWS_BETWEEN_CALLS: u32 = 1 << 21;

        let (n, is_stopped) = (self.size(), Cell::new(false));
        memory::require(Attacks::bytes(n), || format!("checking n = {n}"))?;
        let queens = (0..).zip(columns).map(|(row, &column)| Square::new(row, column)).take_while(|queen| {
            if (queen.row + 1).is_multiple_of(ROWS_BETWEEN_CALLS) && !goes_on() {
                is_stopped.set(true);
            }
            !is_stopped.get()
        });
        let is_solved = columns.len() == n
            && queens.clone().all(|queen| (queen.column as usize) < n)
            && self.flaw(queens.clone()).is_none()
            && Attacks::new(n).clash(queens).is_none();
        if is_stopped.get() { Err(Error::Cancelled) } else { Ok(is_solved) }
    }
}

/// Fails for a column off the board, or names two queens that attack each other.
impl TryFrom<Vec<u32>> for Solution {
    type Error = Error;

    fn try_from(columns: Vec<u32>) -> Result<Self> {
        let n = columns.len();
        let board = Self::new(columns);
        // A puzzle refuses a size past the limit and a square off the board, and says why.
        Puzzle::new(n)?.with_queens(board.queens().find(|queen| queen.column as usize >= n))?;
        memory::require(Attacks::bytes(n), || format!("checking n = {n}"))?;
        match Attacks::new(n).clash(board.queens()) {
            Some([first, second]) => Err(Error::Invalid(Flaw::Clash(first, second).to_string())),
            None => Ok(board),
        }
    }
}

/// Fails as for a `Vec`.
impl TryFrom<&[u32]> for Solution {
    type Error = Error;

    fn try_from(columns: &[u32]) -> Result<Self> {
        memory::require(size_of_val(columns) as u64, || format!("a board of n = {}", columns.len()))?;
        columns.to_vec().try_into()
    }
}

/// The columns, without a copy if the board is large.
impl From<Solution> for Vec<u32> {
    fn from(solution: Solution) -> Self {
        solution.columns.into_vec()
    }
}

impl Serialize for Solution {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.columns().serialize(serializer)
    }
}

/// Writes the rows of `Q` and `.`, a line each.
impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter_rows().try_for_each(|row| writeln!(f, "{row}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_solutions_can_be_built_or_deserialised() {
        for (columns, cause) in [
            (vec![1, 3, 0, 4], "square 3,4 is off the 4 by 4 board"),
            (vec![u32::MAX], "off the 1 by 1 board"),
            (vec![1, 3, 1, 2], "0,1 and 2,1 share a column"),
            (vec![0, 1], "0,0 and 1,1 share a diagonal"),
            (vec![1, 0], "0,1 and 1,0 share a diagonal"),
        ] {
            let read = serde_json::from_str::<Solution>(&format!("{columns:?}"));
            assert!(read.unwrap_err().to_string().contains(cause), "{columns:?}");
            assert!(Solution::try_from(&columns[..]).unwrap_err().to_string().contains(cause), "{columns:?}");
        }
        for text in ["[]", "[0]", "[2,0,3,1]"] {
            let board: Solution = serde_json::from_str(text).unwrap();
            assert_eq!(serde_json::to_string(&board).unwrap(), text);
        }
    }

    #[test]
    fn a_check_names_what_the_puzzle_forbids() {
        let (board, four) = (Solution::try_from(vec![1, 3, 0, 2]).unwrap(), Puzzle::new(4).unwrap());
        board.check(&four.clone().with_queens([(3, 2)]).unwrap().with_blocked([(0, 0)]).unwrap()).unwrap();
        for (puzzle, cause) in [
            (Puzzle::new(5).unwrap(), "the puzzle has n = 5"),
            (four.clone().with_queens([(3, 1)]).unwrap(), "queen at 3,1 is not there"),
            (four.with_blocked([(2, 0)]).unwrap(), "2,0 stands on a blocked square"),
        ] {
            assert!(board.check(&puzzle).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }

    #[test]
    fn bare_columns_are_judged_unless_that_is_stopped() {
        let four = Puzzle::new(4).unwrap().with_blocked([(0, 2)]).unwrap();
        assert!(four.is_solved_by(&[1, 3, 0, 2], || true).unwrap());
        for wrong in [&[2, 0, 3, 1][..], &[1, 3, 0], &[1, 3, 0, u32::MAX], &[1, 3, 2, 0]] {
            assert!(!four.is_solved_by(wrong, || true).unwrap(), "{wrong:?}");
        }
        // Knight's moves solve any board whose size is prime to 6.
        let n = 3_000_001;
        let (large, columns) =
            (Puzzle::new(n as usize).unwrap(), Vec::from_iter((0..n).map(|row| 2 * row % n)));
        assert!(large.is_solved_by(&columns, || true).unwrap());
        assert!(matches!(large.is_solved_by(&columns, || false), Err(Error::Cancelled)));
    }

    #[test]
    fn the_rows_of_a_huge_board_come_only_one_at_a_time() {
        let board = Solution::new((0..5_000_000).collect::<Vec<_>>());
        assert!(matches!(board.try_rows(), Err(Error::TooLarge(_))));
        assert!(std::panic::catch_unwind(|| board.rows()).is_err());
        let row = board.iter_rows().nth(2).unwrap();
        assert_eq!((row.len(), &row[..4]), (5_000_000, "..Q."));
    }
}
