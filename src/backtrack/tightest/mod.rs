//! The constraint method: backtracking on the row or column that has the fewest open squares.
//!
//! A placement costs as much as dozens of the row-by-row search's, but tight lines are settled first wherever
//! they lie, and a line that runs out of squares ends the branch at once. `tree` defines the search, `search`
//! runs it, and `count` cuts it into pieces.

mod count;
mod search;
mod tree;

pub(crate) use count::Constraint;
pub(crate) use search::Search;
pub(crate) use tree::{Placement, Tightest};
