//! Taking a band's even rows in tiles, whose plans are in memory together.
//!
//! A tile's units with one set of odd rows are a batch, and share their sheets. So taller tiles are faster,
//! but take more memory. Tiles change no piece and no value.

use std::ops::Range;

use super::family::Family;
use super::model::Costs;
use super::motion::Motions;
use super::prices::{Packing, Prices};
use super::quarter::Set;

/// Beyond this, sharing gains little.
const TALLEST: usize = 128;
/// A worker's tables for a batch, before [`room`].
const TABLE_BYTES: f64 = 80e6;
/// What a cell of a table takes, with its padding.
const CELL_BYTES: f64 = 2.2;
/// A worker's buffers that are the same on any board.
const WORKER_BYTES: f64 = 600e3;

/// What a tile's plans may take. It grows with the rest of a count's memory, from n = 20 to 26.
fn plan_budget(n: usize) -> f64 {
    (750e6 / 2.5f64.powi(26 - n.min(26) as i32)).max(5e6)
}

/// What a worker's budgets for tables and sheets are multiplied by. Up to n = 26, more room saved only 3% of the
/// time. From n = 28 too little of it would cost a pin.
fn room(n: usize) -> f64 {
    if n < 28 { 1.0 } else { 5.0 / 3.0 }
}

/// Whether some unit with these even rows has to be computed.
pub(super) fn is_planned(family: &Family, even_rows: Set) -> bool {
    family.odd_rows[..family.width(even_rows)].iter().rev().any(|&odd| family.is_needed(even_rows, odd))
}

/// A family's costs, and the most even rows that a tile of it may have.
pub(super) fn price(family: &Family, prices: &Prices) -> (Costs, usize) {
    let room = room(family.n());
    let prices = &Prices { kept_sheets: prices.kept_sheets.map(|bytes| bytes * room), ..*prices };
    // A set of even rows is more likely to be in a tall band than in a short one.
    let usual_band = family
        .band_heights
        .iter()
        .map(|height| height * height)
        .sum::<usize>()
        .div_ceil(family.even_rows.len());
    let costs = Costs::of(family, usual_band.min(TALLEST), prices);
    let mean = |bytes: &dyn Fn(Set) -> f64| {
        family.even_rows.iter().map(|&even| bytes(even)).sum::<f64>() / family.even_rows.len() as f64
    };
    let by_plans = plan_budget(family.n()) / mean(&|even| costs.plan_bytes(family, even));
    let by_tables = room * TABLE_BYTES / mean(&|even| table_bytes(family, even));
    let tallest = (by_plans.min(by_tables) as usize).clamp(1, TALLEST);
    (if tallest < usual_band { Costs::of(family, tallest, prices) } else { costs }, tallest)
}

/// Cuts a band of this height into as few tiles as can be, all about equal.
pub(super) fn cut(height: usize, tallest: usize) -> impl Iterator<Item = Range<usize>> {
    let tiles = height.div_ceil(tallest);
    (0..tiles).map(move |tile| height * tile / tiles..height * (tile + 1) / tiles)
}

fn table_bytes(family: &Family, even_rows: Set) -> f64 {
    CELL_BYTES
        * family.joins.heavy.iter().map(|join| join.shape(family.key(even_rows)).cells() as f64).sum::<f64>()
}

pub(super) struct Tile {
    /// Which of the band's even rows it has.
    pub(super) rows: Range<usize>,
    /// The seconds that its plans take.
    pub(super) planning: f64,
    /// Each unit's share of those, and of its batches' lists and sheets.
    pub(super) overhead: f64,
    /// The bytes of its plans, and of a worker's buffers for it.
    pub(super) plan_bytes: f64,
    pub(super) worker_bytes: f64,
}

impl Tile {
    pub(super) fn new(family: &Family, costs: &Costs, band_rows: &[Set], rows: Range<usize>) -> Self {
        let mut tile =
            Self { rows, planning: 0.0, overhead: 0.0, plan_bytes: 0.0, worker_bytes: WORKER_BYTES };
        let planned: Vec<_> =
            band_rows[tile.rows.clone()].iter().copied().filter(|&even| is_planned(family, even)).collect();
        if planned.is_empty() {
            return tile;
        }
        let widest = family.widest(&planned);
        tile.planning = planned.iter().map(|&even| costs.planning_seconds(family, even)).sum();
        tile.plan_bytes = planned.iter().map(|&even| costs.plan_bytes(family, even)).sum();

        let (a_batch, mut seconds, mut units, mut most_motions) =
            (costs.batch(family, widest), tile.planning, 0, 0);
        for &odd in &family.odd_rows[..family.width(widest)] {
            let needed = planned.iter().filter(|&&even| family.is_needed(even, odd));
            let motions = needed
                .inspect(|_| units += 1)
                .fold(Motions::NONE, |all, &even| all | family.members(even, odd));
            seconds += if motions == Motions::NONE { 0.0 } else { a_batch.with_light_times(motions.len()) };
            most_motions = most_motions.max(motions.len());
        }
        tile.overhead = seconds / f64::from(units);

        // A small table is used for one unit after another.
        let cells = family.cells.shape(family.key(widest)).cells();
        let is_sparse = costs.joins.heavy.iter().any(|join| join.packing == Packing::Sparse);
        let tabled = if is_sparse || cells > costs.prices.stripe_cells { &planned[..] } else { &[widest] };
        tile.worker_bytes += costs.batch_bytes(family, widest, most_motions)
            + tabled.iter().map(|&even| table_bytes(family, even)).sum::<f64>()
            + 2.0 * CELL_BYTES * cells.min(costs.prices.stripe_cells) as f64;
        tile
    }
}
