//! Computing units on the processor.

mod join;
mod lanes;
mod program;
mod sheet;
mod table;

use std::marker::PhantomData;

use super::engine::{Backend, Check};
use super::family::Family;
use super::list::ListBuilder;
use super::model::{Costs, Prices, pinning};
use super::plan::Planner;
use super::quarter::Set;
use crate::error::Result;
use crate::simd::{MAX_WORDS, Vector};
use join::Entries;
use lanes::Lanes;
use program::Program;
use sheet::Role;
use table::Table;

/// Measured with 512-bit vectors. Narrower ones scale all but the packing alike, and choose the same pins.
pub(super) const PRICES: Prices = Prices {
    chunk: [Role::Light.chunk() as f64, Role::Heavy.chunk() as f64],
    block: 512.0,
    padding: 0.7,
    leaf: 1.8,
    entry: 3.2,
    credit: [9.0, 7.0],
    branch: 170.0,
    packing: 1.0,
    kept_sheets: 128e6,
};

pub(super) struct Cpu<V> {
    /// Tests lower these two, to reach on a small board what only a large one needs.
    pub(super) digit_bits: u32,
    pub(super) kept_sheets: usize,
    vector: PhantomData<V>,
}

impl<V: Vector> Cpu<V> {
    pub(super) fn new() -> Self {
        Self { digit_bits: table::DIGIT_BITS, kept_sheets: Self::SHEET_BYTES, vector: PhantomData }
    }
}

pub(super) struct Row {
    /// For the light colour, then the heavy one.
    programs: [Program; 2],
    /// The weights of the light colour's walked and lane groups, each padded with a vector of zeroes.
    weights: [Vec<u16>; 2],
}

pub(super) struct Worker<V> {
    planner: Planner,
    builder: ListBuilder,
    lanes: [Lanes<V>; 2],
    entries: Box<Entries>,
    table: Table<V>,
}

impl<V: Vector> Backend for Cpu<V> {
    type Row = Row;
    type Worker = Worker<V>;

    const SHEET_BYTES: usize = PRICES.kept_sheets as usize;

    fn worker(&self, _: usize, _: bool) -> Result<Worker<V>> {
        Ok(Worker {
            planner: Planner::default(),
            builder: ListBuilder::default(),
            lanes: [Role::Light, Role::Heavy].map(|role| Lanes::new(role, self.kept_sheets)),
            entries: bytemuck::zeroed_box(),
            table: Table::new(self.digit_bits),
        })
    }

    fn row(&self, worker: &mut Worker<V>, family: &Family, costs: &Costs, even_rows: Set) -> Row {
        let programs = [0, 1].map(|role| {
            let side = &family.colours()[role].walked;
            let (rows, pins) = pinning(side, even_rows, costs.joins[role].pins);
            let mut program = Program { pin_rows: rows[..pins].to_vec(), ..Program::default() };
            let wanted = (side.groups_for(even_rows), Entries::stride::<V>());
            worker.planner.plan::<V>(side, (&rows, pins), wanted, |draft| program.push(draft));
            program.pairs.shrink_to_fit();
            program
        });
        let weights = [&family.light.walked, &family.light.lanes]
            .map(|side| side.weights(family.symmetry, even_rows).chain([0; MAX_WORDS]).collect());
        Row { programs, weights }
    }

    fn units(
        &self,
        worker: &mut Worker<V>,
        family: &Family,
        rows: &[(Set, &Row)],
        odd_rows: Set,
        check: Check,
    ) -> Result<u128> {
        for (lanes, colour) in worker.lanes.iter_mut().zip(family.colours()) {
            let groups = rows.iter().map(|row| colour.lanes.groups_for(row.0)).max().unwrap_or(0);
            worker.builder.build::<V>(&colour.lanes, odd_rows, groups, lanes.restart());
        }
        let mut sum = 0;
        for &(even_rows, row) in
            rows.iter().filter(|row| row.1.programs.iter().all(|program| !program.branches.is_empty()))
        {
            let product = worker.dot_product(family, row, family.shape(even_rows), check)?;
            sum += u128::from(family.unit_weight(even_rows, odd_rows)) * product;
        }
        Ok(sum)
    }
}

impl<V: Vector> Worker<V> {
    /// The sum over a unit's cells of their weights times both colours' counts.
    fn dot_product(
        &mut self,
        family: &Family,
        row: &Row,
        [walked, lanes]: [usize; 2],
        check: Check,
    ) -> Result<u128> {
        let Self { lanes: [light_lanes, heavy_lanes], entries, table, .. } = self;
        let [light, heavy] = &row.programs;
        table.start(walked, lanes);
        light_lanes.join(
            (&family.light, light, lanes),
            entries,
            check,
            #[inline(always)]
            |entries, branch, block, sources| {
                entries.walk(&light.pairs, branch, &mut table.adder(block.first_groups[0], sources));
            },
        )?;

        let (mut total, mut place) = (0, 1);
        loop {
            table.weigh([&row.weights[0], &row.weights[1]]);
            heavy_lanes.join(
                (&family.heavy, heavy, walked),
                entries,
                check,
                #[inline(always)]
                |entries, branch, block, sources| {
                    let mut multiplier = table.multiplier(block.first_groups, sources);
                    entries.walk(&heavy.pairs, branch, &mut multiplier);
                    total += place * u128::from(multiplier.total());
                },
            )?;
            let Some(base) = table.next_digit() else { return Ok(total) };
            place *= base;
        }
    }
}
