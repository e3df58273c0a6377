//! Ruling out crowded units by second moments.
//!
//! Take each number less the mean of its kind. The squares of a colour's diagonal numbers, r - c and
//! r + c, then add up to twice those of its rows and columns. Its q queens need q diagonals each way, two
//! apart at least, whose squares add up to (q^3 - q) / 3 or more. So the rows and columns must too.

use super::quarter::{Parity, Set};
use super::side::Colour;
use crate::board::bits;

/// The sums of some lines' doubled offsets from the middle of the board, and of their squares.
#[derive(Clone, Copy, Default)]
struct Moments {
    first: i32,
    second: i32,
}

impl Moments {
    fn of(n: usize, parity: Parity, set: Set) -> Self {
        let offsets = bits(set).map(|index| parity.offset(n, index));
        Self { first: offsets.clone().sum(), second: offsets.map(|offset| offset * offset).sum() }
    }
}

/// How widely a colour's rows must be spread, if its columns are as widely spread as any.
pub(super) struct Spread {
    queens: i32,
    /// Three times what the doubled offsets of the rows must come to.
    needed: i32,
    /// For each parity, the moments of the colour's rows, by the black queens' rows.
    rows: [Vec<Moments>; 2],
}

impl Spread {
    /// For units made of `rows`, the even sets and the odd.
    pub(super) fn of(colour: &Colour, rows: [&[Set]; 2]) -> Self {
        let (n, sides) = (colour.walked.quarter.n, [&colour.walked, &colour.lanes]);
        let queens = sides.iter().map(|side| side.queens as i32).sum::<i32>();
        let widest = sides.map(|side| {
            side.columns()
                .map(|columns| Moments::of(n, side.quarter.columns, columns).second)
                .max()
                .unwrap_or(0)
        });
        let rows = [0, 1].map(|index| {
            let (side, parity) = (sides[index], sides[index].quarter.rows);
            let mut moments = vec![Moments::default(); 1 << parity.count(n)];
            rows[index]
                .iter()
                .for_each(|&black| moments[black as usize] = Moments::of(n, parity, side.rows(black)));
            moments
        });
        Self { queens, needed: 4 * (queens.pow(3) - queens) - 3 * (widest[0] + widest[1]), rows }
    }

    /// Whether the colour's queens might fit on the rows of this unit.
    #[inline]
    pub(super) fn allows(&self, even_rows: Set, odd_rows: Set) -> bool {
        let (even, odd) = (self.rows[0][even_rows as usize], self.rows[1][odd_rows as usize]);
        let (first, second) = (even.first + odd.first, even.second + odd.second);
        3 * (self.queens * second - first * first) >= self.queens * self.needed
    }
}
