//! Cutting a job's units into tiles and pieces.

use std::ops::Range;

use super::family::Family;
use super::model::{Costs, Prices};
use super::quarter::Set;
use crate::run::{Access, Part, Piece, Step};

/// Checkpoints rely on the pieces, so neither this nor `tile_height` may change.
const PIECES_AIMED_AT: usize = 16_384;

/// Units that cost less than this many seconds together are not worth parting, or handing to a thief.
const SHORTEST_SLICE: f64 = 0.5e-3;
/// Lines share nothing, so a slice takes several only while it stays under this cost.
const BRIEF_SLICE: f64 = 0.05;

/// The most sets of even rows in a tile. More share a sheet's cost better, but their plans must fit in memory.
fn tile_height(n: usize) -> usize {
    (64 >> n.saturating_sub(25)).max(1)
}

/// Some of a family's sets of even rows, with its first `width` sets of odd rows: all that they need.
struct Tile {
    family: usize,
    even_rows: Range<usize>,
    width: usize,
    /// The cost of its plans, over its width.
    planning: f64,
    /// That, and the cost of the lists and sheets that the units of a line share.
    line_cost: f64,
}

/// All of a job's units. A piece is a tile's even rows with a stretch of its odd rows.
///
/// A *line* is the units of a tile that have one set of odd rows. A piece's steps are its units, a line after
/// another, and within a line in the order of the tile's even rows. Checkpoints rely on that too.
pub(super) struct Layout {
    pub(super) families: Vec<Family>,
    pub(super) costs: Vec<Costs>,
    pub(super) pieces: Vec<Piece>,
    tiles: Vec<Tile>,
    stretches: Vec<(usize, Range<usize>)>,
    stripe_cells: usize,
}

impl Layout {
    pub(super) fn new(families: Vec<Family>, prices: &Prices) -> Self {
        let (mut tiles, mut costs) = (Vec::new(), Vec::new());
        for (number, family) in families.iter().enumerate() {
            let (count, height) = (family.even_rows.len(), even_height(family));
            costs.push(Costs::of(family, height, prices));
            for start in (0..count).step_by(height) {
                let even_rows = start..count.min(start + height);
                let width = width(family, largest(&family.even_rows[even_rows.clone()]));
                let plans = family.even_rows[even_rows.clone()]
                    .iter()
                    .map(|&even| costs[number].planning_seconds(family, even));
                let planning = plans.sum::<f64>() / width as f64;
                let packing =
                    costs[number].packing_seconds(family, largest(&family.even_rows[even_rows.clone()]));
                tiles.push(Tile {
                    family: number,
                    even_rows,
                    width,
                    planning,
                    line_cost: planning + packing,
                });
            }
        }
        let step = tiles.iter().map(|tile| tile.width).sum::<usize>().div_ceil(PIECES_AIMED_AT).max(1);
        let stripe_cells = prices.stripe_cells;
        let mut layout =
            Self { families, costs, pieces: Vec::new(), tiles, stretches: Vec::new(), stripe_cells };
        (0..layout.tiles.len()).for_each(|tile| layout.cut(tile, step));
        layout
    }

    fn cut(&mut self, tile: usize, step: usize) {
        let Tile { family: number, width, line_cost, .. } = self.tiles[tile];
        let (family, costs, even_rows) = self.tile(tile);
        let units: Vec<_> = (even_rows.iter())
            .map(|&even| {
                (even, family.shape(even).iter().product::<usize>(), costs.unit_seconds(family, even))
            })
            .collect();
        let stretches = (0..width).step_by(step).map(|start| start..width.min(start + step));
        let pieces: Vec<_> = (stretches.clone())
            .map(|stretch| {
                let steps = (stretch.len() * units.len()) as Step;
                let mut piece =
                    Piece { family: number, size: 1, steps, cost: stretch.len() as f64 * line_cost };
                for &(even, cells, seconds) in &units {
                    let odd_rows = family.odd_rows[stretch.clone()].iter();
                    let count = odd_rows.filter(|&&odd| family.unit_weight(even, odd) > 0).count();
                    piece.size += count as u64 * cells as u64;
                    piece.cost += count as f64 * seconds;
                }
                piece
            })
            .collect();
        self.pieces.extend(pieces);
        self.stretches.extend(stretches.map(|stretch| (tile, stretch)));
    }

    /// A tile's family and its sets of even rows.
    pub(super) fn tile(&self, tile: usize) -> (&Family, &Costs, &[Set]) {
        let Tile { family, ref even_rows, .. } = self.tiles[tile];
        (&self.families[family], &self.costs[family], &self.families[family].even_rows[even_rows.clone()])
    }

    /// The number of sets of odd rows in a tile.
    pub(super) fn width(&self, tile: usize) -> usize {
        self.tiles[tile].width
    }

    /// The number of units in each line of a piece.
    pub(super) fn height(&self, piece: usize) -> usize {
        self.tiles[self.stretches[piece].0].even_rows.len()
    }

    /// A piece's tile and its sets of odd rows.
    pub(super) fn piece(&self, piece: usize) -> (usize, &[Set]) {
        let (tile, stretch) = self.stretches[piece].clone();
        (tile, &self.tile(tile).0.odd_rows[stretch])
    }

    /// See [`Pieces::definition`](crate::run::Pieces::definition).
    pub(super) fn definition(&self) -> Vec<u32> {
        let sets = self.families.iter().flat_map(|family| family.even_rows.iter().chain(&family.odd_rows));
        let bounds = self.stretches.iter().flat_map(|(tile, odd_rows)| {
            let even_rows = &self.tiles[*tile].even_rows;
            [even_rows.start, even_rows.end, odd_rows.start, odd_rows.end].map(|bound| bound as u32)
        });
        sets.copied().chain(bounds).collect()
    }

    /// Makes every join pin one more queen. No value changes, but hardly a step of the way to it stays.
    pub(super) fn add_pin(&mut self) {
        self.costs.iter_mut().flat_map(|costs| &mut costs.joins).for_each(|join| join.pins += 1);
    }

    /// Each unit of `part` by its step, and its cost.
    pub(super) fn unit_costs(&self, part: &Part) -> impl Iterator<Item = (usize, f64)> {
        let (tile, odd_rows) = self.piece(part.piece);
        let (family, costs, even_rows) = self.tile(tile);
        let overhead = self.tiles[tile].line_cost / even_rows.len() as f64;
        (part.steps.start as usize..part.steps.end as usize).map(move |unit| {
            let (even, odd) = (even_rows[unit % even_rows.len()], odd_rows[unit / even_rows.len()]);
            let has_weight = family.unit_weight(even, odd) > 0;
            (unit, overhead + if has_weight { costs.unit_seconds(family, even) } else { 0.0 })
        })
    }

    /// The unit before which a slice of `part` ends. It parts a line only to stay within `allowance`.
    pub(super) fn reach(&self, part: &Part, allowance: f64) -> usize {
        let (allowance, height) = (allowance.max(SHORTEST_SLICE), self.height(part.piece));
        let (start, end, brief) =
            (part.steps.start as usize, part.steps.end as usize, allowance.min(BRIEF_SLICE));
        if self.pieces[part.piece].cost <= if end <= height { allowance } else { brief } {
            return end;
        }
        let mut spent = 0.0;
        let is_too_far = |&(unit, cost): &(usize, f64)| {
            spent += cost;
            unit > start && spent > if unit % height == 0 { brief } else { allowance }
        };
        self.unit_costs(part).find(is_too_far).map_or(end, |(unit, _)| unit)
    }

    /// The unit at which the cost of `part` is halved best: one that begins a line, if any is near enough.
    pub(super) fn middle(&self, part: &Part) -> Option<usize> {
        /// Two halves may be this uneven, as a share of the whole, for the sake of whole lines.
        const NEAR: f64 = 0.2;

        let mut total = 0.0;
        let before = |(unit, cost)| {
            total += cost;
            (unit, total - cost)
        };
        let cuts: Vec<_> = self.unit_costs(part).map(before).skip(1).collect();
        let unevenness = |&(unit, before): &(usize, f64)| {
            (before / total - 0.5).abs() + if unit % self.height(part.piece) == 0 { 0.0 } else { NEAR }
        };
        let best = cuts.into_iter().min_by(|a, b| unevenness(a).total_cmp(&unevenness(b)));
        best.filter(|_| total >= 2.0 * SHORTEST_SLICE).map(|(unit, _)| unit)
    }

    /// A sample is a tile's plans and one of its lines. Where that costs more than `longest`, the piece of the
    /// same family that comes nearest to it stands in.
    pub(super) fn stand_ins(&self, longest: f64) -> Vec<usize> {
        let sample_cost = |piece: usize| {
            let (tile, lines) = self.piece(piece);
            self.tiles[tile].planning * self.width(tile) as f64 + self.pieces[piece].cost / lines.len() as f64
        };
        let (mut stand_ins, all): (_, Vec<_>) = (Vec::new(), (0..self.pieces.len()).collect());
        for family in all.chunk_by(|&a, &b| self.pieces[a].family == self.pieces[b].family) {
            let mut by_cost = family.to_vec();
            by_cost.sort_by(|&a, &b| sample_cost(a).total_cmp(&sample_cost(b)));
            let affordable = by_cost.partition_point(|&piece| sample_cost(piece) <= longest).max(1);
            let nearest = by_cost[affordable - 1];
            stand_ins.extend(
                family
                    .iter()
                    .map(|&piece| if sample_cost(piece) > sample_cost(nearest) { nearest } else { piece }),
            );
        }
        stand_ins
    }

    /// The `pending` parts by tile, in an order that goes through all of the families at one pace.
    /// Progress then stays true even where one family's cost is misjudged.
    pub(super) fn schedule<'a>(&self, pending: &'a [Part]) -> Vec<&'a [Part]> {
        let mut tiles = Vec::new();
        for family in pending.chunk_by(|a, b| self.pieces[a.piece].family == self.pieces[b.piece].family) {
            let own: Vec<_> =
                family.chunk_by(|a, b| self.piece(a.piece).0 == self.piece(b.piece).0).collect();
            let cost: f64 = family.iter().map(|part| self.pieces[part.piece].cost).sum();
            tiles.extend(
                own.iter()
                    .enumerate()
                    .map(|(rank, &tile)| ((rank as f64 + 0.5) / own.len() as f64, cost, tile)),
            );
        }
        tiles.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
        tiles.into_iter().map(|(_, _, tile)| tile).collect()
    }

    /// The host's peak for `pending`: the plans of the tiles in hand, and each worker's lists, tables, and up
    /// to `sheet_bytes` of sheets a colour.
    pub(super) fn memory(
        &self,
        pending: &[usize],
        workers: usize,
        access: Access,
        sheet_bytes: usize,
    ) -> u64 {
        let mut tiles: Vec<_> = pending.iter().map(|&piece| self.piece(piece).0).collect();
        tiles.dedup();
        let (mut plans, mut buffers) = (0f64, 0f64);
        for (family, costs, even_rows) in tiles.iter().map(|&tile| self.tile(tile)) {
            let plan = |&even: &Set| costs.total(family, even, |join, walked, _| join.plan_bytes * walked);
            plans = plans.max(even_rows.iter().map(plan).sum());
            let lanes = costs.total(family, largest(even_rows), |join, _, lanes| {
                3.0 * join.list_bytes * lanes + (sheet_bytes as f64).min(1.5 * join.sheet_bytes * lanes)
            });
            let cells = even_rows.iter().map(|&even| family.shape(even).iter().product::<usize>());
            let largest = cells.clone().max().unwrap_or(0);
            let cells = if largest > self.stripe_cells { cells.sum() } else { largest };
            buffers = buffers.max(lanes + 3.0 * cells as f64);
        }
        let side_by_side = 1 + (workers * tiles.len()).div_ceil(pending.len().max(1));
        let tiles_in_hand = match access {
            Access::Queue => side_by_side.min(workers).min(tiles.len()),
            Access::Static => (2 * workers - 1).min(tiles.len()),
            Access::Samples => workers,
        };
        let units: Step = pending.iter().map(|&piece| self.pieces[piece].steps).sum();
        let busy = if matches!(access, Access::Samples) { workers } else { workers.min(units as usize) };
        (tiles_in_hand as f64 * plans + busy as f64 * (buffers + 600e3)) as u64
    }
}

/// About what `Layout::new` would find that all of the pieces cost, without cutting them.
pub(super) fn expected_seconds(families: &[Family], prices: &Prices) -> f64 {
    let seconds = |family: &Family| {
        let height = even_height(family);
        let costs = Costs::of(family, height, prices);
        let a_row = |&even: &Set| {
            let a_unit =
                costs.unit_seconds(family, even) + costs.packing_seconds(family, even) / height as f64;
            costs.planning_seconds(family, even) + width(family, even) as f64 * a_unit
        };
        family.even_rows.iter().map(a_row).sum::<f64>()
    };
    families.iter().map(seconds).sum()
}

/// The height that gives a family as few tiles as can be, all about equal.
fn even_height(family: &Family) -> usize {
    let count = family.even_rows.len();
    count.div_ceil(count.div_ceil(tile_height(family.light.walked.quarter.n)))
}

/// The number of sets of odd rows that symmetry leaves for these even rows.
fn width(family: &Family, even_rows: Set) -> usize {
    family.odd_rows.partition_point(|&odd| family.symmetry.unit_weight(even_rows, odd) > 0)
}

/// The even rows that need the most groups and the most odd rows.
pub(super) fn largest(even_rows: &[Set]) -> Set {
    even_rows.iter().copied().max().unwrap_or(0)
}
