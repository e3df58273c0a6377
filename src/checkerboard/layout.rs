//! What a job's pieces cost on some device, and the order in which their tiles are taken.

use std::ops::Range;

use super::cut::Cut;
use super::family::Family;
use super::model::{Amount, Costs};
use super::prices::Prices;
use super::quarter::Set;
use super::tile::{self, Tile};
use crate::run::{Access, Part, Piece, Step};

/// The seconds that it takes to pass over a step that is no unit, or a unit that is not needed.
const PASSING_OVER: f64 = 1e-9;

pub(super) struct Layout {
    pub(super) cut: Cut,
    pub(super) pieces: Vec<Piece>,
    /// By family.
    pub(super) costs: Vec<Costs>,
    pub(super) tiles: Vec<Tile>,
    /// By band.
    bands: Vec<PricedBand>,
}

struct PricedBand {
    tiles: Range<usize>,
    /// For each of its sets of even rows: a unit's own seconds, and its share of its tile's.
    units: Vec<Amount>,
    overheads: Vec<f64>,
    /// The most seconds that a unit with one member takes of its own.
    dearest_unit: f64,
}

impl Layout {
    pub(super) fn new(families: Vec<Family>, prices: &Prices) -> Self {
        Self::with_tiles(families, prices, tile::cut)
    }

    /// With `cut_band` to cut each band's even rows into tiles.
    pub(super) fn with_tiles(
        families: Vec<Family>,
        prices: &Prices,
        cut_band: impl Fn(&Family, &Costs, &[Set]) -> Vec<Range<usize>>,
    ) -> Self {
        let costs: Vec<_> = families.iter().map(|family| tile::price(family, prices)).collect();
        let (cut, mut tiles, mut bands) = (Cut::new(families), Vec::new(), Vec::new());
        for band in &cut.bands {
            let (family, costs, first) = (&cut.families[band.family], &costs[band.family], tiles.len());
            let even_rows = &family.even_rows[band.even_rows.clone()];
            let own = cut_band(family, costs, even_rows).into_iter();
            tiles.extend(own.map(|rows| Tile::new(family, costs, even_rows, rows)));
            let units: Vec<_> = even_rows.iter().map(|&even| costs.unit(family, even)).collect();
            bands.push(PricedBand {
                dearest_unit: units.iter().map(|unit| unit.with_light_times(1)).fold(0.0, f64::max),
                tiles: first..tiles.len(),
                units,
                overheads: tiles[first..]
                    .iter()
                    .flat_map(|tile| tile.rows.clone().map(|_| tile.overhead))
                    .collect(),
            });
        }
        let mut layout = Self { cut, pieces: Vec::new(), costs, tiles, bands };
        layout.pieces = (0..layout.cut.stretches.len()).map(|piece| layout.describe(piece)).collect();
        layout
    }

    fn describe(&self, piece: usize) -> Piece {
        let steps = (self.cut.height(piece) * self.cut.odd_rows(piece).len()) as Step;
        let cost = self.step_costs(&Part { piece, steps: 0..steps }).map(|(_, cost)| cost).sum();
        Piece { family: self.cut.band(piece).family, size: self.cut.size(piece), steps, cost }
    }

    /// Each step of `part`, and its cost.
    pub(super) fn step_costs(&self, part: &Part) -> impl Iterator<Item = (usize, f64)> + use<'_> {
        let (family, band) = (self.cut.family(part.piece), &self.bands[self.cut.stretches[part.piece].band]);
        let even_rows = self.cut.even_rows(part.piece);
        self.tiers(part).flat_map(move |Tier { odd_rows, rows, first_step }| {
            rows.map(move |row| {
                let cost = match family.is_needed(even_rows[row], odd_rows) {
                    true => {
                        band.units[row].with_light_times(family.members(even_rows[row], odd_rows).len())
                            + band.overheads[row]
                    }
                    false => PASSING_OVER,
                };
                (first_step + row, cost)
            })
        })
    }

    /// What `part` has of each tier.
    pub(super) fn tiers(&self, part: &Part) -> impl Iterator<Item = Tier> + use<'_> {
        let (odd_rows, height) = (self.cut.odd_rows(part.piece), self.cut.height(part.piece));
        let (start, end) = (part.steps.start as usize, part.steps.end as usize);
        (start / height..end.div_ceil(height)).map(move |tier| {
            let first_step = tier * height;
            let rows = start.saturating_sub(first_step)..height.min(end - first_step);
            Tier { odd_rows: odd_rows[tier], rows, first_step }
        })
    }

    /// About the most that one unit of a piece costs.
    pub(super) fn dearest_unit(&self, piece: usize) -> f64 {
        self.bands[self.cut.stretches[piece].band].dearest_unit
    }

    /// The numbers of a piece's tiles.
    pub(super) fn tiles_of(&self, piece: usize) -> Range<usize> {
        self.bands[self.cut.stretches[piece].band].tiles.clone()
    }

    /// The steps of `part` that are in one of its tiles.
    pub(super) fn within(&self, part: &Part, tile: usize) -> Vec<Part> {
        if self.tiles_of(part.piece).len() == 1 {
            return vec![part.clone()];
        }
        let own = &self.tiles[tile].rows;
        let steps = self.tiers(part).map(|tier| {
            let [start, end] = [tier.rows.start.max(own.start), tier.rows.end.min(own.end)];
            (tier.first_step + start) as Step..(tier.first_step + end) as Step
        });
        steps.filter(|steps| !steps.is_empty()).map(|steps| Part { piece: part.piece, steps }).collect()
    }

    /// Each tile that may have something `pending`, and the pending parts of its band. The order goes through all
    /// of the families at one pace, so that progress stays true even where one family's cost is misjudged.
    pub(super) fn schedule<'a>(&self, pending: &'a [Part]) -> Vec<(usize, &'a [Part])> {
        let mut bands = Vec::new();
        for family in pending.chunk_by(|a, b| self.pieces[a.piece].family == self.pieces[b.piece].family) {
            let own: Vec<_> =
                family.chunk_by(|a, b| self.tiles_of(a.piece) == self.tiles_of(b.piece)).collect();
            let cost: f64 = family.iter().map(|part| self.pieces[part.piece].cost).sum();
            let paced = own
                .iter()
                .enumerate()
                .map(|(rank, &band)| ((rank as f64 + 0.5) / own.len() as f64, cost, band));
            bands.extend(paced);
        }
        bands.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
        let tiles =
            |(_, _, parts): (_, _, &'a [Part])| self.tiles_of(parts[0].piece).map(move |tile| (tile, parts));
        bands.into_iter().flat_map(tiles).collect()
    }

    /// The host's peak for `pending`: the plans of the tiles in hand, and each worker's buffers.
    pub(super) fn memory(&self, pending: &[usize], workers: usize, access: Access) -> u64 {
        let mut bands: Vec<_> = pending.iter().map(|&piece| self.tiles_of(piece)).collect();
        let tasks: usize = bands.iter().map(Range::len).sum();
        bands.dedup();
        let tiles: Vec<_> = bands.into_iter().flat_map(|tiles| &self.tiles[tiles]).collect();
        let most = |bytes: fn(&Tile) -> f64| tiles.iter().map(|tile| bytes(tile)).fold(0.0, f64::max);

        let side_by_side = 1 + (workers * tiles.len()).div_ceil(tasks.max(1));
        let tiles_in_hand = match access {
            Access::Queue => side_by_side.min(workers).min(tiles.len()),
            Access::Static => (2 * workers - 1).min(tiles.len()),
            Access::Samples => workers,
        };
        let steps: Step = pending.iter().map(|&piece| self.pieces[piece].steps).sum();
        let busy = if matches!(access, Access::Samples) { workers } else { workers.min(steps as usize) };
        (tiles_in_hand as f64 * most(|tile| tile.plan_bytes) + busy as f64 * most(|tile| tile.worker_bytes))
            as u64
    }
}

/// Some of the steps that have one set of odd rows.
pub(super) struct Tier {
    pub(super) odd_rows: Set,
    /// Among the band's even rows.
    pub(super) rows: Range<usize>,
    /// The step that has the band's first even rows.
    pub(super) first_step: usize,
}

/// About what the pieces of the checkerboard method cost, without cutting them.
pub(super) fn expected_seconds(families: &[Family], prices: &Prices) -> f64 {
    let seconds = |family: &Family| {
        let height = family.band_heights[0];
        let costs = Costs::of(family, height, prices);
        let a_row = |&even: &Set| {
            let (own, shared) = (costs.unit(family, even), costs.batch(family, even));
            let a_unit = own.with_light_times(1) + shared.with_light_times(1) / height as f64;
            costs.planning_seconds(family, even) + family.width(even) as f64 * a_unit
        };
        family.even_rows.iter().map(a_row).sum::<f64>()
    };
    families.iter().map(seconds).sum()
}
