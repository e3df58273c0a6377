//! The families of the slide method, for empty boards. docs/slides.md explains it.
//!
//! A colour's count does not depend on where the board's edges are: it stays the same when the colour's rows
//! or its columns slide, or are mirrored. So of all the cells that have one heavy shape, only a stand-in is
//! joined, and its count is multiplied by the sum of all their light counts.
//!
//! Checkpoints rely on the order of the families, on their sets of rows and their bands, and on the keys.

mod columns;
mod key;
mod rectangle;
mod rows;
#[cfg(test)]
mod tests;

pub(super) use rows::Rows;

use super::family::{Family, Units};
use super::join::Join;
use super::quarter::Parity::{Even, Odd};
use super::quarter::{Parity, Quarter, Set, centre_first, sets_of};
use super::role::{ByRole, Role};
use super::side::{Group, Key, Side};
use super::spread::Spread;
use crate::board::OpenSquares;
use key::Pattern;
use rectangle::Rectangle;

/// The sets of even rows in a band differ only in this many of the outermost.
const OUTER_ROWS: usize = 10;

/// The families of an empty board from n = 2.
pub(super) fn families(board: &OpenSquares) -> Vec<Family> {
    debug_assert!(board.is_symmetric);
    let n = board.n;
    let family = |black_even_rows: usize| {
        let black = 2 * black_even_rows - n % 2;
        let is_white = 2 * black < n;
        let heavy = HeavyColour { board, is_white, queens: if is_white { n - black } else { black } };
        // A mirror swaps the colours of an even board, so there black stands for both.
        (!is_white || n % 2 == 1).then(|| heavy.family())
    };
    // No solution is all of one colour, since its diagonals would be too few: see `spread`.
    (1..Even.count(n)).filter_map(family).collect()
}

struct HeavyColour<'a> {
    board: &'a OpenSquares,
    is_white: bool,
    queens: usize,
}

impl HeavyColour<'_> {
    fn family(&self) -> Family {
        let n = self.board.n;
        let (even, odd) = (self.sets(Even), self.sets(Odd));
        let rows = Rows::new(n, &even, &odd, 2 * self.queens == n);
        let whole = self.whole_joins();
        let joins = self.joins(&whole);

        // The units of a band need the same odd rows, and most of them the same pins.
        let (order, rectangles) = (centre_first(n, Even), Rectangle::both(n, Even));
        let touching = |set| rectangles.iter().rfind(|own| own.has_lead(set)).map(|own| own.touching);
        let mut even_rows: Vec<_> = even.iter().map(|&(_, set)| set).collect();
        even_rows.retain(|&set| rows.images(set).len() > 0);
        even_rows.sort_by_cached_key(|&set| (touching(set), order(set)));
        let band = |set| (touching(set), order(set) >> OUTER_ROWS);
        let band_heights = even_rows.chunk_by(|&a, &b| band(a) == band(b)).map(<[Set]>::len).collect();

        let odd_rows: Vec<_> = odd.iter().map(|&(_, set)| set).collect();
        let spread = Spread::of(&whole.heavy, &even_rows, &odd_rows);
        Family {
            cells: whole.light,
            joins,
            even_rows,
            odd_rows,
            band_heights,
            units: Units::Slide(rows),
            spread,
        }
    }

    /// Each colour's join on all cells.
    fn whole_joins(&self) -> ByRole<Join> {
        ByRole::from_fn(|role| Join {
            walked: self.side(role, Even),
            lanes: self.side(role, Odd),
            fold: None,
        })
    }

    /// The joins that are really done, in place of those.
    fn joins(&self, whole: &ByRole<Join>) -> ByRole<Vec<Join>> {
        ByRole::from_fn(|role| match role {
            Role::Light if !self.has_rings() => vec![whole.light.clone()],
            _ => columns::stand_ins(&whole[role], role),
        })
    }

    /// Whether the light colour has nearly as many queens, and so costs enough for its columns to slide too. That
    /// takes keys that neither colour's slides change, and those are coarser.
    fn has_rings(&self) -> bool {
        self.board.n.is_multiple_of(2) && 2 * self.queens <= self.board.n + 2
    }

    /// Its queens on rows of this parity, or on columns. Where they are an odd number, the even lines have more.
    fn queens_on(&self, parity: Parity) -> usize {
        parity.count(self.queens)
    }

    /// The sets of lines that it can take, by key. The slides of a pattern are neighbours.
    fn sets(&self, parity: Parity) -> Vec<(Key, Set)> {
        let width = parity.count(self.board.n);
        let key = |set| if self.has_rings() { key::by_ring(set, width) } else { key::by_moment(set) };
        let mut sets: Vec<_> = sets_of(self.queens_on(parity), width).map(|set| (key(set), set)).collect();
        sets.sort_by_cached_key(|&(key, set)| (key, key::by_moment(set), set));
        sets
    }

    /// The quarter of either colour that has these rows, with all of its groups.
    fn side(&self, role: Role, rows: Parity) -> Side {
        let (n, is_light) = (self.board.n, role == Role::Light);
        let columns = if self.is_white == is_light { rows } else { rows.other() };
        let is_lead = (rows == Even) == is_light;
        let group = |(key, heavy_columns): (Key, Set)| {
            let own = if is_light { heavy_columns ^ columns.all(n) } else { heavy_columns };
            let group = Group { columns: own, key, orbit: key, mirrors: 1 };
            if n % 2 == 0 {
                return Some(group);
            }
            // Transposing an odd board swaps the even rows with the even columns, so only those have a limit.
            let key = if columns == Even { key } else { 0 };
            let mirrors = if is_lead { rows::mirrors(heavy_columns) } else { 1 };
            (!is_lead || Pattern::of(heavy_columns).leans_left()).then_some(Group { key, mirrors, ..group })
        };
        Side {
            quarter: Quarter::new(self.board, rows, columns),
            queens: if is_light { rows.count(n) - self.queens_on(rows) } else { self.queens_on(rows) },
            takes_other_rows: is_light,
            groups: self.sets(columns).into_iter().filter_map(group).collect(),
        }
    }
}
