//! Timing the steps that `PRICES` prices, on this machine, for `cargo bench -- prices`.
//!
//! Each is timed by itself, on the real plan and list of a typical unit of n = 22.

use std::hint::black_box;
use std::time::Instant;

use super::dense::Scratch;
use super::plan::CpuPlan;
use super::{PRICES, dense, sparse};
use crate::board::{OpenSquares, Puzzle};
use crate::checkerboard::join::Join;
use crate::checkerboard::list::List;
use crate::checkerboard::pins::Pinning;
use crate::checkerboard::planner::{PlanRequest, Planner};
use crate::checkerboard::prices::Packing;
use crate::checkerboard::quarter::Set;
use crate::checkerboard::side::Key;
use crate::checkerboard::symmetry;
use crate::error::Result;
use crate::simd::{Kernel, Simd, Vector};

/// One step of a join.
#[derive(Clone, Copy, Debug)]
pub struct Price {
    /// What it is.
    pub step: &'static str,
    /// The cycles that the cost model takes it to need.
    pub assumed_cycles: f64,
    /// What it took here.
    pub nanoseconds: f64,
}

/// Measures the cost model's prices, with the best vectors that this processor has. For the benchmark only.
// Inline, so that only the benchmark compiles it.
#[inline]
pub fn measure_prices() -> Result<Vec<Price>> {
    struct Measure(OpenSquares);

    impl Kernel for Measure {
        type Output = Vec<Price>;

        fn run<V: Vector>(self) -> Vec<Price> {
            let mut prices =
                dense::calibrate::<V>(&mut Specimen::new::<V>(&self.0, 12, Packing::Dense), &PRICES.dense);
            let sparse = PRICES.sparse.as_ref().expect("the processor has a sparse join");
            prices.extend(sparse::calibrate::<V>(
                &mut Specimen::new::<V>(&self.0, 14, Packing::Sparse),
                sparse,
            ));
            prices
        }
    }

    Ok(Simd::Auto.instructions()?.run(Measure(OpenSquares::new(&Puzzle::new(22)?)?)))
}

/// One unit's heavy join, with two pins.
pub(super) struct Specimen {
    pub(super) join: Join,
    pub(super) key: Key,
    pub(super) plan: CpuPlan,
    pub(super) list: List,
    pub(super) scratch: Scratch,
    pub(super) odd_rows: Set,
}

impl Specimen {
    fn new<V: Vector>(board: &OpenSquares, heavy_queens: usize, packing: Packing) -> Self {
        let mut families = symmetry::families(board).into_iter();
        let family =
            families.rfind(|family| family.joins.heavy[0].load().0 == heavy_queens).expect("n = 22 has it");
        // The units of large keys take most of the time.
        let mut even_rows = family.even_rows.clone();
        even_rows.sort_unstable();
        let even = even_rows[even_rows.len() * 4 / 5];
        let (join, key) = (family.joins.heavy[0].clone(), family.key(even));
        let (shape, mut list) = (join.shape(key), List::default());
        let request = PlanRequest {
            side: &join.walked,
            pinning: Pinning::new(&join.walked, even, 2),
            groups: shape.walked,
        };
        let plan = CpuPlan::new::<V>(&mut Planner::default(), &request, packing).expect("it has leaves");
        let (odd_rows, mut scratch) = (family.odd_rows[family.width(even) / 2], Scratch::new());
        scratch.builder.build::<V>(&join.lanes, odd_rows, &join.lanes.groups[..shape.lanes], 0, &mut list);
        Self { join, key, plan, list, scratch, odd_rows }
    }
}

/// The nanoseconds of the quickest of some runs.
pub(super) fn time<T>(mut run: impl FnMut() -> T) -> f64 {
    let once = |_| {
        let started = Instant::now();
        black_box(run());
        started.elapsed().as_secs_f64() * 1e9
    };
    (0..100).map(once).fold(f64::INFINITY, f64::min)
}
