//! Count, list, solve and check N-Queens boards, fast.
//!
//! ```
//! assert_eq!(queens::count(8)?, 92);
//! let first = queens::solutions(4)?.next().unwrap();
//! assert_eq!(first.rows(), [".Q..", "...Q", "Q...", "..Q."]);
//! # Ok::<(), queens::Error>(())
//! ```
//!
//! Each job has a builder for its options, progress and cancelling.
//!
//! | Job | One call | Builder |
//! | --- | --- | --- |
//! | Count the solutions | [`count()`] | [`Count`], and [`merge`] for shards |
//! | Watch a long count, and recount parts of it | [`status()`] | [`Audit`] |
//! | List them in canonical order | [`solutions`], or [`par_solutions`] for rayon | [`List`] |
//! | Find one, at any size | [`solve()`] | [`Solve`] |
//! | Check someone's answers | | [`Check`] |
//! | Read boards and puzzles from text | | [`BoardReader`] |
//! | Measure how a count scales | | [`Scale`] |
//!
//! The library prints nothing, writes no file unasked, and works inside a caller's rayon pool.
//! Its features are all on by default: `gpu` for [`Device::Gpu`], `plot` for SVG plots, and `cli` for the command.

// Each layer imports only from those above it. docs/code.md has the map.

// Foundations.
mod error;
mod memory;

// Boards, threads and vectors, which know nothing of one another.
mod board;
mod run;
mod simd;

// The first step on a puzzle.
mod deduce;

// The two engines, and the reader.
mod backtrack;
mod checkerboard;
mod read;

// The jobs.
mod check;
mod count;
mod list;
mod scale;
mod solve;

// The command line is here so that the Python package can install it too. It uses only the public API, and so
// names this crate as any user would.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
extern crate self as queens;

pub use board::{Base, Flaw, Format, MAX_SEARCH_SIZE, MAX_SIZE, Puzzle, Solution, Square};
pub use check::{Check, Fault, MAX_NAMED_FAULTS, Origin, PassedOver, Report, WrongTotal};
#[doc(hidden)]
pub use checkerboard::{Price, measure_prices};
pub use count::{
    Audit, Audited, Count, CountMethod, Counted, Device, Estimate, Gathered, Merged, Recount, Setup, Status,
    Tally, count, merge, merge_into, status,
};
pub use error::{Error, Result};
pub use list::{List, Listed, ParSolutions, Solutions, par_solutions, solutions};
pub use read::{Board, BoardReader, Boards, Symbols, read_square};
pub use run::{Cancel, MAX_THREADS, Notice, Progress, Schedule, Shard, Span, default_threads};
pub use scale::{Caveat, Growth, Machine, Measurement, Scale, Series, Study, Subtrees, Timing};
pub use simd::Simd;
pub use solve::{Solve, SolveMethod, Verdict, solve};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
