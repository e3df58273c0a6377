//! One permutation, with its fitness kept up to date as it changes.

use crate::board::Square;
use crate::deduce::Opening;
use crate::error::Result;
use crate::solve::dice::{Dice, round_from};
use crate::solve::field::Field;
use crate::solve::meter::Meter;

/// Rows and columns are numbered by their places among the free ones, so fixed queens never move.
#[derive(Clone)]
pub(super) struct Individual {
    column_of: Vec<u32>,
    row_of: Vec<u32>,
    /// The queens on each diagonal.
    crowds: Vec<u32>,
    /// The queens beyond the first on each diagonal, plus those on squares that the puzzle forbids.
    clashes: usize,
}

impl Individual {
    pub(super) fn bytes(n: usize) -> u64 {
        24 * n as u64
    }

    pub(super) fn random(field: &Field, dice: &mut Dice, meter: &mut Meter) -> Result<Self> {
        let column_of = (0..field.free as u32).collect();
        let mut this =
            Self { column_of, row_of: vec![0; field.free], crowds: vec![0; 4 * field.n], clashes: 0 };
        for row in 0..field.free {
            meter.spend(1)?;
            this.column_of.swap(row, row + dice.below(field.free - row));
            this.enter(row, field);
        }
        Ok(this)
    }

    pub(super) fn clashes(&self) -> usize {
        self.clashes
    }

    pub(super) fn queens(&self, field: &Field) -> impl Iterator<Item = Square> {
        (0..field.free).map(|row| self.queen(row, field))
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.column_of.copy_from_slice(&other.column_of);
        self.row_of.copy_from_slice(&other.row_of);
        self.crowds.copy_from_slice(&other.crowds);
        self.clashes = other.clashes;
    }

    /// Partially mapped crossover: a random stretch of rows gets `other`'s columns, each by a swap.
    pub(super) fn cross_with(&mut self, other: &Self, field: &Field, dice: &mut Dice) {
        let start = dice.below(field.free);
        for row in start..field.free.min(start + 1 + dice.below(field.free / 2)) {
            if self.column_of[row] != other.column_of[row] {
                self.swap(row, self.row_of[other.column_of[row] as usize] as usize, field);
            }
        }
    }

    /// Swaps the columns of a clashing queen and a random one, for better or for worse.
    pub(super) fn mutate(&mut self, field: &Field, dice: &mut Dice) {
        if self.clashes == 0 {
            return;
        }
        let is_clashing = |&row: &usize| {
            let queen = self.queen(row, field);
            queen.diagonals(field.n).iter().any(|&diagonal| self.crowds[diagonal] > 1) || !field.allows(queen)
        };
        let (start, other) = (dice.below(field.free), dice.below(field.free));
        if let Some(row) = round_from(start, field.free).find(is_clashing).filter(|&row| row != other) {
            self.swap(row, other, field);
        }
    }

    fn queen(&self, row: usize, field: &Field) -> Square {
        field.crossing(row, self.column_of[row] as usize)
    }

    fn swap(&mut self, row: usize, other: usize, field: &Field) {
        self.leave(row, field);
        self.leave(other, field);
        self.column_of.swap(row, other);
        self.enter(row, field);
        self.enter(other, field);
    }

    fn enter(&mut self, row: usize, field: &Field) {
        let queen = self.queen(row, field);
        self.row_of[self.column_of[row] as usize] = row as u32;
        self.clashes += usize::from(!field.allows(queen));
        for diagonal in queen.diagonals(field.n) {
            self.clashes += usize::from(self.crowds[diagonal] > 0);
            self.crowds[diagonal] += 1;
        }
    }

    fn leave(&mut self, row: usize, field: &Field) {
        let queen = self.queen(row, field);
        self.clashes -= usize::from(!field.allows(queen));
        for diagonal in queen.diagonals(field.n) {
            self.crowds[diagonal] -= 1;
            self.clashes -= usize::from(self.crowds[diagonal] > 0);
        }
    }
}
