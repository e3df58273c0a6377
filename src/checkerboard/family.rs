//! The units that share the queens between the colours in one way.

use std::ops::Range;

use super::join::Join;
use super::motion::Motions;
use super::quarter::Set;
use super::role::ByRole;
use super::side::Key;
use super::slide::Rows;
use super::spread::Spread;
use super::symmetry::Symmetry;

/// Which pairs of even and odd rows are units, and what each stands for.
pub(super) enum Units {
    /// The sets are the black queens' rows, and a unit is its own only member.
    Checkerboard(Symmetry),
    /// The sets are the heavy colour's rows.
    Slide(Rows),
}

/// All that the engine knows of a method. A unit's value is
///
/// ```text
/// cells = 0
/// for each member, and each light join:   cells += fold(the join's counts on the member's rows)
/// for each heavy join:                    value += sum of (its counts * fold(cells) * the cells' weights)
/// ```
///
/// times the unit's weight. The checkerboard method has one member, one join a colour, and no folds.
pub(super) struct Family {
    /// The light colour's groups for all of a unit's cells.
    pub(super) cells: Join,
    pub(super) joins: ByRole<Vec<Join>>,
    /// Neighbours agree in the middle of the board, and so share pins.
    pub(super) even_rows: Vec<Set>,
    /// By key.
    pub(super) odd_rows: Vec<Set>,
    /// The even rows come in bands of these sizes, which pieces do not cut.
    pub(super) band_heights: Vec<usize>,
    pub(super) units: Units,
    pub(super) spread: Spread,
}

impl Family {
    pub(super) fn n(&self) -> usize {
        self.cells.walked.quarter.n
    }

    /// Where each band is in `even_rows`.
    pub(super) fn bands(&self) -> impl Iterator<Item = Range<usize>> {
        self.band_heights.iter().scan(0, |end, height| {
            *end += height;
            Some(*end - height..*end)
        })
    }

    /// The key of the units with these even rows.
    pub(super) fn key(&self, even_rows: Set) -> Key {
        match &self.units {
            Units::Checkerboard(symmetry) => symmetry.unit_key(even_rows),
            Units::Slide(rows) => rows.key(even_rows),
        }
    }

    /// Of these even rows, those that need the most groups and the most odd rows.
    pub(super) fn widest(&self, even_rows: &[Set]) -> Set {
        even_rows.iter().copied().max_by_key(|&set| self.key(set)).expect("there are some even rows")
    }

    /// The number of sets of odd rows that symmetry leaves for these even rows. They are the first ones.
    pub(super) fn width(&self, even_rows: Set) -> usize {
        self.odd_rows.partition_point(|&odd| self.weight(even_rows, odd) > 0)
    }

    /// The weight of each of a unit's members.
    #[inline]
    pub(super) fn weight(&self, even_rows: Set, odd_rows: Set) -> u16 {
        match &self.units {
            Units::Checkerboard(symmetry) => symmetry.unit_weight(even_rows, odd_rows),
            Units::Slide(rows) => rows.weight(even_rows, odd_rows),
        }
    }

    /// Every motion that gives a member of some unit with these even rows.
    pub(super) fn images(&self, even_rows: Set) -> Motions {
        match &self.units {
            Units::Checkerboard(_) => Motions::STAY,
            Units::Slide(rows) => rows.images(even_rows),
        }
    }

    /// The motions that give a unit's members. There are none if symmetry leaves it out.
    #[inline]
    pub(super) fn members(&self, even_rows: Set, odd_rows: Set) -> Motions {
        match &self.units {
            _ if self.weight(even_rows, odd_rows) == 0 => Motions::NONE,
            Units::Checkerboard(_) => Motions::STAY,
            Units::Slide(rows) => rows.members(even_rows, odd_rows),
        }
    }

    /// Whether a unit has members, and is not too crowded to hold a solution.
    #[inline]
    pub(super) fn is_needed(&self, even_rows: Set, odd_rows: Set) -> bool {
        self.members(even_rows, odd_rows) != Motions::NONE && self.spread.allows(even_rows, odd_rows)
    }
}
