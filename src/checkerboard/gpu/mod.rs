//! Computing units on NVIDIA cards. docs/gpu.md explains it.
//!
//! The host makes the same plans and lists as for the processor, and the kernels pack the sheets and run
//! the joins. Each card has several workers, so that one prepares while another's kernels run.

mod card;
mod joins;
mod program;
mod sheets;
#[cfg(test)]
mod tests;
mod worker;

use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

pub(crate) use card::{Card, open};

use super::cpu::Cpu;
use super::engine::{Backend, Check, unit_value};
use super::family::Family;
use super::layout::Layout;
use super::model::{Costs, Prices, pinning};
use super::plan::pin_masks;
use super::quarter::Set;
use crate::error::{Error, Result};
use crate::run::lock;
use crate::simd::Vector;
use card::{Queue, Resident};
use joins::{ENTRY_BYTES, Unit};
use program::Program;
use sheets::{BLOCK, CHUNK};
use worker::{Budget, Worker};

/// Cycles of one multiprocessor, reasoned from its instruction rates. They have not been measured.
pub(super) const PRICES: Prices = Prices {
    chunk: [CHUNK as f64; 2],
    block: BLOCK as f64,
    padding: 1.5,
    leaf: 2.5,
    entry: 5.0,
    credit: [16.0, 6.0],
    branch: 1500.0,
    group: 15.0,
    filtering: 0.25,
    transposing: 3.0,
    shares_filtering: false,
    kept_sheets: f64::INFINITY,
    stripe_cells: usize::MAX,
};

/// Small enough for a large card's cache, and large enough to fill the card.
const BATCH_BYTES: usize = 32 << 20;
/// A worker has four buffers that may each grow to a batch: its list, sheets, joins and travelling plans.
const BATCH_BUFFERS: usize = 4;
/// What a worker's buffers may take beyond their budgets: spare room, and one sheet that is too large.
const OVERSHOOT: usize = 32 << 20;

/// The workers for these queues on a host with so many cores.
pub(crate) fn default_workers(queues: &[Arc<Card>], cores: usize) -> usize {
    /// A card needs a second worker to be kept busy, and more than the upper number only cost memory.
    const A_QUEUE: [usize; 2] = [2, 16];
    /// With this much of its card, a worker has room for any unit up to n = 28.
    const BYTES: usize = 350_000_000;

    let sharing = |card: &Card| queues.iter().filter(|other| other.number() == card.number()).count();
    let room = queues.iter().map(|card| card.memory / BYTES / sharing(card)).min().unwrap_or(0);
    let [fewest, most] = A_QUEUE.map(|workers| workers.min(room.max(1)) * queues.len());
    cores.clamp(fewest, most)
}

pub(super) struct Gpu<V> {
    /// Worker i uses queue i, going round.
    queues: Vec<Arc<Card>>,
    workers: usize,
    vector: PhantomData<V>,
}

pub(super) struct Row {
    /// For the light colour, then the heavy one.
    programs: [Program; 2],
    weights: Vec<u32>,
    /// For each card that has needed them, those programs that it had room for.
    residents: Mutex<Vec<(usize, [Option<Resident>; 2])>>,
}

impl<V: Vector> Gpu<V> {
    /// Fails unless each worker has room for the tables of the largest unit.
    pub(super) fn new(queues: Vec<Arc<Card>>, workers: usize, families: &[Family]) -> Result<Self> {
        let gpu = Self { queues, workers, vector: PhantomData };
        let needed = families.iter().map(|family| table_bytes(family.shape(Set::MAX))).max().unwrap_or(0);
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
        let sharers = workers.filter(|other| other.number() == card.number()).count();
        let share = ((card.memory - card.plan_budget()) / sharers.max(1)).saturating_sub(OVERSHOOT);
        let batch_bytes = BATCH_BYTES.min(share / (2 * BATCH_BUFFERS));
        Budget { sharers, batch_bytes, table_bytes: share - BATCH_BUFFERS * batch_bytes }
    }
}

fn table_bytes([walked, lanes]: [usize; 2]) -> usize {
    2 * size_of::<u32>() * walked * lanes
}

impl<V: Vector> Backend for Gpu<V> {
    type Row = Row;
    type Worker = Worker;

    const SHEET_BYTES: usize = 0;

    fn worker(&self, number: usize, is_timed: bool) -> Result<Worker> {
        let card = &self.queues[number % self.queues.len()];
        Ok(Worker::new(Queue::new(card.clone(), is_timed)?, self.budget(card)))
    }

    fn row(&self, worker: &mut Worker, family: &Family, costs: &Costs, even_rows: Set) -> Row {
        let room = self.queues.iter().map(|card| card.shared_bytes / ENTRY_BYTES).min().unwrap_or(0);
        let shape = family.shape(even_rows);
        let programs = [0, 1].map(|role| {
            let side = &family.colours()[role].walked;
            let (rows, mut pins) = pinning(side, even_rows, costs.joins[role].pins);
            loop {
                let mut program = Program::default();
                worker.planner.plan::<V>(side, (&rows, pins), (shape[role], 1), |draft| {
                    let masks = pin_masks(&side.quarter, &rows[..pins], draft.pin_columns);
                    program.push(draft, masks.iter().fold(0, |all, mask| all | mask), shape[1 - role]);
                });
                // Two free rows need 65 entries, which any card has room for.
                if program.branches.iter().all(|branch| branch.entries() <= room) {
                    program.branches.sort_unstable_by_key(|branch| branch.pins);
                    program.words.shrink_to_fit();
                    return program;
                }
                pins += 1;
            }
        });
        let sides = [&family.light.walked, &family.light.lanes].into_iter();
        let weights =
            sides.flat_map(|side| side.weights(family.symmetry, even_rows)).map(u32::from).collect();
        Row { programs, weights, residents: Mutex::default() }
    }

    fn units(
        &self,
        worker: &mut Worker,
        family: &Family,
        rows: &[(Set, &Row)],
        odd_rows: Set,
        check: Check,
    ) -> Result<u128> {
        let rows: Vec<_> = rows
            .iter()
            .filter(|row| row.1.programs.iter().all(|program| !program.branches.is_empty()))
            .collect();
        let Some(largest) = rows.iter().map(|row| row.0).max() else { return Ok(0) };
        worker.list::<V>(family, largest, odd_rows);
        let at_once = worker.budget.table_bytes / table_bytes(family.shape(largest)).max(1);
        let run = |rows: &[&(Set, &Row)]| {
            let (mut units, mut offset) = (Vec::new(), 0);
            for &&(even_rows, row) in rows {
                let (shape, weight) = (family.shape(even_rows), family.unit_weight(even_rows, odd_rows));
                let (programs, addresses) = (&row.programs, row.addresses(&worker.queue)?);
                units.push(Unit { programs, addresses, offset, shape, weights: &row.weights, weight });
                offset += (size_of::<u32>() * shape[0] * shape[1]) as u64;
            }
            worker.run(family, &units, check)
        };
        rows.chunks(at_once).map(run).sum()
    }

    fn verify(&self, layout: &Layout, check: Check) -> Result<()> {
        /// A unit with a few blocks each way is quick, and gives every kernel work.
        const CELLS: usize = 100 * 100;
        const TRIES: usize = 16;

        let Some((family, costs)) =
            layout.families.iter().zip(&layout.costs).max_by_key(|(family, _)| family.odd_rows.len())
        else {
            return Ok(());
        };
        let size = |&even: &Set| family.shape(even).iter().product::<usize>().abs_diff(CELLS);
        let even = family.even_rows.iter().copied().min_by_key(size).unwrap_or(0);
        for &odd in family.odd_rows.iter().filter(|&&odd| family.unit_weight(even, odd) > 0).take(TRIES) {
            let expected = unit_value(&Cpu::<V>::new(), 0, (family, costs), [even, odd], check)?;
            for (queue, card) in self.queues.iter().enumerate() {
                let found = unit_value(self, queue, (family, costs), [even, odd], check)?;
                if found != expected {
                    let number = card.number();
                    return Err(Error::SelfCheck(format!(
                        "GPU {number} gave {found} for a unit that the processor counts as {expected}"
                    )));
                }
            }
            // Agreeing on zero shows little.
            if expected != 0 {
                break;
            }
        }
        Ok(())
    }

    fn card_seconds(&self, worker: &mut Worker) -> f64 {
        let busy = worker.queue.busy.as_mut().map(std::mem::take);
        busy.unwrap_or_default().as_secs_f64() * worker.budget.sharers as f64
    }
}

impl Row {
    /// Where its programs are on the queue's card, which gets them now if it has room.
    fn addresses(&self, queue: &Queue) -> Result<[Option<u64>; 2]> {
        let (mut residents, card) = (lock(&self.residents), queue.card.number());
        let index = residents.iter().position(|entry| entry.0 == card).unwrap_or(residents.len());
        if index == residents.len() {
            residents
                .push((card, [queue.keep(&self.programs[0].words)?, queue.keep(&self.programs[1].words)?]));
        }
        Ok(residents[index]
            .1
            .each_ref()
            .map(|resident| resident.as_ref().map(|resident| resident.buffer.address)))
    }
}
