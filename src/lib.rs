//! Count, list, solve and check N-Queens boards.

mod board;
mod error;
mod memory;
mod run;

pub use board::{Format, MAX_SIZE, Puzzle, Solution, Square};
pub use error::{Error, Result};
pub use run::{Cancel, MAX_THREADS, default_threads};
