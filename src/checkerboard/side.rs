//! One side of a join: a quarter, its number of queens, and the sets of columns that they may take.

use std::ops::Range;

use super::quarter::{Quarter, Set};

/// Ranks sets of lines, so that of the cells that are images of one another only one is visited.
pub(super) type Key = u32;

/// What stands for `key` and its images, against a unit whose key is `limit`: 2 below it, 1 on a tie, where
/// the image is visited too, and 0 above it.
pub(super) fn against(key: Key, limit: Key) -> u16 {
    u16::from(key <= limit) + u16::from(key < limit)
}

/// A cell's weight, from those of its two groups. Transposing doubles a cell once, not once for each group,
/// and not at all if either ties. So the product is halved, and 1 * 1 rounds up.
pub(super) fn cell_weight(walked: u16, lanes: u16) -> u16 {
    (walked * lanes).div_ceil(2)
}

/// The placements of a quarter's queens on one set of columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Group {
    pub(super) columns: Set,
    /// A unit needs the groups whose keys are at most its own.
    pub(super) key: Key,
    /// Groups whose cells may be added to one another share an orbit, whichever side they are on.
    pub(super) orbit: Key,
    /// 2 if it also stands for its mirror image, which is left out. Otherwise 1.
    pub(super) mirrors: u16,
}

#[derive(Clone)]
pub(super) struct Side {
    pub(super) quarter: Quarter,
    pub(super) queens: usize,
    /// Whether its queens take the rows that a unit's sets leave out.
    pub(super) takes_other_rows: bool,
    /// Neither keys nor orbits ever decrease.
    pub(super) groups: Vec<Group>,
}

impl Side {
    /// This side's rows, given a unit's set of the same parity.
    pub(super) fn rows(&self, unit_rows: Set) -> Set {
        let all = self.quarter.rows.all(self.quarter.n);
        let rows = if self.takes_other_rows { unit_rows ^ all } else { unit_rows };
        debug_assert_eq!(rows.count_ones() as usize, self.queens);
        rows
    }

    pub(super) fn columns(&self) -> impl ExactSizeIterator<Item = Set> + Clone {
        self.groups.iter().map(|group| group.columns)
    }

    /// The number of groups that a unit with this key needs. They are the first ones.
    pub(super) fn groups_up_to(&self, key: Key) -> usize {
        self.groups.partition_point(|group| group.key <= key)
    }

    /// The weights of those groups.
    pub(super) fn weights(&self, key: Key) -> impl Iterator<Item = u16> {
        self.groups[..self.groups_up_to(key)].iter().map(move |group| against(group.key, key) * group.mirrors)
    }

    /// The numbers of the groups in these orbits.
    pub(super) fn groups_in(&self, orbits: &Range<Key>) -> Range<usize> {
        let below = |orbit| self.groups.partition_point(|group| group.orbit < orbit);
        below(orbits.start)..below(orbits.end)
    }

    /// The same side, with only the groups whose columns are wanted.
    pub(super) fn keeping(&self, is_wanted: impl Fn(Set) -> bool) -> Self {
        let groups = self.groups.iter().copied().filter(|group| is_wanted(group.columns)).collect();
        Self { groups, ..*self }
    }
}
