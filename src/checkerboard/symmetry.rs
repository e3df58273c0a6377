//! The families of the checkerboard method, which visits one of every eight cells and weighs it for the rest.
//!
//! Mirrors permute the sets of rows, so one unit of every four stands for the others. Its set of even rows is
//! also a key that all four share. Transposing swaps rows and columns, so cells whose columns
//! have a smaller key count twice, ties once, and the rest not at all.
//!
//! Checkpoints rely on the order of the families, on their sets of rows and their bands, and on the keys.

use super::family::{Family, Units};
use super::join::Join;
use super::quarter::Parity::{Even, Odd};
use super::quarter::{Parity, Quarter, Set, centre_first, sets_of};
use super::role::ByRole;
use super::side::{Group, Key, Side, against};
use super::spread::Spread;
use crate::board::OpenSquares;

/// The families of a board from n = 2 that can hold a solution.
pub(super) fn families(board: &OpenSquares) -> Vec<Family> {
    let symmetry = Symmetry { n: board.n, holds: board.is_symmetric };
    // No solution is all of one colour, since its diagonals would be too few: see `spread`.
    let black_queens = (1..Even.count(board.n)).map(|even_rows| 2 * even_rows - board.n % 2);
    black_queens.filter_map(|queens| Black { board, symmetry, queens }.family()).collect()
}

/// The sizes of the bands for this many sets of even rows: as few as can be, and all about equal.
fn band_heights(n: usize, sets: usize) -> Vec<usize> {
    let most = (64 >> n.saturating_sub(25)).max(1);
    let height = sets.div_ceil(sets.div_ceil(most));
    (0..sets).step_by(height).map(|start| height.min(sets - start)).collect()
}

/// The black queens of a family.
struct Black<'a> {
    board: &'a OpenSquares,
    symmetry: Symmetry,
    queens: usize,
}

impl Black<'_> {
    fn family(&self) -> Option<Family> {
        let n = self.board.n;
        let (mut even_rows, odd_rows) = (self.rows(Even), self.rows(Odd));
        let colour = |is_white: bool| {
            let side = |rows: Parity| self.side(rows, if is_white { rows.other() } else { rows });
            Join { walked: side(Even), lanes: side(Odd), fold: None }
        };
        let (black, white) = (colour(false), colour(true));
        if black.walked.groups.is_empty() || black.lanes.groups.is_empty() {
            return None;
        }
        let (light, heavy) = if black.load() <= white.load() { (black, white) } else { (white, black) };

        let spread = Spread::of(&heavy, &even_rows, &odd_rows);
        even_rows.retain(|&even| {
            self.symmetry.visits(even) && odd_rows.iter().any(|&odd| spread.allows(even, odd))
        });
        let order = centre_first(n, Even);
        even_rows.sort_by_cached_key(|&set| order(set));
        (!even_rows.is_empty()).then(|| Family {
            cells: light.clone(),
            joins: ByRole { light: vec![light], heavy: vec![heavy] },
            band_heights: band_heights(n, even_rows.len()),
            even_rows,
            odd_rows,
            units: Units::Checkerboard(self.symmetry),
            spread,
        })
    }

    fn rows(&self, parity: Parity) -> Vec<Set> {
        let usable = |columns| Quarter::new(self.board, parity, columns).usable_rows();
        self.sets(parity, usable(parity), usable(parity.other())).into_iter().map(|(_, set)| set).collect()
    }

    /// The sets of lines that they can take, by key. They can have a line only if it has a `black` square, and
    /// must if it has no `white` one.
    fn sets(&self, parity: Parity, black: Set, white: Set) -> Vec<(Key, Set)> {
        let n = self.board.n;
        let sets = sets_of(parity.count(self.queens), parity.count(n));
        let possible = sets.filter(|set| set & !black == 0 && set | white == parity.all(n));
        let mut keyed: Vec<_> =
            possible.filter_map(|set| Some((self.symmetry.key(parity, set)?, set))).collect();
        keyed.sort_unstable();
        keyed
    }

    fn side(&self, rows: Parity, columns: Parity) -> Side {
        let (n, is_white) = (self.board.n, rows != columns);
        let usable = |rows| Quarter::new(self.board, rows, columns).usable_columns();
        let sets = self.sets(columns, usable(columns), usable(columns.other()));
        let groups = (0..).zip(sets).map(|(orbit, (key, black))| Group {
            columns: if is_white { black ^ columns.all(n) } else { black },
            key,
            orbit,
            mirrors: self.symmetry.mirrors(columns, black),
        });
        let black_queens = rows.count(self.queens);
        Side {
            quarter: Quarter::new(self.board, rows, columns),
            queens: if is_white { rows.count(n) - black_queens } else { black_queens },
            takes_other_rows: is_white,
            groups: groups.collect(),
        }
    }
}

/// On a puzzle no symmetry holds. Every key is then 0, and so everything ties and weighs 1.
#[derive(Clone, Copy)]
pub(super) struct Symmetry {
    n: usize,
    holds: bool,
}

impl Symmetry {
    /// The key of a set of rows or columns, or nothing if it is never visited.
    fn key(self, parity: Parity, set: Set) -> Option<Key> {
        let smaller_side = |set: Set| set.min(set ^ parity.all(self.n));
        match (self.holds, self.n % 2, parity) {
            (true, 0, Even) => Some(smaller_side(set)),
            (true, 0, Odd) => Some(smaller_side(parity.reverse(self.n, set))),
            (true, _, Even) => (set <= parity.reverse(self.n, set)).then_some(set),
            _ => Some(0),
        }
    }

    /// Whether any unit has these even rows.
    fn visits(self, even_rows: Set) -> bool {
        self.key(Even, even_rows) == Some(self.unit_key(even_rows))
    }

    pub(super) fn unit_key(self, even_rows: Set) -> Key {
        if self.holds { even_rows } else { 0 }
    }

    /// The weight of a unit whose even rows are visited.
    #[inline]
    pub(super) fn unit_weight(self, even_rows: Set, odd_rows: Set) -> u16 {
        match (self.holds, self.n % 2) {
            (true, 0) => self.key(Odd, odd_rows).map_or(0, |key| 2 * against(key, even_rows)),
            _ => self.mirrors(Even, even_rows),
        }
    }

    /// The number of sets that this one stands for. Only the even sets of an odd board stand for others.
    fn mirrors(self, parity: Parity, set: Set) -> u16 {
        let is_halved = self.holds && self.n % 2 == 1 && parity == Even;
        if is_halved && set != parity.reverse(self.n, set) { 2 } else { 1 }
    }
}
