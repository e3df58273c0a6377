//! The two sides of a colour's join.

use super::quarter::{Quarter, Set};
use super::symmetry::Symmetry;

/// A quarter, with the number of queens that it gets. Its placements are grouped by their columns.
pub(super) struct Side {
    pub(super) quarter: Quarter,
    pub(super) queens: usize,
    pub(super) is_white: bool,
    /// Each group's columns as the black queens see them, and their key. Keys never decrease.
    pub(super) groups: Vec<(Set, Set)>,
}

impl Side {
    /// This side's rows, given the black queens' rows of the same parity.
    pub(super) fn rows(&self, black: Set) -> Set {
        if self.is_white { black ^ self.quarter.rows.all(self.quarter.n) } else { black }
    }

    /// The columns that each group's placements use.
    pub(super) fn columns(&self) -> impl ExactSizeIterator<Item = Set> {
        let flip = if self.is_white { self.quarter.columns.all(self.quarter.n) } else { 0 };
        self.groups.iter().map(move |&(black, _)| black ^ flip)
    }

    /// The number of groups that have weight in units with these even rows. They are the first ones.
    pub(super) fn groups_for(&self, even_rows: Set) -> usize {
        self.groups.partition_point(|&(_, key)| key <= even_rows)
    }

    /// The weights of those groups.
    pub(super) fn weights(&self, symmetry: Symmetry, even_rows: Set) -> impl Iterator<Item = u16> {
        let groups = self.groups[..self.groups_for(even_rows)].iter();
        groups.map(move |&(black, _)| symmetry.column_weight(even_rows, self.quarter.columns, black))
    }
}

/// The two quarters of one colour.
pub(super) struct Colour {
    /// The one with the even rows. Its placements are taken one by one.
    pub(super) walked: Side,
    /// The one with the odd rows. Its placements lie across the vector lanes.
    pub(super) lanes: Side,
}

impl Colour {
    /// Its queens, and then the squares that they choose from.
    pub(super) fn load(&self) -> (usize, u32) {
        let sides = [&self.walked, &self.lanes];
        (
            self.walked.queens + self.lanes.queens,
            sides.iter().flat_map(|side| side.quarter.open).map(Set::count_ones).sum(),
        )
    }
}
