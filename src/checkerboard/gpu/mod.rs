//! Computing units on NVIDIA cards. docs/gpu.md explains it.
//!
//! The host makes the same plans and lists as for the processor, and the kernels pack the sheets and do
//! the joins. Each card has several workers, so that one prepares while another's kernels run.

mod card;
mod driver;
mod joins;
mod plan;
mod queue;
mod self_check;
mod sheets;
mod tables;
#[cfg(test)]
mod tests;
mod worker;

use std::marker::PhantomData;
use std::sync::Arc;

pub(crate) use card::{Card, open};

use super::backend::{Backend, Batch, Check};
use super::engine::Checkerboard;
use super::family::Family;
use super::layout::Layout;
use super::planner::PlanRequest;
use super::prices::{JoinPrices, Packing, Prices};
use super::role::ByRole;
use super::side::Key;
use crate::error::{Error, Result};
use crate::run::Job;
use crate::simd::Vector;
use joins::ENTRY_BYTES;
use plan::GpuPlan;
use queue::Queue;
use sheets::{BLOCK, CHUNK};
use worker::{Budget, Worker, table_bytes};

const HEAVY: JoinPrices = JoinPrices {
    packing: Packing::Dense,
    chunk: CHUNK as f64,
    padding: 1.5,
    leaf: 2.5,
    entry: 5.0,
    credit: 6.0,
    branch: 1500.0,
    group: 15.0,
    filtering: 0.25,
    transposing: 3.0,
};

/// Cycles of one multiprocessor, reasoned from its instruction rates.
pub(super) const PRICES: Prices = Prices {
    dense: ByRole { light: JoinPrices { credit: 16.0, ..HEAVY }, heavy: HEAVY },
    sparse: None,
    sparse_from: f64::INFINITY,
    cycle_seconds: 0.15e-9,
    block: BLOCK as f64,
    shares_filtering: false,
    kept_sheets: None,
    stripe_cells: usize::MAX,
};

/// Small enough for a large card's cache, and large enough to fill the card.
const LAUNCH_BYTES: usize = 32 << 20;
/// A worker has four buffers that may each grow to that: its list, sheets, orders and travelling plans.
const LAUNCH_BUFFERS: usize = 4;
/// What a worker's buffers may take beyond their budgets: spare room, and one sheet that is too large.
const OVERSHOOT: usize = 32 << 20;

/// The workers for these queues on a host with so many cores.
pub(crate) fn default_workers(queues: &[Arc<Card>], cores: usize) -> usize {
    let sharing = |card: &Card| queues.iter().filter(|other| other.number() == card.number()).count();
    let memory = queues.iter().map(|card| card.memory / sharing(card)).min().unwrap_or(0);
    workers_for(memory, queues.len(), cores)
}

/// The same for so many queues, each with this much of its card.
fn workers_for(memory: usize, queues: usize, cores: usize) -> usize {
    /// A card needs a second worker to be kept busy, and more than the upper number only cost memory.
    const PER_QUEUE: [usize; 2] = [2, 16];
    /// With this much of its card, a worker has room for any unit up to n = 28.
    const BYTES: usize = 350_000_000;

    let [fewest, most] = PER_QUEUE.map(|workers| workers.min((memory / BYTES).max(1)) * queues);
    cores.clamp(fewest, most)
}

/// What each of so many workers may take of a card's memory, besides what is kept for plans.
fn budget(memory: usize, sharers: usize) -> Budget {
    let share = (memory / sharers.max(1)).saturating_sub(OVERSHOOT);
    let launch_bytes = LAUNCH_BYTES.min(share / (2 * LAUNCH_BUFFERS));
    Budget { sharers, launch_bytes, table_bytes: share - LAUNCH_BUFFERS * launch_bytes }
}

/// What the tables of the largest unit take.
fn most_table_bytes(families: &[Family]) -> usize {
    families.iter().map(|family| table_bytes(family, Key::MAX)).fold(0, usize::max)
}

/// Whether a light cell fits its word before it is folded, even if no two queens ever clashed.
fn cells_fit(family: &Family) -> bool {
    let factorial = |queens: usize| (1..=queens as u128).product::<u128>();
    let members = family.even_rows.iter().map(|&even| family.images(even).len()).fold(0, usize::max);
    members as u128 * factorial(family.cells.walked.queens) * factorial(family.cells.lanes.queens)
        <= u32::MAX.into()
}

/// The pieces that `lay_out` makes for our prices, on these queues.
pub(super) fn job<V: Vector>(
    queues: &[Arc<Card>],
    workers: usize,
    lay_out: impl FnOnce(&Prices) -> Layout,
) -> Result<Job> {
    let layout = lay_out(&PRICES);
    let backend = Gpu::<V>::new(queues.to_vec(), workers, &layout.cut.families)?;
    Ok(Job::new(Checkerboard { backend, layout }))
}

pub(super) struct Gpu<V> {
    /// Worker i uses queue i, going round.
    queues: Vec<Arc<Card>>,
    workers: usize,
    vector: PhantomData<V>,
}

impl<V: Vector> Gpu<V> {
    /// Fails unless each worker has room for the tables of the largest unit.
    pub(super) fn new(queues: Vec<Arc<Card>>, workers: usize, families: &[Family]) -> Result<Self> {
        if !families.iter().all(cells_fit) {
            return Err(Error::TooLarge(
                "a GPU counts by slides only up to n = 31; use --method checkerboard".into(),
            ));
        }
        let (gpu, needed) = (Self { queues, workers, vector: PhantomData }, most_table_bytes(families));
        if let Some(card) = gpu.queues.iter().find(|card| gpu.budget(card).table_bytes <= needed) {
            let (number, free, threads) = (card.number(), card.memory / 1_000_000, gpu.budget(card).sharers);
            return Err(Error::Device(format!(
                "GPU {number} has too little memory for this board: {free} MB for {threads} threads; free some, or use fewer threads"
            )));
        }
        Ok(gpu)
    }

    fn budget(&self, card: &Card) -> Budget {
        let workers = self.queues.iter().cycle().take(self.workers);
        budget(
            card.memory - card.plan_budget(),
            workers.filter(|other| other.number() == card.number()).count(),
        )
    }
}

impl<V: Vector> Backend for Gpu<V> {
    type Plan = GpuPlan;
    type Worker = Worker;

    fn worker(&self, number: usize, is_timed: bool) -> Result<Worker> {
        let card = &self.queues[number % self.queues.len()];
        Ok(Worker::new(Queue::new(card.clone(), is_timed)?, self.budget(card)))
    }

    fn plan(
        &self,
        worker: &mut Worker,
        request: PlanRequest,
        packing: Packing,
        lane_groups: usize,
    ) -> Option<GpuPlan> {
        debug_assert_eq!(packing, Packing::Dense);
        let most_entries = self.queues.iter().map(|card| card.shared_bytes / ENTRY_BYTES).min().unwrap_or(0);
        Some(GpuPlan::new::<V>(&mut worker.planner, request, lane_groups, most_entries))
            .filter(|plan| !plan.headers.is_empty())
    }

    fn value(&self, worker: &mut Worker, batch: &Batch<GpuPlan>, check: Check) -> Result<u128> {
        worker.value::<V>(batch, check)
    }

    fn verify(&self, check: Check) -> Result<()> {
        self_check::run(self, check)
    }

    fn card_seconds(&self, worker: &mut Worker) -> f64 {
        let busy = worker.queue.busy.as_mut().map(std::mem::take);
        busy.unwrap_or_default().as_secs_f64() * worker.budget.sharers as f64
    }
}
