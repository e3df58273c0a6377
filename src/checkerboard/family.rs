//! The units that put the same number of queens on black squares.

use super::quarter::Parity::{Even, Odd};
use super::quarter::{Parity, Quarter, Set, sets_of};
use super::side::{Colour, Side};
use super::spread::Spread;
use super::symmetry::Symmetry;
use crate::board::{OpenSquares, bits};

pub(super) struct Family {
    pub(super) symmetry: Symmetry,
    /// The colour with fewer queens, whose table is stored.
    pub(super) light: Colour,
    /// The other, whose counts go straight into the dot product.
    pub(super) heavy: Colour,
    spread: Spread,
    /// The black queens' even rows. Neighbours agree in the middle of the board, and so share pins.
    pub(super) even_rows: Vec<Set>,
    /// The black queens' odd rows, by key.
    pub(super) odd_rows: Vec<Set>,
}

impl Family {
    /// The families of a board from n = 2 that can hold a solution. Their order and contents define the
    /// pieces, so they must not change.
    pub(super) fn all(board: &OpenSquares) -> Vec<Self> {
        let n = board.n;
        let sizes = (n % 2..=Even.count(n)).map(|even| [even, even - n % 2]);
        sizes.filter_map(|sizes| Self::new(board, sizes)).collect()
    }

    /// The family whose black queens have `sizes` even and odd rows, and as many columns of each.
    fn new(board: &OpenSquares, sizes: [usize; 2]) -> Option<Self> {
        let (n, symmetry) = (board.n, Symmetry::of(board));
        let quarter = |rows, columns| Quarter::new(board, rows, columns);
        // Black queens can have a line only if it has a black square, and must if it has no white one.
        let sets = |parity: Parity, black: Set, white: Set| {
            let sets = sets_of(sizes[parity as usize], parity.count(n));
            let possible = sets.filter(|set| set & !black == 0 && set | white == parity.all(n));
            let mut keyed: Vec<_> =
                possible.filter_map(|set| Some((set, symmetry.key(parity, set)?))).collect();
            keyed.sort_by_key(|&(_, key)| key);
            keyed
        };
        let [[even_even, even_odd], [odd_even, odd_odd]] =
            [Even, Odd].map(|rows| [quarter(rows, Even), quarter(rows, Odd)]);
        let columns = [
            sets(Even, even_even.usable_columns(), odd_even.usable_columns()),
            sets(Odd, odd_odd.usable_columns(), even_odd.usable_columns()),
        ];
        let rows = |parity, black: Quarter, white: Quarter| -> Vec<_> {
            sets(parity, black.usable_rows(), white.usable_rows()).into_iter().map(|(set, _)| set).collect()
        };
        let (mut even_rows, odd_rows) = (rows(Even, even_even, even_odd), rows(Odd, odd_odd, odd_even));
        even_rows.retain(|&set| symmetry.visits(set));
        let mut inward: Vec<_> = bits(Even.all(n)).collect();
        inward.sort_by_key(|&row| Even.offset(n, row).abs());
        even_rows
            .sort_by_cached_key(|set| inward.iter().fold(0, |pattern, row| pattern << 1 | set >> row & 1));
        if columns.iter().any(Vec::is_empty) {
            return None;
        }

        let side = |quarter: Quarter| {
            let (is_white, black) = (quarter.rows != quarter.columns, sizes[quarter.rows as usize]);
            let queens = if is_white { quarter.rows.count(n) - black } else { black };
            Side { quarter, queens, is_white, groups: columns[quarter.columns as usize].clone() }
        };
        let black = Colour { walked: side(even_even), lanes: side(odd_odd) };
        let white = Colour { walked: side(even_odd), lanes: side(odd_even) };
        let (light, heavy) = if black.load() <= white.load() { (black, white) } else { (white, black) };
        let spread = Spread::of(&heavy, [&even_rows, &odd_rows]);
        even_rows.retain(|&even| odd_rows.iter().any(|&odd| spread.allows(even, odd)));
        (!even_rows.is_empty()).then_some(Self { symmetry, light, heavy, spread, even_rows, odd_rows })
    }

    pub(super) fn colours(&self) -> [&Colour; 2] {
        [&self.light, &self.heavy]
    }

    /// Zero for a unit that symmetry leaves out, or that is too crowded to hold a solution.
    #[inline]
    pub(super) fn unit_weight(&self, even_rows: Set, odd_rows: Set) -> u16 {
        if self.spread.allows(even_rows, odd_rows) {
            self.symmetry.unit_weight(even_rows, odd_rows)
        } else {
            0
        }
    }

    /// The light colour's numbers of walked and lane groups in units with these even rows. The heavy
    /// colour has them swapped.
    pub(super) fn shape(&self, even_rows: Set) -> [usize; 2] {
        [self.light.walked.groups_for(even_rows), self.light.lanes.groups_for(even_rows)]
    }
}
