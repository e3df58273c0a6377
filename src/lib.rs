//! Count, list, solve and check N-Queens boards.

mod backtrack;
mod board;
mod check;
mod checkerboard;
mod count;
mod error;
mod list;
mod memory;
mod named;
mod read;
mod run;
mod simd;
mod solve;

pub use board::{Format, MAX_SEARCH_SIZE, MAX_SIZE, Puzzle, Solution, Square};
#[allow(unreachable_pub, unused_imports)]
pub use check::*;
pub use count::{Count, CountMethod, Counted, Device, Estimate, Merged, Setup, Tally, merge};
pub use error::{Error, Result};
pub use list::{List, Listed, Solutions};
pub use named::Named;
#[allow(unreachable_pub, unused_imports)]
pub use read::*;
pub use run::{Cancel, MAX_THREADS, Notice, Progress, Shard, Span, default_threads};
pub use simd::Simd;
#[allow(unreachable_pub, unused_imports)]
pub use solve::*;

/// The number of solutions on an empty n by n board. [`Count`] has the options.
pub fn count(n: usize) -> Result<u128> {
    let (Tally::Total(total) | Tally::Partial(_, total)) = Count::new(Puzzle::new(n)?).run()?.tally;
    Ok(total)
}

/// The solutions on an empty n by n board, in canonical order. [`List`] has the options.
pub fn solutions(n: usize) -> Result<Solutions> {
    List::new(Puzzle::new(n)?).iter()
}
