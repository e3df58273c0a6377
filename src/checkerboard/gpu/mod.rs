//! Computing units on NVIDIA cards. docs/gpu.md explains it.
//!
//! The host makes the same plans and sheets as for the processor, and the kernels run the joins. Each
//! card has several workers, so that one prepares while another's kernels run.

mod batch;
mod card;
mod program;
#[cfg(test)]
mod tests;

use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

pub(crate) use card::{Card, open};

use super::cpu::Cpu;
use super::engine::{Backend, Check, unit_value};
use super::family::Family;
use super::layout::Layout;
use super::list::ListBuilder;
use super::model::{Costs, Prices, pinning};
use super::packer::Packer;
use super::plan::{Planner, pin_masks};
use super::quarter::Set;
use crate::error::{Error, Result};
use crate::run::lock;
use crate::simd::Vector;
use batch::{BLOCK, Batch, CHUNK, ENTRY_BYTES, Unit};
use card::{Queue, Resident};
use program::{MAX_ENTRIES, Program};

/// Cycles of one multiprocessor, reasoned from its instruction rates. They have not been measured.
pub(super) const PRICES: Prices = Prices {
    chunk: [CHUNK as f64; 2],
    block: BLOCK as f64,
    padding: 1.5,
    leaf: 2.5,
    entry: 5.0,
    credit: [8.0, 5.0],
    branch: 200.0,
    packing: 1.0,
    kept_sheets: f64::INFINITY,
    stripe_cells: usize::MAX,
};

/// A batch is run once it has this many bytes, or a quarter of its worker's memory.
const BATCH_BYTES: usize = 32 << 20;
/// The last sheet of a batch, with its joins, may take it this much further.
const OVERSHOOT: usize = 16 << 20;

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

pub(super) struct Worker {
    planner: Planner,
    builder: ListBuilder,
    packers: [Packer; 2],
    batch: Batch,
    /// The workers that share its card.
    sharers: usize,
    /// The most bytes that its batches and its tables should take on the card.
    batch_bytes: usize,
    table_bytes: usize,
}

impl<V: Vector> Gpu<V> {
    /// Fails unless each worker has room for the tables of the largest unit.
    pub(super) fn new(queues: Vec<Arc<Card>>, workers: usize, families: &[Family]) -> Result<Self> {
        let gpu = Self { queues, workers, vector: PhantomData };
        let needed = families.iter().map(|family| table_bytes(family.shape(Set::MAX))).max().unwrap_or(0);
        if let Some(card) = gpu.queues.iter().find(|card| gpu.budgets(card).1 <= needed) {
            let (number, free, threads) = (card.number(), card.memory / 1_000_000, gpu.sharers(card));
            return Err(Error::Device(format!(
                "GPU {number} has too little memory for this board: {free} MB for {threads} threads; free some, or use fewer threads"
            )));
        }
        Ok(gpu)
    }

    fn sharers(&self, card: &Card) -> usize {
        self.queues.iter().cycle().take(self.workers).filter(|other| other.number() == card.number()).count()
    }

    /// The bytes of `card` that each of its workers has for batches, and for tables.
    fn budgets(&self, card: &Card) -> (usize, usize) {
        let share = (card.memory - card.plan_budget()) / self.sharers(card).max(1);
        let batch = BATCH_BYTES.min(share / 4);
        (batch, share.saturating_sub(batch + OVERSHOOT))
    }
}

fn table_bytes([walked, lanes]: [usize; 2]) -> usize {
    2 * size_of::<u32>() * walked * lanes
}

impl<V: Vector> Backend for Gpu<V> {
    type Row = Row;
    type Worker = Worker;

    const SHEET_BYTES: usize = BATCH_BYTES;

    fn worker(&self, number: usize, is_timed: bool) -> Result<Worker> {
        let card = &self.queues[number % self.queues.len()];
        let ((batch_bytes, table_bytes), sharers) = (self.budgets(card), self.sharers(card));
        let (planner, builder, packers) = Default::default();
        let batch = Batch::new(Queue::new(card.clone())?, is_timed);
        Ok(Worker { planner, builder, packers, batch, sharers, batch_bytes, table_bytes })
    }

    fn row(&self, worker: &mut Worker, family: &Family, costs: &Costs, even_rows: Set) -> Row {
        let room =
            self.queues.iter().map(|card| card.shared_bytes / ENTRY_BYTES).fold(MAX_ENTRIES, usize::min);
        let programs = [0, 1].map(|role| {
            let side = &family.colours()[role].walked;
            let (rows, mut pins) = pinning(side, even_rows, costs.joins[role].pins);
            loop {
                let mut program = Program { pin_rows: rows[..pins].to_vec(), ..Program::default() };
                worker.planner.plan::<V>(side, (&rows, pins), (side.groups_for(even_rows), 1), |draft| {
                    program.push(draft)
                });
                // Two free rows need 33 entries, which any card has room for.
                if program.branches.iter().all(|branch| branch.entries() <= room) {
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
        let largest = rows.iter().map(|row| row.0).max().unwrap_or(0);
        for (packer, colour) in worker.packers.iter_mut().zip(family.colours()) {
            worker.builder.build::<V>(
                &colour.lanes,
                odd_rows,
                colour.lanes.groups_for(largest),
                packer.restart(),
            );
        }
        let rows: Vec<_> = rows
            .iter()
            .copied()
            .filter(|row| row.1.programs.iter().all(|program| !program.branches.is_empty()))
            .collect();
        let at_once = worker.table_bytes / table_bytes(family.shape(largest)).max(1);
        rows.chunks(at_once).map(|rows| worker.run::<V>(family, rows, odd_rows, check)).sum()
    }

    fn verify(&self, layout: &Layout, check: Check) -> Result<()> {
        /// A unit with a few blocks each way runs every path of the kernels.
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
        worker
            .batch
            .busy
            .as_mut()
            .map_or(0.0, |busy| std::mem::take(busy).as_secs_f64() * worker.sharers as f64)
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

impl Worker {
    /// The sum of the values of units whose tables fit on the card together.
    fn run<V: Vector>(
        &mut self,
        family: &Family,
        rows: &[(Set, &Row)],
        odd_rows: Set,
        check: Check,
    ) -> Result<u128> {
        let (mut units, mut addresses, mut cells) = (Vec::new(), Vec::new(), 0);
        for &(even_rows, row) in rows {
            let (shape, weight) = (family.shape(even_rows), family.unit_weight(even_rows, odd_rows));
            units.push(Unit { offset: 4 * cells as u64, shape, weights: &row.weights, weight });
            addresses.push(row.addresses(&self.batch.queue)?);
            cells += shape[0] * shape[1];
        }
        self.batch.start(cells)?;

        for (role, colour) in family.colours().into_iter().enumerate() {
            // Branches with the same pins share a sheet, whichever unit they are from.
            let programs = rows.iter().map(|row| &row.1.programs[role]).enumerate();
            let mut branches: Vec<_> = programs
                .flat_map(|(unit, program)| {
                    program
                        .branches
                        .iter()
                        .map(move |branch| ((&program.pin_rows, branch.pin_columns), unit, (program, branch)))
                })
                .collect();
            branches.sort_by_key(|entry| entry.0);
            for alike in branches.chunk_by(|a, b| a.0 == b.0) {
                check()?;
                let pins = pin_masks(&colour.walked.quarter, alike[0].0.0, alike[0].0.1);
                let packed = self.packers[role].pack::<V, CHUNK>(&pins, BLOCK);
                let sheet = self.batch.add_sheet::<V>(packed, 2 * colour.lanes.quarter.n);
                for &(_, unit, branch) in alike {
                    self.batch.add_join(role, &units[unit], sheet, branch, addresses[unit][role]);
                }
                if self.batch.bytes() >= self.batch_bytes {
                    self.batch.run_joins(role)?;
                }
            }
            self.batch.run_joins(role)?;
            if role == 0 {
                self.batch.weigh(&units)?;
            }
        }
        self.batch.total()
    }
}
