//! Guessing what a join costs, to choose its pins, weigh progress and compare methods.
//!
//! Nothing here changes a piece or its value. The guesses follow from n, the numbers of queens and the
//! open squares, so they carry over to boards too large to tune on.

use super::family::Family;
use super::quarter::Set;
use super::side::{Colour, Side};
use crate::board::bits;
use crate::simd::MAX_WORDS;

/// Less than a real cycle: it is fitted to whole counts from n = 14 to 19, where the choice of method depends on it.
const CYCLE_SECONDS: f64 = 0.15e-9;
/// Each half of a plan has at most three rows.
pub(super) const MAX_FREE_ROWS: usize = 6;

/// What the steps of a join cost on some device, in cycles. Pairs are for the light and the heavy colour.
#[derive(Clone, Copy)]
pub(super) struct Prices {
    /// The placements in a chunk, and in a block.
    pub(super) chunk: [f64; 2],
    pub(super) block: f64,
    /// The leaves that pad a run, on average.
    pub(super) padding: f64,
    /// For each block: a leaf, an entry, crediting a run, and starting a branch.
    pub(super) leaf: f64,
    pub(super) entry: f64,
    pub(super) credit: [f64; 2],
    pub(super) branch: f64,
    /// For each sheet: taking up a group, filtering a placement, and transposing one that is kept.
    pub(super) group: f64,
    pub(super) filtering: f64,
    pub(super) transposing: f64,
    /// Whether sheets that differ in their last pin share the filtering by the others.
    pub(super) shares_filtering: bool,
    /// The bytes of sheets that can be kept for the next unit.
    pub(super) kept_sheets: f64,
    /// The cells of a table that stay in the cache.
    pub(super) stripe_cells: usize,
}

impl Prices {
    /// How many of `lanes` groups to take at a time: whole vectors, in stripes that are about equal.
    pub(super) fn stripe(&self, walked: usize, lanes: usize) -> usize {
        /// A narrower stripe's last block would be too large a part of it.
        const NARROWEST: usize = 4 * MAX_WORDS;
        let widest = (self.stripe_cells / walked).max(NARROWEST.min(self.stripe_cells));
        lanes.div_ceil(lanes.div_ceil(widest)).next_multiple_of(MAX_WORDS)
    }
}

/// The expected shape of one side of a join.
struct Shape {
    /// The queens that have a choice of squares, and the columns that they choose from.
    queens: usize,
    width: f64,
    /// The share of those squares that is open.
    open: f64,
    /// The chance that two queens miss each other's diagonals.
    apart: f64,
    groups: f64,
}

impl Shape {
    fn of(side: &Side, black_rows: Set, groups: f64) -> Self {
        let quarter = &side.quarter;
        let choices = || quarter.open.iter().filter(|open| open.count_ones() > 1);
        let width = f64::from(choices().fold(0, |all, open| all | open).count_ones()).max(1.0);
        let squares: f64 = choices().map(|open| f64::from(open.count_ones())).sum();
        let queens = side.queens - forced_rows(side, black_rows);
        let apart = (-(2.7 + 0.08 * queens as f64) / quarter.n as f64).exp();
        Self { queens, width, open: squares / width / choices().count().max(1) as f64, apart, groups }
    }

    /// The placements of `queens` among `width` columns, with `pins` already there.
    fn placements(&self, queens: usize, width: f64, pins: usize) -> f64 {
        let choices =
            |queen: usize| (width - queen as f64).max(0.0) * self.open * self.apart.powi(queen as i32);
        (pins..pins + queens).map(choices).product()
    }

    fn group_size(&self) -> f64 {
        self.placements(self.queens, self.queens as f64, 0)
    }
}

/// A colour's join with some number of pins.
#[derive(Clone, Copy, Default)]
pub(super) struct JoinCost {
    pub(super) pins: usize,
    /// Cycles for a cell, for a walked group of a unit, and for a lane group of a tile's sheets and list.
    cell: f64,
    walked: f64,
    lanes: f64,
    /// The cycles and bytes that a walked group adds to a plan.
    planning: f64,
    pub(super) plan_bytes: f64,
    /// The bytes that a lane group adds to a list, and to the sheets.
    pub(super) list_bytes: f64,
    pub(super) sheet_bytes: f64,
}

impl JoinCost {
    /// `variety` is the share of all patterns of pin rows that one tile has.
    fn new(
        [walked, lanes]: [&Shape; 2],
        pins: usize,
        variety: f64,
        n: f64,
        role: usize,
        prices: &Prices,
    ) -> Self {
        let (leaves, free) = (walked.group_size(), walked.queens - pins);
        let branches = walked.placements(pins, walked.width, 0).max(1.0);
        let choices = walked.placements(pins, walked.queens as f64, 0).max(1.0);
        let runs = choices * (1.0 - (-leaves / choices).exp()) + leaves / 24.0;
        let half =
            |rows: usize| (2..=rows).map(|rows| walked.placements(rows, walked.width, pins)).sum::<f64>();
        let entries =
            free as f64 * walked.placements(1, walked.width, pins) + half(free / 2) + half(free.div_ceil(2));
        let entries = entries * branches / walked.groups;

        let crowding = (walked.queens + lanes.queens) as f64 / n;
        let survives = (-2.4 * lanes.queens as f64 / n / (1.0 - 0.8 * crowding)).exp();
        let full_chunks = lanes.group_size() * survives.powi(pins as i32) / prices.chunk[role];
        let blocks =
            (full_chunks + 0.5 + 0.5 * (-2.5 * full_chunks).exp()) * prices.chunk[role] / prices.block;

        // Crediting touches the table at random, and slows as that outgrows the caches.
        let stripe = lanes.groups.min(prices.stripe(walked.groups as usize, lanes.groups as usize) as f64);
        let credit = prices.credit[role] * (walked.groups * stripe / 30_000.0).max(1.0).powf(0.15);
        let a_block = (leaves + runs * prices.padding) * prices.leaf
            + runs * credit
            + entries * prices.entry
            + branches * prices.branch / walked.groups;
        let shared_pins = if prices.shares_filtering { pins.saturating_sub(1) } else { 0 };
        let filtered = lanes.group_size() * survives.powi(shared_pins as i32);
        let packing = branches
            * (prices.group + prices.filtering * filtered + prices.transposing * blocks * prices.block);
        let sheet_bytes = branches * blocks * prices.block * (n + 1.0) / 4.0;
        let kept = (prices.kept_sheets / (sheet_bytes * stripe)).min(1.0);
        // Each further pin parts a tile's rows into more classes, each with sheets of its own.
        let classes = 1.0 + (2f64.powi(pins as i32) - 1.0) * variety;
        Self {
            pins,
            cell: blocks * a_block + (1.0 - kept) * packing / walked.groups,
            walked: a_block / 2.0 * lanes.groups / stripe,
            lanes: kept * packing * classes + 4.0 * lanes.group_size() + 300.0,
            planning: 25.0 * leaves + 40.0 * (runs + entries) + 15.0 * branches,
            plan_bytes: 4.0 * (leaves + runs * (1.0 + prices.padding) + entries)
                + 80.0 * branches / walked.groups,
            list_bytes: 8.0 * lanes.group_size() + 16.0,
            sheet_bytes: sheet_bytes * stripe / lanes.groups,
        }
    }
}

/// The cheapest joins of a family.
pub(super) struct Costs {
    pub(super) joins: [JoinCost; 2],
}

impl Costs {
    /// For tiles of `height` sets of even rows.
    pub(super) fn of(family: &Family, height: usize, prices: &Prices) -> Self {
        let (even, odd) = (family.even_rows[0], family.odd_rows[0]);
        let mean = |count: &dyn Fn(Set) -> usize| {
            family.even_rows.iter().map(|&even| count(even) as f64).sum::<f64>()
                / family.even_rows.len() as f64
        };
        // Neighbouring rows agree in the middle of the board, so a small part of a family has few patterns.
        let variety = (4.0 * height as f64 / family.even_rows.len() as f64).min(1.0);
        let joins = [0, 1].map(|role| {
            let Colour { walked, lanes } = family.colours()[role];
            let n = walked.quarter.n as f64;
            let shape =
                |side: &Side, rows| Shape::of(side, rows, mean(&|even| side.groups_for(even)).max(1.0));
            let (walked, lanes) = (shape(walked, even), shape(lanes, odd));
            let a_unit = |cost: &JoinCost| {
                (cost.cell * lanes.groups + cost.walked) * walked.groups
                    + cost.lanes * lanes.groups / (0.7 * height as f64)
                    + cost.planning * walked.groups / family.odd_rows.len() as f64
            };
            let pins = walked.queens.saturating_sub(MAX_FREE_ROWS)..walked.queens.saturating_sub(3) + 1;
            let joins = pins.map(|pins| JoinCost::new([&walked, &lanes], pins, variety, n, role, prices));
            joins.min_by(|a, b| a_unit(a).total_cmp(&a_unit(b))).unwrap_or_default()
        });
        Self { joins }
    }

    /// The sum over both colours of `amount`, which is given their numbers of walked and lane groups.
    pub(super) fn total(
        &self,
        family: &Family,
        even_rows: Set,
        amount: impl Fn(&JoinCost, f64, f64) -> f64,
    ) -> f64 {
        let [walked, lanes] = family.shape(even_rows).map(|groups| groups as f64);
        amount(&self.joins[0], walked, lanes) + amount(&self.joins[1], lanes, walked)
    }

    pub(super) fn unit_seconds(&self, family: &Family, even_rows: Set) -> f64 {
        CYCLE_SECONDS
            * self.total(family, even_rows, |join, walked, lanes| {
                ((join.cell + 0.2) * lanes + join.walked) * walked + 1000.0
            })
    }

    /// For the lists and sheets of one set of odd rows, in a tile whose largest even rows are these.
    pub(super) fn packing_seconds(&self, family: &Family, even_rows: Set) -> f64 {
        let column_sets = f64::from(1 << (family.light.walked.quarter.n / 2));
        CYCLE_SECONDS
            * self.total(family, even_rows, |join, _, lanes| join.lanes * lanes + 15.0 * column_sets)
    }

    pub(super) fn planning_seconds(&self, family: &Family, even_rows: Set) -> f64 {
        CYCLE_SECONDS * self.total(family, even_rows, |join, walked, _| join.planning * walked + 5000.0)
    }
}

/// A side's rows, best pin first, and how many to pin so that `pins` of them have a choice.
///
/// A row with one open square is pinned for nothing. After those, central queens attack the most.
pub(super) fn pinning(side: &Side, black_rows: Set, pins: usize) -> (Vec<usize>, usize) {
    let quarter = &side.quarter;
    let mut rows: Vec<_> = bits(side.rows(black_rows)).collect();
    rows.sort_by_key(|&row| (quarter.open[row].count_ones() > 1, quarter.rows.offset(quarter.n, row).abs()));
    let pins = (forced_rows(side, black_rows) + pins)
        .clamp(rows.len().saturating_sub(MAX_FREE_ROWS), rows.len() - 1);
    (rows, pins)
}

fn forced_rows(side: &Side, black_rows: Set) -> usize {
    bits(side.rows(black_rows)).filter(|&row| side.quarter.open[row].count_ones() <= 1).count()
}
