//! What an experiment ran on.

use crate::run::{default_threads, processor_name};
use crate::simd::Simd;

/// The machine that an experiment ran on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Machine {
    /// The processor's name.
    pub processor: String,
    /// The cores that this process may use, not counting those that share their hardware.
    pub physical_cores: usize,
    /// The cores that this process may use.
    pub logical_cores: usize,
    /// The vector instructions used.
    pub simd: Simd,
}

impl Machine {
    pub(super) fn describe(simd: Simd) -> Self {
        let logical_cores = default_threads();
        let physical_cores = num_cpus::get_physical().min(logical_cores);
        Self { processor: processor_name(), physical_cores, logical_cores, simd }
    }
}
