//! Counting the pieces, the same way for both methods, on the processor and on cards.

use std::sync::Arc;
use std::time::Instant;

use super::backend::{Backend, Batch, Plans};
use super::layout::Layout;
use super::shared::Shared;
use super::tile::is_planned;
use crate::error::Result;
use crate::run::{Access, Check, Engine, Part, Piece, Pieces, Probe, Slice, Step, Task};

pub(super) struct Checkerboard<B> {
    pub(super) layout: Layout,
    pub(super) backend: B,
}

/// A tile's plans, for each of its sets of even rows that needs any. They live as long as one of its tasks does.
pub(super) struct TilePlans<P> {
    tile: usize,
    plans: Shared<Option<Plans<P>>>,
}

impl<B: Backend> Checkerboard<B> {
    fn unplanned(&self, tile: usize) -> Arc<TilePlans<B::Plan>> {
        Arc::new(TilePlans { tile, plans: Shared::new(self.layout.tiles[tile].rows.len()) })
    }

    /// The value of a part that lies in `tile`, whose plans are built.
    fn sum(
        &self,
        worker: &mut B::Worker,
        tile: &TilePlans<B::Plan>,
        part: &Part,
        check: Check,
    ) -> Result<u128> {
        let Layout { cut, costs, tiles, .. } = &self.layout;
        let (family, costs) = (cut.family(part.piece), &costs[cut.band(part.piece).family]);
        let values = self.layout.tiers(part).map(|tier| {
            let plans =
                tier.rows.filter_map(|row| tile.plans.get(row - tiles[tile.tile].rows.start).as_ref());
            self.backend.units(worker, &Batch::new(family, costs, plans, tier.odd_rows), check)
        });
        values.sum()
    }
}

impl<B: Backend> Pieces for Checkerboard<B> {
    fn pieces(&self) -> &[Piece] {
        &self.layout.pieces
    }

    fn definition(&self) -> Vec<u32> {
        self.layout.cut.definition()
    }

    fn share(&self, part: &Part) -> f64 {
        self.layout.step_costs(part).map(|(_, cost)| cost).sum::<f64>() / self.layout.pieces[part.piece].cost
    }

    fn memory(&self, pending: &[usize], workers: usize, access: Access) -> u64 {
        self.layout.memory(pending, workers, access)
    }

    fn stand_ins(&self, longest: f64) -> Vec<usize> {
        self.layout.stand_ins(longest)
    }
}

impl<B: Backend> Engine for Checkerboard<B> {
    type Worker = B::Worker;
    type Shared = Arc<TilePlans<B::Plan>>;

    fn verify(&self, check: Check) -> Result<()> {
        self.backend.verify(check)
    }

    fn tasks<'a>(
        &'a self,
        pending: &'a [Part],
        _: usize,
    ) -> impl Iterator<Item = Task<Self::Shared>> + Send + 'a {
        self.layout.schedule(pending).into_iter().flat_map(move |(tile, parts)| {
            let (shared, own) =
                (self.unplanned(tile), parts.iter().map(move |part| self.layout.within(part, tile)));
            own.filter(|parts| !parts.is_empty()).map(move |parts| Task { parts, shared: shared.clone() })
        })
    }

    fn worker(&self, number: usize, is_sampler: bool) -> Result<B::Worker> {
        self.backend.worker(number, is_sampler)
    }

    fn prepare(&self, worker: &mut B::Worker, tile: &Self::Shared, piece: usize, check: Check) -> Result<()> {
        let Layout { cut, costs, tiles, .. } = &self.layout;
        let (family, costs) = (cut.family(piece), &costs[cut.band(piece).family]);
        let even_rows = &cut.even_rows(piece)[tiles[tile.tile].rows.clone()];
        tile.plans.build(check, |row| {
            is_planned(family, even_rows[row])
                .then(|| self.backend.plans(worker, family, costs, even_rows[row]))
        })
    }

    fn advance(
        &self,
        worker: &mut B::Worker,
        tile: &Self::Shared,
        part: &Part,
        allowance: f64,
        check: Check,
    ) -> Result<Slice> {
        let slice =
            Part { piece: part.piece, steps: part.steps.start..self.layout.reach(part, allowance) as Step };
        let value = self.sum(worker, tile, &slice, check)?;
        Ok(Slice { end: slice.steps.end, value, effort: Some(slice.cost(self)) })
    }

    fn middle(&self, part: &Part) -> Option<Step> {
        self.layout.middle(part).map(|step| step as Step)
    }

    fn sample(&self, worker: &mut B::Worker, probe: Probe, check: Check) -> Result<f64> {
        let (piece, (number, slice)) = (probe.piece, self.layout.sample(probe));
        let (tile, started) = (self.unplanned(number), Instant::now());
        self.prepare(worker, &tile, piece, check)?;
        let planning = started.elapsed();
        self.sum(worker, &tile, &slice, check)?;
        let counting = started.elapsed() - planning;

        let band = self.layout.cut.band(piece).pieces.clone();
        let band_cost: f64 = self.layout.pieces[band].iter().map(|piece| piece.cost).sum();
        let share_of_tile = slice.cost(self) * self.layout.tiles_of(piece).len() as f64 / band_cost;
        let on_host = planning.as_secs_f64() * share_of_tile + counting.as_secs_f64();
        Ok(on_host.max(self.backend.card_seconds(worker)) / self.share(&slice))
    }
}
