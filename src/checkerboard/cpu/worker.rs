//! Taking one core through a batch.
//!
//! Crediting touches a table at random, and a large board's outgrows the caches. So the lane groups are
//! taken in stripes. All of the units then go through one stripe before the next, to share its sheets.

use super::dense::{Multiplier, Scratch, SheetCache, Stripe};
use super::light::{Light, LightStripe};
use super::plan::CpuPlan;
use super::sparse::Sparse;
use super::table::{Factor, Table, TableLayout};
use crate::checkerboard::backend::{Batch, Check, Unit};
use crate::checkerboard::model::JoinCost;
use crate::checkerboard::planner::Planner;
use crate::checkerboard::prices::Packing;
use crate::checkerboard::role::Role;
use crate::error::Result;
use crate::simd::Vector;

pub(in crate::checkerboard) struct Worker<V> {
    pub(super) planner: Planner,
    scratch: Scratch,
    light: Light<V>,
    /// For the heavy joins that are dense, one each or one in turn, and for all that are sparse.
    heavy: Vec<SheetCache<V>>,
    sparse: Sparse<V>,
    /// Room for the units' tables.
    tables: Vec<V>,
    digit_bits: u32,
}

/// A unit, and its table for each heavy join.
struct Tabled<'a, V> {
    unit: &'a Unit<'a, CpuPlan>,
    tables: Vec<Table<'a, V>>,
}

impl<V: Vector> Worker<V> {
    pub(super) fn new(digit_bits: u32) -> Self {
        Self {
            planner: Planner::default(),
            scratch: Scratch::new(),
            light: Light::new(digit_bits),
            heavy: Vec::new(),
            sparse: Sparse::new(),
            tables: Vec::new(),
            digit_bits,
        }
    }

    pub(super) fn value(&mut self, batch: &Batch<CpuPlan>, check: Check) -> Result<u128> {
        let (joins, costs) = (&batch.family.joins.heavy, &batch.costs.joins.heavy);
        let mut stripes = LightStripe::all(batch);
        self.light.restart(batch);
        let is_dense = |cost: &JoinCost| cost.packing == Packing::Dense;

        // With one stripe, dense sheets last anyway, and one unit at a time keeps its table in the cache.
        let is_one_stripe =
            |number: usize| joins[number].shape(batch.key).lanes <= stripe_width(batch, number);
        let keeps_sheets =
            stripes.len() == 1 && costs.iter().all(is_dense) && (0..joins.len()).all(is_one_stripe);
        // Otherwise each join goes through all units before the next, and so can have all the room for sheets.
        let (together, caches) = if keeps_sheets { (1, joins.len()) } else { (batch.units.len(), 1) };
        self.heavy.resize_with(caches, || SheetCache::new(Role::Heavy));
        // The two packings take turns with their memory.
        let budget = if costs.iter().any(is_dense) { batch.costs.prices.sheet_budget(caches) } else { 0 };
        self.heavy.iter_mut().for_each(|cache| cache.restart(batch.odd_rows, budget));
        if costs.iter().all(is_dense) {
            self.sparse = Sparse::new();
        }

        let mut room = std::mem::take(&mut self.tables);
        let values = batch.units.chunks(together).map(|units| {
            let mut units = with_tables(batch, units, &mut room);
            for stripe in &mut stripes {
                for Tabled { unit, tables } in &mut units {
                    self.light.count(batch, unit, stripe, &mut self.scratch, check)?;
                    self.light.weigh(batch, unit.key, stripe, tables);
                }
            }
            (0..joins.len()).map(|join| self.multiply(batch, join, &mut units, check)).sum::<Result<u128>>()
        });
        let value: Result<u128> = values.sum();
        self.tables = room;
        if value.is_err() {
            // It was stopped with counts in hand.
            self.light = Light::new(self.digit_bits);
        }
        value
    }

    /// One heavy join's part of the value of `units`, a digit of the tables at a time.
    fn multiply(
        &mut self,
        batch: &Batch<CpuPlan>,
        join: usize,
        units: &mut [Tabled<V>],
        check: Check,
    ) -> Result<u128> {
        let mut total = 0;
        loop {
            let factors: Vec<_> = (units.iter())
                .filter_map(|Tabled { unit, tables }| {
                    let (plan, table) = (unit.heavy_plan(join)?, &tables[join]);
                    let weight = u128::from(unit.weight) * table.place_value;
                    (table.lane_groups > 0).then_some(Factor { plan, table, weight })
                })
                .collect();
            if factors.is_empty() {
                return Ok(total);
            }
            total += match batch.costs.joins.heavy[join].packing {
                Packing::Dense => self.multiply_densely(batch, join, &factors, check)?,
                Packing::Sparse => {
                    let join = &batch.family.joins.heavy[join];
                    self.sparse.list(join, batch.odd_rows, &factors, &mut self.scratch.builder);
                    self.sparse.multiply(join, &factors, &mut self.scratch.entries, check)?
                }
            };
            units.iter_mut().for_each(|unit| unit.tables[join].next_digit(self.digit_bits));
        }
    }

    fn multiply_densely(
        &mut self,
        batch: &Batch<CpuPlan>,
        number: usize,
        units: &[Factor<V>],
        check: Check,
    ) -> Result<u128> {
        let (join, width, mut total) = (&batch.family.joins.heavy[number], stripe_width(batch, number), 0);
        let groups = join.shape(batch.key).lanes;
        let is_shared = self.heavy.len() < batch.family.joins.heavy.len();
        let cache = &mut self.heavy[if is_shared { 0 } else { number }];
        if is_shared {
            cache.drop_list();
        }
        for start in (0..groups).step_by(width) {
            for unit in units.iter().filter(|unit| start < unit.table.lane_groups) {
                let stripe = Stripe {
                    packed: start..groups.min(start + width),
                    wanted: unit.table.lane_groups - start,
                };
                let mut multiplier = Multiplier::new(unit.table, start);
                cache.join(join, unit.plan, &stripe, &mut self.scratch, check, &mut multiplier)?;
                total += multiplier.total * unit.weight;
            }
        }
        Ok(total)
    }
}

/// The lane groups in a stripe of a heavy join.
fn stripe_width(batch: &Batch<CpuPlan>, join: usize) -> usize {
    let shape = batch.family.joins.heavy[join].shape(batch.key);
    batch.costs.prices.stripe_width(shape, batch.costs.joins.heavy[join].packing)
}

/// Shares out `room` among the tables of `units`.
fn with_tables<'a, V: Vector>(
    batch: &Batch<CpuPlan>,
    units: &'a [Unit<'a, CpuPlan>],
    room: &'a mut Vec<V>,
) -> Vec<Tabled<'a, V>> {
    let joins = || batch.family.joins.heavy.iter().enumerate();
    let layout = |unit: &Unit<CpuPlan>, number: usize| {
        TableLayout::new::<V>(batch.family.joins.heavy[number].shape(unit.key), stripe_width(batch, number))
    };
    let layouts = units.iter().flat_map(|unit| joins().map(move |(number, _)| layout(unit, number)));
    let more = layouts.map(TableLayout::vectors::<V>).sum::<usize>().saturating_sub(room.len());
    room.reserve_exact(more);
    room.resize(room.len() + more, V::splat(0));

    let mut room = &mut room[..];
    let mut tabled = |unit| {
        let tables = joins().map(|(number, join)| {
            let layout = layout(unit, number);
            let vectors = room.split_off_mut(..layout.vectors::<V>()).expect("there is room for all");
            Table::new(vectors, layout, join, unit.key)
        });
        Tabled { unit, tables: tables.collect() }
    };
    units.iter().map(&mut tabled).collect()
}
