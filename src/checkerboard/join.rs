//! A join: one colour's counts for a whole rectangle of cells at once.
//!
//! A colour has two quarters, and a placement on either is a mask of the diagonals that it takes. A join
//! computes, for every group w of the walked quarter and every group l of the lane quarter:
//!
//! ```text
//! count[w][l] = the number of pairs (x in w, y in l) with x & y == 0
//! ```
//!
//! The obvious way tests each pair, and a vector holds only 8 masks. Transposed into a plane for each
//! diagonal, it holds 512 placements. The planes of a walked placement's 14 diagonals, say, would still have
//! to be combined. But walked placements share their halves, so each half's planes are combined once:
//!
//! ```text
//! for each branch:                                  a way to place the most central queens, the pins
//!     sheet = the lane placements that the pins leave safe
//!     for each block of the sheet:                  a vector's worth, in planes
//!         for each placement of half of the other rows:
//!             entry = the block's placements that it leaves safe
//!         for each leaf (i, j), of group w:         a whole placement, as its two halves
//!             credit(w, entry[i] & entry[j])        a set bit is a safe pair
//! ```
//!
//! `planner` finds the branches and their leaves, and `list` the lane placements. The rest is done by `cpu`
//! or `gpu`. docs/checkerboard.md follows a small join bit by bit.

use super::fold::Fold;
use super::quarter::Set;
use super::side::{Key, Side};

/// The numbers of groups on the two sides of a join.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Shape {
    pub(super) walked: usize,
    pub(super) lanes: usize,
}

impl Shape {
    pub(super) fn cells(self) -> usize {
        self.walked * self.lanes
    }
}

#[derive(Clone)]
pub(super) struct Join {
    /// The quarter with the even rows. Its placements are taken one by one.
    pub(super) walked: Side,
    /// The quarter with the odd rows. Its placements lie across the vector lanes.
    pub(super) lanes: Side,
    /// If its cells stand in for others, how the light counts get from one to the other.
    pub(super) fold: Option<Fold>,
}

impl Join {
    /// The groups that a unit with this key needs.
    pub(super) fn shape(&self, key: Key) -> Shape {
        Shape { walked: self.walked.groups_up_to(key), lanes: self.lanes.groups_up_to(key) }
    }

    /// Its queens, and then the squares that they choose from. The colour with less is the light one.
    pub(super) fn load(&self) -> (usize, u32) {
        let rows = self.walked.quarter.open.iter().chain(&self.lanes.quarter.open);
        (self.walked.queens + self.lanes.queens, rows.copied().map(Set::count_ones).sum())
    }
}
