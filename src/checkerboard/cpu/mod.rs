//! Computing units on the processor.
//!
//! `worker` takes a batch through `light`, which fills a `table` for each unit, and then multiplies by it. The
//! joins themselves are `dense` or `sparse`. Both read a `plan`, and test leaves with `entries`.
//! `caches` decides which dense sheets are kept.

mod caches;
mod calibrate;
mod counts;
mod dense;
mod entries;
mod fold;
mod light;
mod plan;
mod sparse;
mod table;
mod worker;

use std::marker::PhantomData;

pub use calibrate::{Price, measure_prices};

use super::backend::{Backend, Batch, Check};
use super::planner::PlanRequest;
use super::prices::{JoinPrices, Packing, Prices};
use super::role::{ByRole, Role};
use crate::error::Result;
use crate::simd::Vector;
use plan::CpuPlan;
use worker::Worker;

const HEAVY: JoinPrices = JoinPrices {
    packing: Packing::Dense,
    chunk: dense::chunk(Role::Heavy) as f64,
    padding: 0.7,
    leaf: 1.8,
    entry: 3.2,
    credit: 7.0,
    branch: 170.0,
    group: 25.0,
    filtering: 0.4,
    transposing: 1.0,
};

/// Cycles of a Zen 5 core with 512-bit vectors. `cargo bench -- prices` measures them again. Narrower vectors
/// scale all but the packing alike, and choose the same pins.
///
/// They may be retuned, but not measured at run time: every machine must choose the same method for a job.
pub(super) const PRICES: Prices = Prices {
    dense: ByRole {
        light: JoinPrices { chunk: dense::chunk(Role::Light) as f64, credit: 9.0, ..HEAVY },
        heavy: HEAVY,
    },
    sparse: Some(JoinPrices {
        packing: Packing::Sparse,
        chunk: 1.0,
        padding: 0.0,
        leaf: 2.6,
        credit: 0.0,
        // It has no work for a group, but a plan comes from memory for only a few blocks, and so does a sheet's start.
        branch: 500.0,
        group: 3.0,
        // This has to stand for the filtering by the earlier pins too.
        filtering: 1.5,
        ..HEAVY
    }),
    // With 3 the sparse join was level with the dense one, and with 2 up to three times slower.
    sparse_from: 3.5,
    // Less than a real cycle: it is fitted to whole counts from n = 14 to 19, where the choice of method
    // depends on it.
    cycle_seconds: 0.15e-9,
    block: 512.0,
    shares_filtering: true,
    kept_sheets: Some(12e6),
    stripe_cells: 300_000,
};

/// Where counting bits takes many instructions, the sparse join, which counts none, wins sooner.
pub(super) fn prices<V: Vector>() -> Prices {
    if V::COUNTS_SLOWLY { Prices { sparse_from: 3.0, ..PRICES } } else { PRICES }
}

pub(super) struct Cpu<V> {
    /// Tests lower this, to make a small board carry.
    pub(super) digit_bits: u32,
    vector: PhantomData<V>,
}

impl<V> Cpu<V> {
    pub(super) fn new() -> Self {
        Self { digit_bits: counts::DIGIT_BITS, vector: PhantomData }
    }
}

impl<V: Vector> Backend for Cpu<V> {
    type Plan = CpuPlan;
    type Worker = Worker<V>;

    fn worker(&self, _: usize, _: bool) -> Result<Worker<V>> {
        Ok(Worker::new(self.digit_bits))
    }

    fn plan(
        &self,
        worker: &mut Worker<V>,
        request: PlanRequest,
        packing: Packing,
        _: usize,
    ) -> Option<CpuPlan> {
        CpuPlan::new::<V>(&mut worker.planner, &request, packing)
    }

    fn value(&self, worker: &mut Worker<V>, batch: &Batch<CpuPlan>, check: Check) -> Result<u128> {
        worker.value(batch, check)
    }
}
