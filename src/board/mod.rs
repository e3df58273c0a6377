//! What a puzzle and a solution are, and how they are written and read.

mod attacks;
mod base;
mod flaw;
mod format;
mod npy;
mod open;
mod puzzle;
mod solution;
mod square;
pub(crate) mod svg;
mod symmetry;

pub(crate) use attacks::Attacks;
pub use base::Base;
pub use flaw::Flaw;
pub(crate) use format::Encoding;
pub use format::Format;
pub use open::MAX_SEARCH_SIZE;
pub(crate) use open::{IMAGES, OpenSquares, bits};
pub use puzzle::{MAX_SIZE, Puzzle};
pub use solution::Solution;
pub use square::Square;
pub(crate) use symmetry::{close_corners, is_first_of_class, require_symmetry};
