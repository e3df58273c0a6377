//! The row-by-row search. The first rows are split into independent subtrees, and each is searched with
//! bitmasks on vectors. docs/backtracking.md explains it.

mod count;
mod probe;
mod search;
mod tightest;
mod tree;
mod turns;

pub(crate) use count::{Backtrack, partial_boards};
pub(crate) use probe::{Sample, Survey, expected_seconds, expected_solutions};
pub(crate) use search::{Lister, TAIL_ROWS, Tail};
pub(crate) use tightest::{Constraint, Placement, Search, Tightest};
pub(crate) use tree::{Node, Prefix, Walk};
pub(crate) use turns::Turns;

use crate::error::{Error, Result};

pub(crate) fn validate_split(rows: Option<usize>) -> Result<()> {
    if rows == Some(0) { Err(Error::Invalid("a split must fix at least 1 row".into())) } else { Ok(()) }
}
