//! Running the pieces, the same way on the processor and on cards.

use std::sync::Arc;
use std::time::Instant;

use super::family::Family;
use super::layout::Layout;
use super::model::Costs;
use super::quarter::Set;
use super::shared::Shared;
use crate::error::Result;
use crate::run::{Engine, Piece, Run, Sampler};

/// Fails once the job should stop.
pub(super) type Check<'a> = &'a dyn Fn() -> Result<()>;

/// Something that computes units.
pub(super) trait Backend: Sync {
    /// What the units with one set of even rows share. It is built once, for all workers.
    type Row: Send + Sync;
    /// One worker's buffers.
    type Worker;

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
    /// A tile's rows, built together with any other worker that needs them.
    fn rows<'a>(
        &self,
        worker: &mut B::Worker,
        tile: usize,
        shared: &'a Shared<B::Row>,
        run: &Run,
    ) -> Result<Vec<(Set, &'a B::Row)>> {
        let (family, costs, even_rows) = self.layout.tile(tile);
        let build = |index: usize| {
            let row = self.backend.row(worker, family, costs, even_rows[index]);
            run.advance(costs.planning_seconds(family, even_rows[index]));
            row
        };
        let rows = shared.all(|| run.check(), build)?;
        Ok(even_rows.iter().copied().zip(rows).collect())
    }

    fn units(
        &self,
        worker: &mut B::Worker,
        family: &Family,
        rows: &[(Set, &B::Row)],
        odd_rows: Set,
        check: Check,
    ) -> Result<u128> {
        let rows: Vec<_> =
            rows.iter().copied().filter(|&(even, _)| family.unit_weight(even, odd_rows) > 0).collect();
        if rows.is_empty() { Ok(0) } else { self.backend.units(worker, family, &rows, odd_rows, check) }
    }

    fn piece(&self, worker: &mut B::Worker, piece: usize, shared: &Shared<B::Row>, run: &Run) -> Result<()> {
        let (tile, odd_rows) = self.layout.piece(piece);
        let (family, check) = (self.layout.tile(tile).0, || run.check());
        let (rows, mut value) = (self.rows(worker, tile, shared, run)?, 0);
        for &odd in odd_rows {
            value += self.units(worker, family, &rows, odd, &check)?;
            run.advance(self.layout.pieces[piece].cost / odd_rows.len() as f64 - self.layout.planning(tile));
        }
        run.finish(piece, value);
        Ok(())
    }
}

impl<B: Backend> Engine for Checkerboard<B> {
    fn pieces(&self) -> &[Piece] {
        &self.layout.pieces
    }

    fn compute(&self, pending: &[usize], run: &Run) -> Result<()> {
        self.backend.verify(&self.layout, &|| run.check())?;
        // A tile's rows live for as long as one of its pieces holds them.
        let tasks = self.layout.schedule(pending).into_iter().flat_map(|pieces| {
            let shared = Arc::new(Shared::new(self.layout.tile(self.layout.piece(pieces[0]).0).2.len()));
            pieces.iter().map(move |&piece| (piece, shared.clone()))
        });
        run.share(tasks, |number| {
            let mut worker = self.backend.worker(number, false)?;
            Ok(move |(piece, shared): (usize, Arc<Shared<B::Row>>)| {
                self.piece(&mut worker, piece, &shared, run)
            })
        })
    }

    fn sampler<'a>(&'a self, number: usize, run: &'a Run) -> Result<Sampler<'a>> {
        let mut worker = self.backend.worker(number, true)?;
        Ok(Box::new(move |piece, seed| {
            let (tile, odd_rows) = self.layout.piece(piece);
            let ((family, _, even_rows), check) = (self.layout.tile(tile), || run.check());
            let (shared, started) = (Shared::new(even_rows.len()), Instant::now());
            let rows = self.rows(&mut worker, tile, &shared, run)?;
            let planning = started.elapsed();
            self.units(&mut worker, family, &rows, odd_rows[seed as usize % odd_rows.len()], &check)?;
            let units = started.elapsed() - planning;
            let on_host = planning.as_secs_f64() / self.layout.width(tile) as f64 + units.as_secs_f64();
            Ok(on_host.max(self.backend.card_seconds(&mut worker)) * odd_rows.len() as f64)
        }))
    }

    fn memory(&self, workers: usize) -> u64 {
        self.layout.memory(workers, B::SHEET_BYTES)
    }
}
