//! Computing units on the processor.

mod counts;
mod join;
mod lanes;
mod packer;
mod planes;
mod program;
mod sheet;
mod table;
mod worker;

use std::marker::PhantomData;

use super::engine::{Backend, Check};
use super::family::Family;
use super::model::{Costs, Prices, pinning};
use super::quarter::Set;
use crate::error::Result;
use crate::simd::{MAX_WORDS, Vector};
use join::Entries;
use program::Program;
use sheet::Role;
use worker::Worker;

/// Measured with 512-bit vectors. Narrower ones scale all but the packing alike, and choose the same pins.
pub(super) const PRICES: Prices = Prices {
    chunk: [Role::Light.chunk() as f64, Role::Heavy.chunk() as f64],
    block: 512.0,
    padding: 0.7,
    leaf: 1.8,
    entry: 3.2,
    credit: [9.0, 7.0],
    branch: 170.0,
    group: 25.0,
    filtering: 0.4,
    transposing: 1.0,
    shares_filtering: true,
    kept_sheets: 128e6,
    stripe_cells: 300_000,
};

/// Tests lower these, to reach on a small board what only a large one needs.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) digit_bits: u32,
    pub(super) prices: Prices,
}

pub(super) struct Cpu<V> {
    pub(super) limits: Limits,
    vector: PhantomData<V>,
}

impl<V> Cpu<V> {
    pub(super) fn new() -> Self {
        Self { limits: Limits { digit_bits: counts::DIGIT_BITS, prices: PRICES }, vector: PhantomData }
    }
}

pub(super) struct Row {
    /// For the light colour, then the heavy one.
    programs: [Program; 2],
    /// The weights of the light colour's walked and lane groups, each padded with a vector of zeroes.
    weights: [Vec<u16>; 2],
}

impl<V: Vector> Backend for Cpu<V> {
    type Row = Row;
    type Worker = Worker<V>;

    const SHEET_BYTES: usize = PRICES.kept_sheets as usize;

    fn worker(&self, _: usize, _: bool) -> Result<Worker<V>> {
        Ok(Worker::new(self.limits))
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
        worker.units(family, rows, odd_rows, check)
    }
}
