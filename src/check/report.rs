//! What a check found.

use std::fmt;
use std::sync::Arc;

use crate::board::{Flaw, Solution};

/// The most faults of each kind that a [`Report`] names.
pub const MAX_NAMED_FAULTS: usize = 10;

/// The outcome of a [`Check`](crate::Check).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The size of the boards.
    pub n: usize,
    /// How many boards were read.
    pub boards: u64,
    /// How many of them are not solutions.
    pub wrong: u64,
    /// How many repeat an earlier solution. Counted only under [`all`](crate::Check::all).
    pub repeated: u64,
    /// Whether more solutions are missing than `faults` names. Counting them could take years.
    pub more_missing: bool,
    /// The first [`MAX_NAMED_FAULTS`] wrong boards, then as many repeated and as many missing ones.
    pub faults: Vec<Fault>,
    /// The first total that is not the number of solutions. Compared only under [`all`](crate::Check::all).
    pub wrong_total: Option<WrongTotal>,
    /// The lines that were no part of a board, if there were any.
    pub passed_over: Option<PassedOver>,
    /// Whether every board is a list that starts with 0, which may be an unused slot before columns from 1.
    pub all_start_with_zero: bool,
}

/// A number alone after an input's boards that is neither their number nor that of all solutions.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WrongTotal {
    /// The name given to [`Check::read`](crate::Check::read).
    pub input: Arc<str>,
    /// The number's line, from 1.
    pub line: u64,
    /// The number.
    pub stated: u128,
    /// The number of solutions.
    pub solutions: u64,
}

/// Titles, headers and remarks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassedOver {
    /// How many such lines all inputs had.
    pub lines: u64,
    /// The input that has the first.
    pub input: Arc<str>,
    /// The first one's number, from 1.
    pub line: u64,
    /// The start of the first.
    pub text: String,
}

impl Report {
    /// Whether no fault was found.
    pub fn is_valid(&self) -> bool {
        self.faults.is_empty() && self.wrong_total.is_none()
    }
}

/// One thing that is wrong with the answers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A board is not a solution.
    Wrong {
        /// The board.
        board: Origin,
        /// The first thing wrong with it.
        flaw: Flaw,
    },
    /// A solution is there more than once.
    Repeated {
        /// The repeat.
        board: Origin,
        /// Where the solution first appeared.
        first: Origin,
        /// The solution.
        solution: Solution,
    },
    /// A solution is not there.
    Missing(Solution),
}

/// Where a board was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The name given to [`Check::read`](crate::Check::read).
    pub input: Arc<str>,
    /// The board's place in that input, from 1.
    pub board: u64,
    /// The line on which it starts, from 1.
    pub line: u64,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let solution = match self {
            Self::Wrong { board, flaw } => return write!(f, "{board}: {flaw}"),
            Self::Repeated { board, first, solution } if board.input == first.input => {
                write!(f, "{board}: repeats board {} (line {}):", first.board, first.line).map(|()| solution)
            }
            Self::Repeated { board, first, solution } => {
                write!(f, "{board}: repeats {first}:").map(|()| solution)
            }
            Self::Missing(solution) => write!(f, "missing:").map(|()| solution),
        };
        solution?.columns().iter().try_for_each(|column| write!(f, " {column}"))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, board {} (line {})", self.input, self.board, self.line)
    }
}

impl fmt::Display for WrongTotal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { input, line, stated, solutions } = self;
        write!(f, "{input}, line {line}: the total is {stated}, but the number of solutions is {solutions}")
    }
}

impl fmt::Display for PassedOver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lines, input, line, text } = self;
        let which = if *lines == 1 { "line:" } else { "lines; the first is" };
        write!(f, "passed over {lines} {which} {input}, line {line}: {text:?}")
    }
}
