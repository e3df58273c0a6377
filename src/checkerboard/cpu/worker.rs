//! Taking one core through a batch.
//!
//! Crediting touches a table at random, and a large board's outgrows the caches. So the lane groups are
//! taken in stripes. All of the units then go through one stripe before the next, to share its sheets.

use super::caches::Caches;
use super::dense::{Multiplier, Pass, Scratch, Stripe};
use super::light::{Light, LightStripe};
use super::plan::CpuPlan;
use super::sparse::Sparse;
use super::table::{Factor, Table, TableLayout, widest_digit};
use crate::checkerboard::backend::{Batch, Check, Unit};
use crate::checkerboard::family::Family;
use crate::checkerboard::planner::Planner;
use crate::checkerboard::prices::Packing;
use crate::checkerboard::quarter::Parity;
use crate::checkerboard::role::Role;
use crate::checkerboard::side::Group;
use crate::error::Result;
use crate::simd::Vector;

pub(in crate::checkerboard) struct Worker<V> {
    pub(super) planner: Planner,
    scratch: Scratch,
    digit_bits: u32,
    buffers: Buffers<V>,
}

/// What grows to suit a family. Families differ in which of these are large, so none is kept for the next.
struct Buffers<V> {
    /// What tells families apart: n, the light colour's lane quarter, and its queens.
    family: Option<(usize, Parity, usize)>,
    digit_bits: u32,
    light: Light<V>,
    caches: Caches<V>,
    sparse: Sparse<V>,
    /// Room for the units' tables.
    tables: Vec<V>,
}

impl<V: Vector> Buffers<V> {
    fn new(digit_bits: u32) -> Self {
        Self {
            family: None,
            digit_bits,
            light: Light::new(digit_bits),
            caches: Caches::new(),
            sparse: Sparse::new(),
            tables: Vec::new(),
        }
    }
}

impl<V: Vector> Worker<V> {
    pub(super) fn new(digit_bits: u32) -> Self {
        let buffers = Buffers::new(digit_bits);
        Self { planner: Planner::default(), scratch: Scratch::new(), digit_bits, buffers }
    }

    pub(super) fn value(&mut self, batch: &Batch<CpuPlan>, check: Check) -> Result<u128> {
        self.suit(batch.family);
        let together = self.buffers.caches.restart(batch);
        let (mut stripes, mut room) = (LightStripe::all(batch), std::mem::take(&mut self.buffers.tables));
        let values = batch.units.chunks(together.heavy).map(|units| {
            let mut tables = share_out(batch, units, &mut room);
            for stripe in &mut stripes {
                for (units, tables) in units.chunks(together.light).zip(tables.chunks_mut(together.light)) {
                    self.fill(batch, units, stripe, tables, check)?;
                }
            }
            let joins = 0..batch.family.joins.heavy.len();
            joins.map(|join| self.multiply(batch, join, units, &mut tables, check)).sum::<Result<u128>>()
        });
        let value: Result<u128> = values.sum();
        self.buffers.tables = room;
        if value.is_err() {
            // It was stopped with counts in hand.
            self.buffers = Buffers::new(self.digit_bits);
        }
        value
    }

    /// Starts new buffers, if those in hand grew for another family.
    fn suit(&mut self, family: &Family) {
        let own = Some((family.n(), family.cells.lanes.quarter.columns, family.cells.lanes.queens));
        if self.buffers.family != own {
            self.buffers = Buffers { family: own, ..Buffers::new(self.digit_bits.min(widest_digit(family))) };
        }
    }

    /// Counts the light colour in a stripe of `units`, and puts that in their tables.
    fn fill(
        &mut self,
        batch: &Batch<CpuPlan>,
        units: &[Unit<CpuPlan>],
        stripe: &mut LightStripe<V>,
        tables: &mut [Vec<Table<V>>],
        check: Check,
    ) -> Result<()> {
        let Buffers { light, caches, .. } = &mut self.buffers;
        light.count(batch, units, stripe, caches, &mut self.scratch, check)?;
        for (number, (unit, tables)) in units.iter().zip(tables).enumerate() {
            light.weigh(batch, (number, unit.key), stripe, tables);
        }
        Ok(())
    }

    /// One heavy join's part of the value of `units`, a digit of the tables at a time.
    fn multiply(
        &mut self,
        batch: &Batch<CpuPlan>,
        join: usize,
        units: &[Unit<CpuPlan>],
        tables: &mut [Vec<Table<V>>],
        check: Check,
    ) -> Result<u128> {
        let groups = &batch.family.joins.heavy[join].lanes.groups;
        let wanted = &groups[..batch.family.joins.heavy[join].shape(batch.key).lanes];
        let factors =
            units.iter().zip(&*tables).filter_map(|(unit, own)| Factor::new(unit, join, &own[join]));
        let mut total = self.products(batch, join, wanted, &Vec::from_iter(factors), check)?;
        for (unit, own) in units.iter().zip(tables) {
            while let Some(wanted) = own[join].next_digit(self.buffers.digit_bits, groups) {
                let factor = Factor::new(unit, join, &own[join]);
                total += self.products(batch, join, &wanted, factor.as_slice(), check)?;
            }
        }
        Ok(total)
    }

    /// The sum of a heavy join's products with some tables, whose lane groups are the first of `groups`.
    fn products(
        &mut self,
        batch: &Batch<CpuPlan>,
        number: usize,
        groups: &[Group],
        units: &[Factor<V>],
        check: Check,
    ) -> Result<u128> {
        let (join, Buffers { caches, sparse, .. }) = (&batch.family.joins.heavy[number], &mut self.buffers);
        let all = Stripe { join, role: Role::Heavy, odd_rows: batch.odd_rows, groups };
        if batch.costs.joins.heavy[number].packing == Packing::Sparse {
            return sparse.multiply(&all, units, &mut self.scratch, check);
        }
        let (cache, mut total) = (caches.get(Role::Heavy, number), 0);
        let width = stripe_width(batch, number);
        for (start, groups) in (0..).step_by(width).zip(groups.chunks(width)) {
            let units = || units.iter().filter(|unit| start < unit.table.lane_groups);
            let passes = units().map(|Factor { plan, table, .. }| {
                Pass::new(plan, table.lane_groups - start, Multiplier::new(table, start))
            });
            let mut passes = Vec::from_iter(passes);
            cache.join(&Stripe { groups, ..all }, &mut passes, &mut self.scratch, check)?;
            total += units().zip(passes).map(|(unit, pass)| pass.sink.total * unit.weight).sum::<u128>();
        }
        Ok(total)
    }
}

/// The lane groups in a stripe of a heavy join.
fn stripe_width(batch: &Batch<CpuPlan>, join: usize) -> usize {
    let shape = batch.family.joins.heavy[join].shape(batch.key);
    batch.costs.prices.stripe_width(shape, batch.costs.joins.heavy[join].packing)
}

/// Shares out `room` among `units`, each of which gets a table for each heavy join.
fn share_out<'a, V: Vector>(
    batch: &Batch<CpuPlan>,
    units: &[Unit<CpuPlan>],
    room: &'a mut Vec<V>,
) -> Vec<Vec<Table<'a, V>>> {
    let joins = || batch.family.joins.heavy.iter().enumerate();
    let layout = |unit: &Unit<CpuPlan>, number: usize| {
        TableLayout::new::<V>(batch.family.joins.heavy[number].shape(unit.key), stripe_width(batch, number))
    };
    let layouts = units.iter().flat_map(|unit| joins().map(move |(number, _)| layout(unit, number)));
    let more = layouts.map(TableLayout::vectors::<V>).sum::<usize>().saturating_sub(room.len());
    room.reserve_exact(more);
    room.resize(room.len() + more, V::splat(0));

    let mut room = &mut room[..];
    let mut tables = |unit| {
        let tables = joins().map(|(number, join)| {
            let layout = layout(unit, number);
            let vectors = room.split_off_mut(..layout.vectors::<V>()).expect("there is room for all");
            Table::new(vectors, layout, join, unit.key)
        });
        tables.collect()
    };
    units.iter().map(&mut tables).collect()
}
