//! Adding the cells of one table of light counts into another.
//!
//! A slide or a mirror moves all rows of a table in one way, and all columns in one way. So a fold is
//!
//! ```text
//! for each term of a target row:
//!     target[row][column] += source[term.row][column_maps[term.map][column]]
//! ```
//!
//! Here a table lies as the light colour fills it: a row for each of its walked groups, which are the heavy
//! colour's lane groups.

use smallvec::SmallVec;

/// In a map, a target column that has no source.
pub(super) const NO_SOURCE: u16 = u16::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    pub(super) row: u16,
    pub(super) map: u16,
}

/// A row or a column of the target, and one of the source that is added to it. A side has at most
/// C(16, 8) = 12,870 groups.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) target: u16,
    pub(super) source: u16,
}

/// A cell is only ever added to one whose groups are in the same two orbits as its own.
#[derive(Clone)]
pub(super) struct Fold {
    /// By target row.
    pub(super) terms: Vec<SmallVec<[Term; 4]>>,
    /// Each has a source column for each target column.
    pub(super) column_maps: Vec<Vec<u16>>,
    columns: usize,
}

impl Fold {
    /// Adds nothing yet to a target of this size.
    pub(super) fn new(rows: usize, columns: usize) -> Self {
        Self { terms: vec![SmallVec::new(); rows], column_maps: Vec::new(), columns }
    }

    /// Also adds the cells where these rows and columns cross.
    pub(super) fn link(&mut self, rows: &[Link], columns: &[Link]) {
        if rows.is_empty() || columns.is_empty() {
            return;
        }
        for link in rows {
            let term = Term { row: link.source, map: self.column_maps.len() as u16 };
            self.terms[usize::from(link.target)].push(term);
        }
        let mut map = vec![NO_SOURCE; self.columns];
        columns.iter().for_each(|link| map[usize::from(link.target)] = link.source);
        self.column_maps.push(map);
    }

    /// The rows and columns of the source's cells that are added to this cell of the target.
    pub(super) fn sources(&self, row: usize, column: usize) -> impl Iterator<Item = [usize; 2]> {
        self.terms[row].iter().filter_map(move |term| {
            let source = self.column_maps[usize::from(term.map)][column];
            (source != NO_SOURCE).then_some([term.row.into(), source.into()])
        })
    }
}
