//! Taking a band's even rows in tiles, whose plans are in memory together.
//!
//! A tile's units with one set of odd rows are a batch, and share their sheets. So taller tiles are faster,
//! but take more memory. Tiles change no piece and no value.

use std::ops::Range;

use super::family::Family;
use super::join::Join;
use super::model::Costs;
use super::motion::Motions;
use super::prices::Prices;
use super::quarter::Set;
use super::role::Role;
use super::side::Key;

/// Beyond this, sharing gains little.
const TALLEST: usize = 128;
/// A worker's tables for a batch.
const TABLE_BYTES: f64 = 80e6;
/// What a cell of a table takes, with its padding.
const CELL_BYTES: f64 = 2.2;
/// A worker's buffers that are the same on any board.
const WORKER_BYTES: f64 = 600e3;

/// What a tile's plans may take. It grows with the rest of a count's memory, from n = 21 to 27.
fn plan_budget(n: usize) -> f64 {
    (750e6 * 2.5f64.powi(n as i32 - 26)).clamp(5e6, 900e6)
}

/// Whether some unit with these even rows has to be computed.
pub(super) fn is_planned(family: &Family, even_rows: Set) -> bool {
    family.odd_rows[..family.width(even_rows)].iter().rev().any(|&odd| family.is_needed(even_rows, odd))
}

/// A family's costs, for the tiles that it will have.
pub(super) fn price(family: &Family, prices: &Prices) -> Costs {
    // A set of even rows is more likely to be in a tall band than in a short one.
    let squares: usize = family.band_heights.iter().map(|height| height * height).sum();
    let usual_band = squares.div_ceil(family.even_rows.len()).min(TALLEST);
    let costs = Costs::of(family, usual_band, prices);
    let tiles: f64 = family.even_rows.iter().map(|&even| share_of_tile(family, &costs, even)).sum();
    let usual_tile = (family.even_rows.len() as f64 / tiles) as usize;
    if usual_tile < usual_band { Costs::of(family, usual_tile.max(1), prices) } else { costs }
}

/// How much of a tile's room these even rows take. The widest take ten times what the narrowest do.
fn share_of_tile(family: &Family, costs: &Costs, even_rows: Set) -> f64 {
    let plans = costs.plan_bytes(family, even_rows) / plan_budget(family.n());
    plans.max(table_bytes(family, even_rows) / TABLE_BYTES).clamp(1.0 / TALLEST as f64, 1.0)
}

/// Cuts a band into as few tiles as there is room for, all about equally full.
pub(super) fn cut(family: &Family, costs: &Costs, band_rows: &[Set]) -> Vec<Range<usize>> {
    let shares: Vec<_> = band_rows.iter().map(|&even| share_of_tile(family, costs, even)).collect();
    let total: f64 = shares.iter().sum();
    let (fullness, mut before, mut tiles) = (total / total.ceil(), 0.0, Vec::<Range<usize>>::new());
    for (row, share) in shares.into_iter().enumerate() {
        let is_full = before + share / 2.0 >= fullness * tiles.len() as f64;
        match tiles.last_mut() {
            Some(tile) if !is_full => tile.end += 1,
            _ => tiles.push(row..row + 1),
        }
        before += share;
    }
    tiles
}

fn cell_bytes(joins: &[Join], key: Key) -> f64 {
    CELL_BYTES * joins.iter().map(|join| join.shape(key).cells() as f64).sum::<f64>()
}

fn table_bytes(family: &Family, even_rows: Set) -> f64 {
    cell_bytes(&family.joins.heavy, family.key(even_rows))
}

/// What a worker needs for a batch of these even rows, with so many motions.
fn worker_bytes(family: &Family, costs: &Costs, even_rows: &[Set], motions: usize) -> f64 {
    let key = family.key(family.widest(even_rows));
    let (keeps, stripes) =
        (costs.keeps_sheets(family, key, motions), costs.stripes(family, key).light as f64);
    let in_hand = |role: Role| match keeps[role] {
        true => cell_bytes(&family.joins[role], key),
        false => even_rows.iter().map(|&even| cell_bytes(&family.joins[role], family.key(even))).sum(),
    };
    // Light counts are for one stripe, and are folded into one more copy of its cells.
    let counts = (in_hand(Role::Light) + cell_bytes(std::slice::from_ref(&family.cells), key)) / stripes;
    costs.batch_bytes(family, key, motions) + counts + in_hand(Role::Heavy)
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
        tile.worker_bytes += worker_bytes(family, costs, &planned, most_motions);
        tile
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checkerboard::cpu::PRICES;
    use crate::checkerboard::tests::by_slides;

    #[test]
    fn tiles_cover_their_band_and_overflow_by_less_than_one_set_of_rows() {
        for family in [24, 27].into_iter().flat_map(by_slides) {
            let costs = price(&family, &PRICES);
            for band in family.bands().map(|band| &family.even_rows[band]) {
                let tiles = cut(&family, &costs, band);
                assert!(tiles.iter().cloned().flatten().eq(0..band.len()));
                let shares =
                    |rows: Range<usize>| band[rows].iter().map(|&even| share_of_tile(&family, &costs, even));
                let largest = shares(0..band.len()).fold(0.0, f64::max);
                assert!(tiles.into_iter().all(|tile| shares(tile).sum::<f64>() <= 1.0 + largest));
            }
        }
    }
}
