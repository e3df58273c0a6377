//! What the steps of a join cost on a device. `model` counts the steps.

use super::join::Shape;
use super::role::ByRole;
use crate::simd::MAX_WORDS;

/// How a sheet keeps track of its placements' groups.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Packing {
    /// Each group is padded to whole chunks, and safe pairs are counted by chunk.
    #[default]
    Dense,
    /// Each placement carries its group, and safe pairs are visited one by one. For the heavy colour only.
    Sparse,
}

/// The prices of one kind of join, in cycles.
#[derive(Clone, Copy, Debug)]
pub(super) struct JoinPrices {
    pub(super) packing: Packing,
    /// The placements in a chunk.
    pub(super) chunk: f64,
    /// The leaves that pad a bundle, on average.
    pub(super) padding: f64,
    /// For each block: testing a leaf, filling an entry, crediting a bundle, and starting a branch.
    pub(super) leaf: f64,
    pub(super) entry: f64,
    pub(super) credit: f64,
    pub(super) branch: f64,
    /// For each sheet: taking up a group, filtering a placement, and transposing one that is kept.
    pub(super) group: f64,
    pub(super) filtering: f64,
    pub(super) transposing: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Prices {
    pub(super) dense: ByRole<JoinPrices>,
    /// If the device has a sparse join.
    pub(super) sparse: Option<JoinPrices>,
    /// The queens beyond half of all from which the heavy colour may take it.
    pub(super) sparse_from: f64,
    /// What a cycle of these prices takes.
    pub(super) cycle_seconds: f64,
    /// The placements in a block.
    pub(super) block: f64,
    /// Whether sheets that differ in their last pin share the filtering by the others.
    pub(super) shares_filtering: bool,
    /// If sheets are on the host: the most bytes of one colour's that a worker keeps for the next unit.
    pub(super) kept_sheets: Option<f64>,
    /// The cells of a table that stay in the cache.
    pub(super) stripe_cells: usize,
}

impl Prices {
    /// How many lane groups to take at a time: whole vectors, in stripes that are about equal.
    pub(super) fn stripe_width(&self, shape: Shape, packing: Packing) -> usize {
        /// A narrower stripe's last block would be too large a part of it.
        const NARROWEST: usize = 4 * MAX_WORDS;

        let widest = match packing {
            Packing::Dense => (self.stripe_cells / shape.walked.max(1)).max(NARROWEST.min(self.stripe_cells)),
            // Its sheets are short already, and it seldom touches the table.
            Packing::Sparse => usize::MAX,
        };
        let lanes = shape.lanes.max(1);
        lanes.div_ceil(lanes.div_ceil(widest)).next_multiple_of(MAX_WORDS)
    }
}
