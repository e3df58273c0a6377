//! Count, list, solve and check N-Queens boards.

mod board;
mod check;
mod error;
mod memory;
mod named;
mod read;
mod run;
mod solve;

pub use board::{Format, MAX_SIZE, Puzzle, Solution, Square};
#[allow(unreachable_pub, unused_imports)]
pub use check::*;
pub use error::{Error, Result};
pub use named::Named;
#[allow(unreachable_pub, unused_imports)]
pub use read::*;
pub use run::{Cancel, MAX_THREADS, Progress, default_threads};
#[allow(unreachable_pub, unused_imports)]
pub use solve::*;
