//! One host thread's way through some units, in batches that fit its part of a card.

use std::ops::Range;

use super::card::Queue;
use super::joins::{Joins, Unit};
use super::sheets::Sheets;
use crate::checkerboard::engine::Check;
use crate::checkerboard::family::Family;
use crate::checkerboard::list::{List, ListBuilder};
use crate::checkerboard::plan::Planner;
use crate::checkerboard::quarter::Set;
use crate::error::Result;
use crate::simd::Vector;

/// A worker measures a sheet at once for each so many bytes of a batch. Their sizes take a sixteenth of that.
const BYTES_A_MEASURE: usize = 2048;

/// What a worker may take of its card.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// The workers that share the card.
    pub(super) sharers: usize,
    /// For a stripe of a list, and again for a batch of sheets with their joins.
    pub(super) batch_bytes: usize,
    pub(super) table_bytes: usize,
}

pub(in crate::checkerboard) struct Worker {
    pub(super) queue: Queue,
    pub(super) budget: Budget,
    pub(super) planner: Planner,
    builder: ListBuilder,
    lists: [List; 2],
    sheets: Sheets,
    joins: Joins,
}

impl Worker {
    pub(super) fn new(queue: Queue, budget: Budget) -> Self {
        let (planner, builder, lists, sheets, joins) = Default::default();
        Self { queue, budget, planner, builder, lists, sheets, joins }
    }

    /// Lists both colours' lanes, for units with these odd rows and even rows up to `largest`.
    pub(super) fn list<V: Vector>(&mut self, family: &Family, largest: Set, odd_rows: Set) {
        for (list, colour) in self.lists.iter_mut().zip(family.colours()) {
            self.builder.build::<V>(&colour.lanes, odd_rows, colour.lanes.groups_for(largest), list);
        }
    }

    /// The sum of the values of units that were listed, and whose tables fit on the card together.
    pub(super) fn run(&mut self, family: &Family, units: &[Unit], check: Check) -> Result<u128> {
        let planes = 2 * family.light.lanes.quarter.n;
        self.joins.reserve(&self.queue, units.iter().map(|unit| unit.shape[0] * unit.shape[1]).sum())?;
        self.join(0, planes, units, check)?;
        self.joins.weigh(&mut self.queue, units)?;
        self.join(1, planes, units, check)
    }

    fn join(&mut self, role: usize, planes: usize, units: &[Unit], check: Check) -> Result<u128> {
        // Branches with the same pins share a sheet, whichever unit they are from.
        let all = units.iter().flat_map(|unit| &unit.programs[role].branches);
        let mut pins: Vec<_> = all.map(|branch| branch.pins).collect();
        pins.sort();
        pins.dedup();

        let groups = self.lists[role].groups.iter().map(|group| size_of::<u64>() * group.len());
        let mut total = 0;
        for stripe in cut(groups, self.budget.batch_bytes) {
            for pins in pins.chunks(self.budget.batch_bytes.div_ceil(BYTES_A_MEASURE)) {
                check()?;
                self.sheets.measure(&mut self.queue, (&self.lists[role], stripe.clone()), planes, pins)?;
                total += self.join_measured(role, pins, units, check)?;
            }
        }
        Ok(total)
    }

    /// Packs the sheets of `pins`, which were just measured, and runs the branches that have those pins.
    fn join_measured(&mut self, role: usize, pins: &[u64], units: &[Unit], check: Check) -> Result<u128> {
        // A unit's joins stay together, so that its table stays in the cache.
        let branches: Vec<_> = (units.iter())
            .flat_map(|unit| unit.programs[role].branches.iter().map(move |branch| (unit, branch)))
            .filter_map(|(unit, branch)| Some((unit, branch, pins.binary_search(&branch.pins).ok()?)))
            .collect();
        let mut bytes: Vec<_> = (0..pins.len()).map(|sheet| self.sheets.bytes(sheet)).collect();
        for &(unit, branch, sheet) in &branches {
            bytes[sheet] += unit.join_bytes(role, branch);
        }

        let mut total = 0;
        for batch in cut(bytes.into_iter(), self.budget.batch_bytes) {
            check()?;
            let packed = self.sheets.pack(&mut self.queue, batch.clone())?;
            let branches: Vec<_> = (branches.iter())
                .filter(|(.., sheet)| batch.contains(sheet))
                .map(|&(unit, branch, sheet)| (unit, branch, packed[sheet - batch.start]))
                .filter(|(.., sheet)| sheet.blocks > 0)
                .collect();
            total += self.joins.run(&mut self.queue, role, &branches)?;
        }
        Ok(total)
    }
}

/// Cuts things of these sizes into stretches that come to at most `most`, or are one thing.
fn cut(sizes: impl Iterator<Item = usize>, most: usize) -> Vec<Range<usize>> {
    let (mut stretches, mut taken) = (Vec::<Range<usize>>::new(), 0);
    for (index, size) in sizes.enumerate() {
        match stretches.last_mut() {
            Some(last) if taken + size <= most => (last.end, taken) = (index + 1, taken + size),
            _ => {
                stretches.push(index..index + 1);
                taken = size;
            }
        }
    }
    stretches
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_stretch_is_within_the_limit_or_one_thing() {
        assert_eq!(super::cut([4, 6, 1, 25, 0, 10, 3].into_iter(), 10), [0..2, 2..3, 3..4, 4..6, 6..7]);
    }
}
