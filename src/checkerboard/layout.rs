//! Cutting a job's units into tiles and pieces.

use std::ops::Range;

use super::family::Family;
use super::model::{Costs, Prices};
use super::quarter::Set;
use crate::run::Piece;

/// Checkpoints rely on the pieces, so neither this nor `tile_height` may change.
const PIECES_AIMED_AT: usize = 16_384;

/// The most sets of even rows in a tile. More share a sheet's cost better, but their plans must fit in memory.
fn tile_height(n: usize) -> usize {
    (64 >> n.saturating_sub(25)).max(1)
}

/// Some of a family's sets of even rows, with its first `width` sets of odd rows: all that they need.
struct Tile {
    family: usize,
    even_rows: Range<usize>,
    width: usize,
    planning: f64,
}

/// All of a job's units. A piece is a tile's even rows with a stretch of its odd rows.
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
                tiles.push(Tile {
                    family: number,
                    planning: plans.sum::<f64>() / width as f64,
                    even_rows,
                    width,
                });
            }
        }
        let step = tiles.iter().map(|tile| tile.width).sum::<usize>().div_ceil(PIECES_AIMED_AT).max(1);
        let (pieces, stretches) = Default::default();
        let mut layout =
            Self { families, costs, pieces, tiles, stretches, stripe_cells: prices.stripe_cells };
        (0..layout.tiles.len()).for_each(|tile| layout.cut(tile, step));
        layout
    }

    fn cut(&mut self, tile: usize, step: usize) {
        let Tile { family: number, width, planning, .. } = self.tiles[tile];
        let (family, costs, even_rows) = self.tile(tile);
        let overhead = planning + costs.packing_seconds(family, largest(even_rows));
        let units: Vec<_> = (even_rows.iter())
            .map(|&even| {
                (even, family.shape(even).iter().product::<usize>(), costs.unit_seconds(family, even))
            })
            .collect();
        let stretches = (0..width).step_by(step).map(|start| start..width.min(start + step));
        let pieces: Vec<_> = (stretches.clone())
            .map(|stretch| {
                let mut piece = Piece { family: number, size: 1, cost: stretch.len() as f64 * overhead };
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

    /// The part of the cost of a tile's plans that falls to each set of odd rows.
    pub(super) fn planning(&self, tile: usize) -> f64 {
        self.tiles[tile].planning
    }

    /// A piece's tile and its sets of odd rows.
    pub(super) fn piece(&self, piece: usize) -> (usize, &[Set]) {
        let (tile, stretch) = self.stretches[piece].clone();
        (tile, &self.tile(tile).0.odd_rows[stretch])
    }

    /// The `pending` pieces by tile, in an order that goes through all of the families at one pace.
    /// Progress then stays true even where one family's cost is misjudged.
    pub(super) fn schedule<'a>(&self, pending: &'a [usize]) -> Vec<&'a [usize]> {
        let mut tiles = Vec::new();
        for family in pending.chunk_by(|&a, &b| self.pieces[a].family == self.pieces[b].family) {
            let own: Vec<_> = family.chunk_by(|&a, &b| self.stretches[a].0 == self.stretches[b].0).collect();
            let cost: f64 = family.iter().map(|&piece| self.pieces[piece].cost).sum();
            tiles.extend(
                own.iter()
                    .enumerate()
                    .map(|(rank, &tile)| ((rank as f64 + 0.5) / own.len() as f64, cost, tile)),
            );
        }
        tiles.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
        tiles.into_iter().map(|(_, _, tile)| tile).collect()
    }

    /// The host's peak: the plans of the tiles in hand, and each worker's lists, tables, and up to
    /// `sheet_bytes` of sheets a colour.
    pub(super) fn memory(&self, workers: usize, sheet_bytes: usize) -> u64 {
        let (mut plans, mut buffers) = (0f64, 0f64);
        for (family, costs, even_rows) in (0..self.tiles.len()).map(|tile| self.tile(tile)) {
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
        let tiles_in_hand = workers.min(1 + (workers * self.tiles.len()).div_ceil(self.pieces.len().max(1)));
        (tiles_in_hand as f64 * plans + workers.min(self.pieces.len()) as f64 * (buffers + 600e3)) as u64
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
