//! A board on which each queen stands unattacked, or waits.

use crate::board::Square;
use crate::solve::bits::Bits;
use crate::solve::diagonals::Diagonals;
use crate::solve::dice::round_from;

#[derive(Default)]
pub(super) struct Placement {
    /// A permutation. A waiting row holds a column on which no queen stands.
    columns: Vec<u32>,
    /// Those of the standing queens, fixed ones included.
    diagonals: Diagonals,
    waiting: Vec<u32>,
    is_waiting: Bits,
}

impl Placement {
    pub(super) fn new(columns: Vec<u32>, diagonals: Diagonals, waiting: Vec<u32>) -> Self {
        let mut is_waiting = Bits::new(columns.len());
        waiting.iter().for_each(|&row| is_waiting.insert(row as usize));
        Self { columns, diagonals, waiting, is_waiting }
    }

    pub(super) fn into_columns(self) -> Vec<u32> {
        self.columns
    }

    pub(super) fn waiting(&self) -> &[u32] {
        &self.waiting
    }

    #[inline]
    pub(super) fn column(&self, row: u32) -> u32 {
        self.columns[row as usize]
    }

    #[inline]
    pub(super) fn stands(&self, row: u32) -> bool {
        !self.is_waiting.contains(row as usize)
    }

    #[inline]
    pub(super) fn diagonal_attackers(&self, square: Square) -> u32 {
        self.diagonals.attackers(square)
    }

    /// Makes a row's queen wait, and returns the square that she left, if she stood.
    pub(super) fn evict(&mut self, row: u32) -> Option<Square> {
        let queen = Square::new(row, self.column(row));
        self.stands(row).then(|| {
            self.diagonals.lift(queen);
            self.is_waiting.insert(row as usize);
            self.waiting.push(row);
            queen
        })
    }

    /// Evicts the queens on the diagonals through `square`, and returns the last square vacated.
    ///
    /// They are found by a scan: a table of each diagonal's queen would take four times the board's memory.
    pub(super) fn evict_attackers(&mut self, square: Square) -> Option<Square> {
        const STRETCH: usize = 32;
        let is_diagonal =
            |row: usize, column: u32| square.row.abs_diff(row as u32) == square.column.abs_diff(column);
        let mut vacated = None;
        for start in (0..self.columns.len()).step_by(STRETCH) {
            let rows = start..self.columns.len().min(start + STRETCH);
            // With no early exit, the test of a stretch compiles to vector code.
            let stretch = self.columns[rows.clone()].iter().zip(rows.clone());
            if stretch.fold(false, |any, (&column, row)| any | is_diagonal(row, column)) {
                for row in rows {
                    if is_diagonal(row, self.columns[row]) {
                        vacated = self.evict(row as u32).or(vacated);
                    }
                }
            }
        }
        vacated
    }

    /// Swaps the columns of two waiting rows.
    pub(super) fn trade_columns(&mut self, row: u32, other: u32) {
        self.columns.swap(row as usize, other as usize);
    }

    /// Stands a waiting row's queen on her column. Her place in the waiting list is last, or near `slot`.
    pub(super) fn stand(&mut self, row: u32, slot: usize) {
        self.diagonals.place(Square::new(row, self.column(row)));
        self.is_waiting.remove(row as usize);
        let mut slots = std::iter::once(self.waiting.len() - 1).chain(round_from(slot, self.waiting.len()));
        if let Some(slot) = slots.find(|&slot| self.waiting[slot] == row) {
            self.waiting.swap_remove(slot);
        }
    }
}
