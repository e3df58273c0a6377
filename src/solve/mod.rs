//! Finding one solution.
//!
//! `job` picks a method, and `answer` checks and writes what it finds. The searches share `field`, the
//! squares that a puzzle leaves open, and count work instead of time, so that a seed fixes their result.

mod answer;
mod auto;
mod backtrack;
mod bits;
mod constraint;
mod construct;
mod diagonals;
mod dice;
mod field;
mod genetic;
mod job;
mod meter;
mod method;
mod repair;

pub use job::{Solve, Verdict, solve};
pub use method::SolveMethod;
