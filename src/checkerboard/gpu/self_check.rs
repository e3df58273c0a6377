//! Comparing a card with the processor before it is trusted with a count.
//!
//! The trials are the same for every job, and are chosen so that every line of every kernel bears on their
//! values. A unit of the job itself would not do: a small one leaves most loops after one turn.

use std::cmp::Reverse;

use super::{Gpu, PRICES};
use crate::board::{OpenSquares, Puzzle};
use crate::checkerboard::backend::{Backend, Batch, Check};
use crate::checkerboard::cpu::{self, Cpu};
use crate::checkerboard::family::Family;
use crate::checkerboard::model::Costs;
use crate::checkerboard::quarter::Set;
use crate::checkerboard::role::ByRole;
use crate::checkerboard::{slide, symmetry};
use crate::error::{Error, Result};
use crate::simd::Vector;

/// Two units that share a set of odd rows.
struct Trial {
    families: fn(&OpenSquares) -> Vec<Family>,
    n: usize,
    heavy_queens: usize,
    /// The units have about so many cells.
    cells: [usize; 2],
    pins: ByRole<usize>,
    weight_shift: u32,
    launch_bytes: usize,
}

/// They run one after another on one worker, so each also shows whether the last left its tables clear.
const TRIALS: [Trial; 2] = [
    // Several members, and folds for both colours. Tables of more than one square, and sums past 32 bits.
    Trial {
        families: slide::families,
        n: 16,
        heavy_queens: 8,
        cells: [3000, 4900],
        pins: ByRole { light: 1, heavy: 0 },
        weight_shift: 20,
        launch_bytes: usize::MAX,
    },
    // More than 32 planes, groups of several chunks, long bundles, and lists in stripes.
    Trial {
        families: symmetry::families,
        n: 24,
        heavy_queens: 12,
        cells: [150, 1200],
        pins: ByRole { light: 0, heavy: 1 },
        weight_shift: 0,
        launch_bytes: 30_000,
    },
];

pub(super) fn run<V: Vector>(gpu: &Gpu<V>, check: Check) -> Result<()> {
    let cpu = Cpu::<V>::new();
    let mut cpu_worker = cpu.worker(0, false)?;
    let mut gpu_workers: Vec<_> =
        (0..gpu.queues.len()).map(|queue| gpu.worker(queue, false)).collect::<Result<_>>()?;
    for trial in &TRIALS {
        let family = trial.family()?;
        let mut costs = Costs::of(&family, trial.cells.len(), &PRICES);
        costs.pin_exactly(trial.pins);
        let expected =
            trial.value(&cpu, &mut cpu_worker, &family, &Costs::of(&family, 1, &cpu::PRICES), check)?;
        debug_assert_ne!(expected, 0, "agreeing on zero shows little");
        for worker in &mut gpu_workers {
            let usual = worker.budget;
            worker.budget.launch_bytes = usual.launch_bytes.min(trial.launch_bytes);
            worker.transfers.weight_shift = trial.weight_shift;
            let found = trial.value(gpu, worker, &family, &costs, check)?;
            worker.budget = usual;
            if found != expected << trial.weight_shift {
                let number = worker.queue.card().number();
                return Err(Error::SelfCheck(format!(
                    "GPU {number} and the processor disagree on a trial count"
                )));
            }
        }
    }
    Ok(())
}

impl Trial {
    fn family(&self) -> Result<Family> {
        let mut families = (self.families)(&OpenSquares::new(&Puzzle::new(self.n)?)?).into_iter();
        Ok(families
            .find(|family| family.joins.heavy[0].load().0 == self.heavy_queens)
            .expect("the board has it"))
    }

    fn value<B: Backend>(
        &self,
        backend: &B,
        worker: &mut B::Worker,
        family: &Family,
        costs: &Costs,
        check: Check,
    ) -> Result<u128> {
        let nearest = |cells: usize, is_possible: &dyn Fn(Set) -> bool| {
            let distance = |even: Set| family.cells.shape(family.key(even)).cells().abs_diff(cells);
            let possible = family.even_rows.iter().copied().filter(|&even| is_possible(even));
            possible.min_by_key(|&even| (distance(even), Reverse(family.images(even).len())))
        };
        let smaller = nearest(self.cells[0], &|_| true).expect("a family has even rows");
        // Of those with most members, the last are the most widely spread, and so leave most pairs safe.
        let odd_rows = family.odd_rows.iter().copied().max_by_key(|&odd| family.members(smaller, odd).len());
        let odd_rows = odd_rows.expect("a family has odd rows");
        let larger = nearest(self.cells[1], &|even| family.is_needed(even, odd_rows)).unwrap_or(smaller);
        let plans = [smaller, larger].map(|even| backend.plans(worker, family, costs, even));
        backend.units(worker, &Batch::new(family, costs, &plans, odd_rows), check)
    }
}
