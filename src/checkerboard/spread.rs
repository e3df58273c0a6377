//! Ruling out crowded units by second moments.
//!
//! Take each number less the mean of its kind. The squares of a colour's diagonal numbers, r - c and
//! r + c, then add up to twice those of its rows and columns. Its q queens need q diagonals each way, two
//! apart at least, whose squares add up to (q^3 - q) / 3 or more. So the rows and columns must too.
//!
//! All n rows and columns come to (n^3 - n) / 6, so from n = 2 no solution is all of one colour.

use super::join::Join;
use super::quarter::{Parity, Set};
use super::side::Side;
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
    /// The moments of the colour's rows, by a unit's set.
    even_rows: Vec<Moments>,
    odd_rows: Vec<Moments>,
}

impl Spread {
    /// For the units made of these sets, where `colour` has all of their columns.
    pub(super) fn of(colour: &Join, even_rows: &[Set], odd_rows: &[Set]) -> Self {
        let Join { walked, lanes, .. } = colour;
        let (n, queens) = (walked.quarter.n, (walked.queens + lanes.queens) as i32);
        let widest = |side: &Side| {
            side.columns()
                .map(|columns| Moments::of(n, side.quarter.columns, columns).second)
                .fold(0, i32::max)
        };
        let by_set = |side: &Side, sets: &[Set]| {
            let parity = side.quarter.rows;
            let mut moments = vec![Moments::default(); 1 << parity.count(n)];
            sets.iter().for_each(|&set| moments[set as usize] = Moments::of(n, parity, side.rows(set)));
            moments
        };
        Self {
            queens,
            needed: 4 * (queens.pow(3) - queens) - 3 * (widest(walked) + widest(lanes)),
            even_rows: by_set(walked, even_rows),
            odd_rows: by_set(lanes, odd_rows),
        }
    }

    /// Whether the colour's queens might fit on the rows of this unit.
    #[inline]
    pub(super) fn allows(&self, even_rows: Set, odd_rows: Set) -> bool {
        let (even, odd) = (self.even_rows[even_rows as usize], self.odd_rows[odd_rows as usize]);
        let (first, second) = (even.first + odd.first, even.second + odd.second);
        3 * (self.queens * second - first * first) >= self.queens * self.needed
    }
}
