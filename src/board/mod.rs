//! What a puzzle and a solution are, and how they are written and read.

mod attacks;
mod format;
mod puzzle;
mod solution;
mod square;
pub(crate) mod svg;

pub(crate) use attacks::Attacks;
pub use format::Format;
pub use puzzle::{MAX_SIZE, Puzzle};
pub use solution::Solution;
pub use square::Square;
