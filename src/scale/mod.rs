//! Scaling experiments: timing counts over threads, splits, schedules and board sizes.
//!
//! - Running one: an `experiment`'s options become a `plan`, whose counts the `runner` times.
//! - What comes of it: each count is a `measurement`, those of one split and schedule are a `series`, and all
//!   of them a `study`. `subtrees` predicts larger machines, and `metrics` has the formulas.
//! - Showing it: `plot` and `trace`.

mod experiment;
mod first_rows;
mod machine;
mod measurement;
mod metrics;
mod plan;
#[cfg(feature = "plot")]
mod plot;
mod runner;
mod series;
mod study;
mod subtrees;
#[cfg(test)]
mod tests;
mod trace;

pub use experiment::Scale;
pub use machine::Machine;
pub use measurement::Measurement;
pub use series::{Caveat, Series, Timing};
pub use study::{Growth, Study};
pub use subtrees::Subtrees;
