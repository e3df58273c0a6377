//! How many placements to expect, without listing them.
//!
//! The guesses follow from n, the numbers of queens and the open squares, so they carry over to boards too
//! large to tune on. A test below holds them against real lists.

use super::pins::forced_rows;
use super::quarter::Set;
use super::side::Side;

/// Two queens of a quarter share a diagonal with a chance of about this over n. For two squares picked at
/// random the figure is 8/3.
const CLASH: f64 = 2.7;
/// Each further queen adds this much, since the safe squares that are left lie near one another. Fitted.
const CLASH_PER_QUEEN: f64 = 0.08;
/// A pin attacks a lane queen with a chance of about this over n. Real sheets give 2.0, but with that the model
/// takes pins that do not pay, since it leaves out what they cost in cache misses.
const ATTACK: f64 = 2.4;
/// On a crowded colour the two quarters compete for the long diagonals. The chance above is divided by
/// 1 less this times the colour's share of the queens. Fitted.
const CROWDING: f64 = 0.8;

/// The choices that one side's queens have.
pub(super) struct Odds {
    n: f64,
    /// The queens that have a choice of squares, and the columns that they choose from.
    pub(super) queens: usize,
    pub(super) columns: f64,
    /// The share of those squares that is open.
    open: f64,
}

impl Odds {
    pub(super) fn of(side: &Side, unit_rows: Set) -> Self {
        let choices = || side.quarter.open.iter().filter(|open| open.count_ones() > 1);
        let columns = f64::from(choices().fold(0, |all, open| all | open).count_ones()).max(1.0);
        let squares: f64 = choices().map(|open| f64::from(open.count_ones())).sum();
        Self {
            n: side.quarter.n as f64,
            queens: side.queens - forced_rows(side, unit_rows),
            columns,
            open: squares / columns / choices().count().max(1) as f64,
        }
    }

    /// The placements of `queens` among so many `columns`, with `pins` already there.
    pub(super) fn placements(&self, queens: usize, columns: f64, pins: usize) -> f64 {
        let apart = (-(CLASH + CLASH_PER_QUEEN * self.queens as f64) / self.n).exp();
        let choices =
            |earlier: usize| (columns - earlier as f64).max(0.0) * self.open * apart.powi(earlier as i32);
        (pins..pins + queens).map(choices).product()
    }

    pub(super) fn group_size(&self) -> f64 {
        self.placements(self.queens, self.queens as f64, 0)
    }

    /// The share of this side's placements that one pin of the `walked` side leaves safe.
    pub(super) fn survival(&self, walked: &Self) -> f64 {
        let share = (walked.queens + self.queens) as f64 / self.n;
        (-ATTACK * self.queens as f64 / self.n / (1.0 - CROWDING * share)).exp()
    }
}
