//! The sparse join, for a heavy colour so crowded that few pairs are safe.
//!
//! ```text
//! for each way to pin that some unit has:
//!     sheet = the lane placements that the pins leave safe, unpadded, each with its group
//!     for each unit with those pins, and each block of the sheet:
//!         note which leaves have a safe pair
//!         for each such pair:   total += the cell of the leaf's group and the placement's
//! ```
//!
//! The dense join would spend most of its time on padding, since the pins leave only a few placements of each
//! group, and on crediting zeroes. Here more pins pay, so sheets are many. Tables are seldom read, so each sheet
//! is taken through all the units at once.

mod calibrate;
mod sheet;
mod sift;

pub(super) use calibrate::calibrate;

use super::dense::{Scratch, Stripe};
use super::table::Factor;
use crate::checkerboard::backend::Check;
use crate::checkerboard::list::List;
use crate::checkerboard::pins::PINS_TO_LIST_APART;
use crate::error::Result;
use crate::simd::Vector;
use sheet::{SparseBlock, SparseSheet};
use sift::Sieve;

pub(super) struct Sparse<V> {
    list: List,
    sheet: SparseSheet<V>,
    sieve: Sieve,
}

impl<V: Vector> Sparse<V> {
    pub(super) fn new() -> Self {
        Self { list: List::default(), sheet: SparseSheet::new(), sieve: Sieve::default() }
    }

    /// The sum of the units' products.
    pub(super) fn multiply(
        &mut self,
        &Stripe { join, odd_rows, groups, .. }: &Stripe,
        units: &[Factor<V>],
        Scratch { builder, entries }: &mut Scratch,
        check: Check,
    ) -> Result<u128> {
        let mut branches: Vec<_> =
            units.iter().flat_map(|unit| unit.plan.sparse.iter().map(move |branch| (branch, unit))).collect();
        branches.sort_by_key(|(branch, _)| branch.stored.pins);

        let (mut total, mut pins, mut listed) = (0, None, None);
        for (number, &(branch, unit)) in branches.iter().enumerate() {
            if pins.replace(branch.stored.pins) != Some(branch.stored.pins) {
                check()?;
                let masks = branch.stored.pins.masks(&join.walked.quarter);
                let (first, others) =
                    if masks.len() >= PINS_TO_LIST_APART { (masks[0], &masks[1..]) } else { (0, &masks[..]) };
                if listed.replace(first) != Some(first) {
                    builder.build::<V>(&join.lanes, odd_rows, groups, first, &mut self.list);
                    self.sheet.restart(&self.list);
                }
                self.sheet.pack(others);
            }
            // One unit's plan after another is no order that hardware foresees.
            branches.get(number + 1).inspect(|(next, _)| next.prefetch());
            let is_wanted = |block: &SparseBlock<V>| (block.groups[0] as usize) < unit.table.lane_groups;
            V::enabled(
                #[inline(always)]
                || {
                    for block in self.sheet.blocks().take_while(is_wanted) {
                        entries.fill(branch.stored.recipes(), block.planes);
                        self.sieve.find(entries, branch, block.groups, unit.table);
                    }
                },
            );
            total += u128::from(self.sieve.take_sum(unit.table)) * unit.weight;
        }
        Ok(total)
    }
}
