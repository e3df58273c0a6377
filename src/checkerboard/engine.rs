//! Running the pieces, the same way on the processor and on cards.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use super::family::Family;
use super::layout::Layout;
use super::model::Costs;
use super::quarter::Set;
use super::shared::Shared;
use crate::error::Result;
pub(super) use crate::run::Check;
use crate::run::{Access, Engine, Part, Piece, Pieces, Slice, Step, Task};

/// Something that computes units.
pub(super) trait Backend: Sync {
    /// What the units with one set of even rows share. It is built once, for all workers.
    type Row: Send + Sync;
    /// One worker's buffers.
    type Worker: Send;

    /// The most bytes of one colour's sheets that a worker holds on the host.
    const SHEET_BYTES: usize;

    /// A worker that `is_timed` also keeps track of [`Backend::card_seconds`].
    fn worker(&self, number: usize, is_timed: bool) -> Result<Self::Worker>;

    fn row(&self, worker: &mut Self::Worker, family: &Family, costs: &Costs, even_rows: Set) -> Self::Row;

    /// The sum of the values of the units that `odd_rows` makes with each of `rows`. All have weight.
    fn units(
        &self,
        worker: &mut Self::Worker,
        family: &Family,
        rows: &[(Set, &Self::Row)],
        odd_rows: Set,
        check: Check,
    ) -> Result<u128>;

    /// Runs before any piece, and fails if the results could not be trusted.
    fn verify(&self, _: &Layout, _: Check) -> Result<()> {
        Ok(())
    }

    /// How long the worker's kernels since the last call would take while it shares its card.
    fn card_seconds(&self, _: &mut Self::Worker) -> f64 {
        0.0
    }
}

/// The value of one unit, on a new worker with this number.
pub(super) fn unit_value<B: Backend>(
    backend: &B,
    worker: usize,
    (family, costs): (&Family, &Costs),
    [even, odd]: [Set; 2],
    check: Check,
) -> Result<u128> {
    let mut worker = backend.worker(worker, false)?;
    let row = backend.row(&mut worker, family, costs, even);
    backend.units(&mut worker, family, &[(even, &row)], odd, check)
}

pub(super) struct Checkerboard<B> {
    pub(super) layout: Layout,
    pub(super) backend: B,
}

impl<B: Backend> Checkerboard<B> {
    /// The sum of these units of `piece`, whose tile's `rows` are built.
    fn sum(
        &self,
        worker: &mut B::Worker,
        rows: &Shared<B::Row>,
        piece: usize,
        units: Range<usize>,
        check: Check,
    ) -> Result<u128> {
        let (tile, odd_rows) = self.layout.piece(piece);
        let (family, _, even_rows) = self.layout.tile(tile);
        let (height, mut sum) = (even_rows.len(), 0);
        for (line, &odd) in
            odd_rows.iter().enumerate().take(units.end.div_ceil(height)).skip(units.start / height)
        {
            let wanted: Vec<_> = (0..height)
                .filter(|row| {
                    units.contains(&(line * height + row)) && family.unit_weight(even_rows[*row], odd) > 0
                })
                .map(|row| (even_rows[row], rows.get(row)))
                .collect();
            if !wanted.is_empty() {
                sum += self.backend.units(worker, family, &wanted, odd, check)?;
            }
        }
        Ok(sum)
    }

    /// Room for the rows of the tile that `piece` is in.
    fn rows(&self, piece: usize) -> Arc<Shared<B::Row>> {
        Arc::new(Shared::new(self.layout.height(piece)))
    }
}

impl<B: Backend> Pieces for Checkerboard<B> {
    fn pieces(&self) -> &[Piece] {
        &self.layout.pieces
    }

    fn definition(&self) -> Vec<u32> {
        self.layout.definition()
    }

    fn share(&self, part: &Part) -> f64 {
        self.layout.unit_costs(part).map(|(_, cost)| cost).sum::<f64>() / self.layout.pieces[part.piece].cost
    }

    fn memory(&self, pending: &[usize], workers: usize, access: Access) -> u64 {
        self.layout.memory(pending, workers, access, B::SHEET_BYTES)
    }

    fn stand_ins(&self, longest: f64) -> Vec<usize> {
        self.layout.stand_ins(longest)
    }
}

impl<B: Backend> Engine for Checkerboard<B> {
    type Worker = B::Worker;
    /// A tile's rows, which live for as long as one of its tasks does.
    type Shared = Arc<Shared<B::Row>>;

    fn verify(&self, check: Check) -> Result<()> {
        self.backend.verify(&self.layout, check)
    }

    fn tasks<'a>(
        &'a self,
        pending: &'a [Part],
        _: usize,
    ) -> impl Iterator<Item = Task<Self::Shared>> + Send + 'a {
        self.layout.schedule(pending).into_iter().flat_map(|parts| {
            let rows = self.rows(parts[0].piece);
            parts.iter().map(move |part| Task { parts: vec![part.clone()], shared: rows.clone() })
        })
    }

    fn worker(&self, number: usize, is_sampler: bool) -> Result<B::Worker> {
        self.backend.worker(number, is_sampler)
    }

    fn prepare(&self, worker: &mut B::Worker, rows: &Self::Shared, piece: usize, check: Check) -> Result<()> {
        let (family, costs, even_rows) = self.layout.tile(self.layout.piece(piece).0);
        rows.build(check, |row| self.backend.row(worker, family, costs, even_rows[row]))
    }

    fn advance(
        &self,
        worker: &mut B::Worker,
        rows: &Self::Shared,
        part: &Part,
        allowance: f64,
        check: Check,
    ) -> Result<Slice> {
        let units = part.steps.start as usize..self.layout.reach(part, allowance);
        let value = self.sum(worker, rows, part.piece, units.clone(), check)?;
        let counted = Part { piece: part.piece, steps: part.steps.start..units.end as Step };
        Ok(Slice { end: counted.steps.end, value, effort: Some(counted.cost(self)) })
    }

    fn middle(&self, part: &Part) -> Option<Step> {
        self.layout.middle(part).map(|unit| unit as Step)
    }

    fn sample(&self, worker: &mut B::Worker, piece: usize, seed: u64, check: Check) -> Result<f64> {
        let ((tile, odd_rows), height) = (self.layout.piece(piece), self.layout.height(piece));
        let (rows, started) = (self.rows(piece), Instant::now());
        self.prepare(worker, &rows, piece, check)?;
        let planning = started.elapsed();
        let first = seed as usize % odd_rows.len() * height;
        self.sum(worker, &rows, piece, first..first + height, check)?;
        let units = started.elapsed() - planning;
        let on_host = planning.as_secs_f64() / self.layout.width(tile) as f64 + units.as_secs_f64();
        Ok(on_host.max(self.backend.card_seconds(worker)) * odd_rows.len() as f64)
    }
}
