//! One host thread's way through a batch, in parts that fit its share of a card.

use std::ops::Range;

use super::joins::{Joins, UnitBranch, UnitJoin};
use super::plan::GpuPlan;
use super::queue::{Buffer, Queue};
use super::sheets::Sheets;
use super::tables::{Matrix, Transfers};
use crate::checkerboard::backend::{Batch, Check, Unit};
use crate::checkerboard::family::Family;
use crate::checkerboard::join::Join;
use crate::checkerboard::list::{List, ListBuilder};
use crate::checkerboard::planner::Planner;
use crate::checkerboard::quarter::Set;
use crate::checkerboard::role::Role;
use crate::checkerboard::side::Key;
use crate::error::Result;
use crate::simd::Vector;

/// A worker measures a sheet at once for each so many bytes of a launch. Their sizes take a sixteenth of that.
const BYTES_PER_MEASURE: usize = 2048;

/// What a worker may take of its card.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// The workers that share the card.
    pub(super) sharers: usize,
    /// For a stripe of a list, and again for a launch's sheets with their orders.
    pub(super) launch_bytes: usize,
    pub(super) table_bytes: usize,
}

/// The cells that a unit needs in each of a worker's tables.
struct TableCells {
    cells: usize,
    stand_ins: usize,
    weighted: usize,
}

impl TableCells {
    fn of(family: &Family, key: Key) -> Self {
        let cells = |join: &Join| join.shape(key).cells();
        let folded = family.joins.light.iter().chain(&family.joins.heavy).filter(|join| join.fold.is_some());
        Self {
            cells: cells(&family.cells),
            stand_ins: folded.map(cells).fold(0, usize::max),
            weighted: family.joins.heavy.iter().map(cells).fold(0, usize::max),
        }
    }
}

/// What the tables of a unit with this key take.
pub(super) fn table_bytes(family: &Family, key: Key) -> usize {
    let TableCells { cells, stand_ins, weighted } = TableCells::of(family, key);
    size_of::<u32>() * (cells + stand_ins + weighted)
}

pub(in crate::checkerboard) struct Worker {
    pub(super) queue: Queue,
    pub(super) budget: Budget,
    pub(super) planner: Planner,
    pub(super) transfers: Transfers,
    builder: ListBuilder,
    list: List,
    sheets: Sheets,
    joins: Joins,
    /// The light counts of all the units' cells, and those of a join that has a fold. Both are zero between uses.
    cells: Buffer,
    stand_ins: Buffer,
    /// What a heavy join multiplies by.
    weighted: Buffer,
}

impl Worker {
    pub(super) fn new(queue: Queue, budget: Budget) -> Self {
        Self {
            queue,
            budget,
            planner: Planner::default(),
            builder: ListBuilder::default(),
            list: List::default(),
            sheets: Sheets::default(),
            joins: Joins::default(),
            transfers: Transfers::default(),
            cells: Buffer::default(),
            stand_ins: Buffer::default(),
            weighted: Buffer::default(),
        }
    }

    pub(super) fn value<V: Vector>(&mut self, batch: &Batch<GpuPlan>, check: Check) -> Result<u128> {
        // Only the self-check's small units can be over the budget, and the spare room holds those.
        let at_once = (self.budget.table_bytes / table_bytes(batch.family, batch.key).max(1)).max(1);
        let value: Result<u128> =
            batch.units.chunks(at_once).map(|units| self.sum::<V>(batch, units, check)).sum();
        // The plans may go once this returns.
        let waited = self.queue.wait();
        if value.is_err() {
            // It was stopped with counts in hand.
            (self.cells, self.stand_ins) = (Buffer::default(), Buffer::default());
        }
        value.and_then(|value| waited.map(|()| value))
    }

    /// The sum of the values of units whose tables fit on the card together.
    fn sum<V: Vector>(
        &mut self,
        batch: &Batch<GpuPlan>,
        units: &[Unit<GpuPlan>],
        check: Check,
    ) -> Result<u128> {
        let family = batch.family;
        let sizes: Vec<_> = units.iter().map(|unit| TableCells::of(family, unit.key)).collect();
        let all_cells = sizes.iter().map(|size| size.cells).sum();
        self.queue.reserve_zeroes(&mut self.cells, all_cells)?;
        self.queue.reserve_zeroes(&mut self.stand_ins, sizes.iter().map(|size| size.stand_ins).sum())?;
        self.queue.reserve(&mut self.weighted, sizes.iter().map(|size| size.weighted).sum())?;
        let cells = by_walked(&self.cells, &family.cells, units);

        for (number, join) in family.joins.light.iter().enumerate() {
            let counts =
                if join.fold.is_some() { by_walked(&self.stand_ins, join, units) } else { cells.clone() };
            for motion in batch.motions.iter() {
                let parts = self.parts(units, &counts, |unit| unit.light_plan(motion, number))?;
                self.join::<V>(Role::Light, join, batch.moved_odd_rows(motion), &parts, check)?;
            }
            if let Some(fold) = &join.fold {
                self.transfers.fold(&mut self.queue, fold, &counts, &cells)?;
                self.queue.clear(&self.stand_ins, counts.iter().map(Matrix::cells).sum())?;
            }
        }

        let mut total = 0;
        for (number, join) in family.joins.heavy.iter().enumerate() {
            let weighted = self.weigh(join, units, &cells)?;
            let parts = self.parts(units, &weighted, |unit| unit.heavy_plan(number))?;
            total += self.join::<V>(Role::Heavy, join, batch.odd_rows, &parts, check)?;
        }
        // Weighing clears what it reads, but folding does not.
        if family.joins.heavy.iter().any(|join| join.fold.is_some()) {
            self.queue.clear(&self.cells, all_cells)?;
        }
        Ok(total)
    }

    /// Brings the light counts of `cells` to where a heavy join reads them, and returns that.
    fn weigh(&mut self, join: &Join, units: &[Unit<GpuPlan>], cells: &[Matrix]) -> Result<Vec<Matrix>> {
        let mut counts = cells.to_vec();
        if let Some(fold) = &join.fold {
            let shapes = units.iter().map(|unit| join.shape(unit.key));
            counts = Matrix::lay_out(&self.stand_ins, shapes.map(|shape| [shape.lanes, shape.walked]));
            self.transfers.fold(&mut self.queue, fold, cells, &counts)?;
        }
        let weights =
            units.iter().flat_map(|unit| join.lanes.weights(unit.key).chain(join.walked.weights(unit.key)));
        let weights: Vec<_> = weights.map(u32::from).collect();
        let (weighted, overflow) =
            (by_walked(&self.weighted, join, units), self.joins.overflow_address(&self.queue)?);
        self.transfers.weigh(&mut self.queue, &counts, &weights, &weighted, overflow)?;
        Ok(weighted)
    }

    /// The units that have a `plan` for some join, each with its table.
    fn parts<'a>(
        &self,
        units: &[Unit<'a, GpuPlan>],
        tables: &[Matrix],
        plan: impl Fn(&Unit<'a, GpuPlan>) -> Option<&'a GpuPlan>,
    ) -> Result<Vec<UnitJoin<'a>>> {
        let planned =
            units.iter().zip(tables).filter_map(|(unit, &table)| Some((plan(unit)?, table, unit.weight)));
        planned
            .map(|(plan, table, weight)| {
                Ok(UnitJoin { plan, address: plan.address(&self.queue)?, table, weight })
            })
            .collect()
    }

    fn join<V: Vector>(
        &mut self,
        role: Role,
        join: &Join,
        odd_rows: Set,
        units: &[UnitJoin],
        check: Check,
    ) -> Result<u128> {
        let Some(groups) = units.iter().map(|unit| unit.table.columns as usize).max() else { return Ok(0) };
        self.builder.build::<V>(&join.lanes, odd_rows, &join.lanes.groups[..groups], 0, &mut self.list);
        // Branches with the same pins share a sheet, whichever unit they are from.
        let mut pins: Vec<_> =
            units.iter().flat_map(|unit| &unit.plan.headers).map(|header| header.pins).collect();
        pins.sort();
        pins.dedup();

        let group_bytes = self.list.groups.iter().map(|group| size_of::<u64>() * group.len());
        let mut total = 0;
        for stripe in cut(group_bytes, self.budget.launch_bytes) {
            for pins in pins.chunks(self.budget.launch_bytes.div_ceil(BYTES_PER_MEASURE)) {
                check()?;
                self.sheets.measure(
                    &mut self.queue,
                    &self.list,
                    stripe.clone(),
                    join.lanes.quarter.planes(),
                    pins,
                )?;
                total += self.join_measured(role, pins, units, check)?;
            }
        }
        Ok(total)
    }

    /// Packs the sheets of `pins`, which were just measured, and launches the branches that have those pins.
    fn join_measured(&mut self, role: Role, pins: &[u64], units: &[UnitJoin], check: Check) -> Result<u128> {
        // A unit's branches stay together, so that its table stays in the cache.
        let branches: Vec<_> = (units.iter())
            .flat_map(|unit| unit.plan.headers.iter().map(move |header| (unit, header)))
            .filter_map(|(unit, header)| {
                Some(UnitBranch { unit, header, sheet: pins.binary_search(&header.pins).ok()? })
            })
            .collect();
        let mut bytes: Vec<_> = (0..pins.len()).map(|sheet| self.sheets.bytes(sheet)).collect();
        branches.iter().for_each(|branch| bytes[branch.sheet] += branch.bytes());

        let mut total = 0;
        for sheets in cut(bytes.into_iter(), self.budget.launch_bytes) {
            check()?;
            let packed = self.sheets.pack(&mut self.queue, sheets.clone())?;
            let branches: Vec<_> = (branches.iter())
                .filter(|branch| sheets.contains(&branch.sheet))
                .map(|&branch| (branch, packed[branch.sheet - sheets.start]))
                .filter(|(_, sheet)| sheet.blocks > 0)
                .collect();
            total += self.joins.launch(&mut self.queue, role, &branches)?;
        }
        Ok(total)
    }
}

/// Each unit's table for `join` in `buffer`, with a row for each walked group.
fn by_walked(buffer: &Buffer, join: &Join, units: &[Unit<GpuPlan>]) -> Vec<Matrix> {
    let shapes = units.iter().map(|unit| join.shape(unit.key));
    Matrix::lay_out(buffer, shapes.map(|shape| [shape.walked, shape.lanes]))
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
