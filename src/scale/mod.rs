//! Scaling experiments: timing counts over threads, splits and board sizes.

mod experiment;
mod machine;
mod metrics;
#[cfg(feature = "plot")]
mod plot;
mod study;

pub use experiment::{Measurement, Scale};
pub use machine::Machine;
pub use study::{Caveat, Growth, Series, Study, Subtrees, Timing};
