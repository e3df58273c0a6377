//! Guessing what a join costs, to choose its pins and its packing, weigh progress and compare methods.
//!
//! Nothing here changes a piece or its value. `odds` says how many placements to expect, this counts the steps
//! that they lead to, and a device's `Prices` say what each step costs.

use super::family::Family;
use super::join::{Join, Shape};
use super::odds::Odds;
use super::pins::MAX_FREE_ROWS;
use super::prices::{JoinPrices, Packing, Prices};
use super::quarter::Set;
use super::role::{ByRole, Role};
use super::side::Side;

/// With fewer free rows, a branch has too few leaves to be worth a sheet.
const FEWEST_FREE_ROWS: usize = 3;
/// A group has one bundle, and one more for each so many leaves: between the processor's 16 and a card's 64.
const LEAVES_PER_BUNDLE: f64 = 24.0;
/// A group's last chunk is half empty on average, and all but empty if the group is far shorter than a chunk.
/// This is how fast the one case gives way to the other, by a group's length in chunks.
const SHORT_GROUP_DECAY: f64 = 2.5;
/// Crediting slows by this power of a stripe's cells, beyond the number that fits the nearest cache. Fitted
/// to units of n = 22 to 26.
const CACHED_CELLS: f64 = 30_000.0;
const CREDIT_SLOWING: f64 = 0.15;
/// The share of a tile's even rows that make a unit with a given set of odd rows, in the batches that take
/// most of the time.
const BATCH_SHARE: f64 = 0.7;
/// Neighbouring rows agree in the middle of the board. So a tile has every pattern of pin rows only if it is
/// at least this share of its family.
const VARIED_TILE: f64 = 0.25;

/// The host's work around the joins, in cycles, from profiles of whole counts. No choice hangs on these.
mod host {
    /// Listing: a placement, a wanted group, and any set of columns.
    pub(super) const PLACEMENT: f64 = 4.0;
    pub(super) const GROUP: f64 = 300.0;
    pub(super) const COLUMN_SET: f64 = 15.0;
    /// Planning: a leaf, a bundle or an entry, a group in each branch, and starting.
    pub(super) const LEAF: f64 = 25.0;
    pub(super) const BUNDLE_OR_ENTRY: f64 = 40.0;
    pub(super) const GROUP_PER_BRANCH: f64 = 15.0;
    pub(super) const PLAN: f64 = 5000.0;
    /// Weighing a cell, folding one, and starting a unit's join.
    pub(super) const CELL: f64 = 0.2;
    pub(super) const FOLDED_CELL: f64 = 1.0;
    pub(super) const JOIN: f64 = 1000.0;
}

/// The bytes of a leaf, a bundle or an entry in a plan; of a branch's own record, roughly; and of a placement and a
/// group in a list.
const PAIR_BYTES: f64 = 4.0;
const BRANCH_BYTES: f64 = 80.0;
const PLACEMENT_BYTES: f64 = 8.0;
const GROUP_BYTES: f64 = 16.0;

/// A family's join, as it is in the average unit.
struct Typical {
    n: f64,
    walked: Odds,
    lanes: Odds,
    walked_groups: f64,
    lane_groups: f64,
    /// The share of all patterns of pin rows that one tile has.
    variety: f64,
    /// The units that share a list, and those that share a plan.
    units_per_list: f64,
    units_per_plan: f64,
    /// The lists that share the room for kept sheets.
    lists: f64,
}

/// What a plan has for each walked group.
struct PlanSize {
    /// Of the whole plan, each with a sheet.
    branches: f64,
    leaves: f64,
    bundles: f64,
    entries: f64,
}

impl Typical {
    fn new(family: &Family, role: Role, join: &Join, height: usize) -> Self {
        let sets = family.even_rows.len() as f64;
        let mean_groups = |side: &Side| {
            let groups = family.even_rows.iter().map(|&even| side.groups_up_to(family.key(even)));
            (groups.sum::<usize>() as f64 / sets).max(1.0)
        };
        let mean_motions =
            || family.even_rows.iter().map(|&even| family.images(even).len()).sum::<usize>() as f64 / sets;
        Self {
            n: family.n() as f64,
            walked: Odds::of(&join.walked, family.even_rows[0]),
            lanes: Odds::of(&join.lanes, family.odd_rows[0]),
            walked_groups: mean_groups(&join.walked),
            lane_groups: mean_groups(&join.lanes),
            variety: (height as f64 / sets / VARIED_TILE).min(1.0),
            units_per_list: BATCH_SHARE * height as f64,
            units_per_plan: family.odd_rows.len() as f64,
            lists: match role {
                Role::Light => mean_motions() * family.joins.light.len() as f64,
                Role::Heavy => 1.0,
            },
        }
    }

    fn plan_size(&self, pins: usize) -> PlanSize {
        let (walked, free) = (&self.walked, self.walked.queens - pins);
        let (leaves, branches) = (walked.group_size(), walked.placements(pins, walked.columns, 0).max(1.0));
        // A group's leaves fall at random into the branches whose pins are on its columns.
        let own_branches = walked.placements(pins, walked.queens as f64, 0).max(1.0);
        let bundles = own_branches * (1.0 - (-leaves / own_branches).exp()) + leaves / LEAVES_PER_BUNDLE;
        let on_rows = |rows: usize| walked.placements(rows, walked.columns, pins);
        let products = |half: usize| (2..=half).map(on_rows).sum::<f64>();
        let entries = free as f64 * on_rows(1) + products(free / 2) + products(free.div_ceil(2));
        PlanSize { branches, leaves, bundles, entries: entries * branches / self.walked_groups }
    }

    /// The placements of a lane group that so many pins leave safe.
    fn survivors(&self, pins: usize) -> f64 {
        self.lanes.group_size() * self.lanes.survival(&self.walked).powi(pins as i32)
    }

    fn cost(&self, pins: usize, join: &JoinPrices, prices: &Prices) -> JoinCost {
        let PlanSize { branches, leaves, bundles, entries } = self.plan_size(pins);
        let branches_per_group = branches / self.walked_groups;
        let shape = Shape { walked: self.walked_groups as usize, lanes: self.lane_groups as usize };
        let stripe = self.lane_groups.min(prices.stripe_width(shape, join.packing) as f64);

        // What a lane group takes of one sheet.
        let chunks = self.survivors(pins) / join.chunk;
        let empty_part = match join.packing {
            Packing::Dense => (1.0 + (-SHORT_GROUP_DECAY * chunks).exp()) / 2.0,
            Packing::Sparse => 0.0,
        };
        let placements = (chunks + empty_part) * join.chunk;

        // A walked group against one block of each of its sheets.
        let slowing = (self.walked_groups * stripe / CACHED_CELLS).max(1.0).powf(CREDIT_SLOWING);
        let a_block = (leaves + bundles * join.padding) * join.leaf
            + bundles * join.credit * slowing
            + entries * join.entry
            + branches_per_group * join.branch;

        // A lane group's part in all the sheets of a plan. Those that cannot be kept are packed for each unit.
        let filtered = self.survivors(if prices.shares_filtering { pins.saturating_sub(1) } else { 0 });
        let sheet_cycles =
            branches * (join.group + join.filtering * filtered + join.transposing * placements);
        let (sheet_bytes, shared) = match (join.packing, prices.kept_sheets) {
            (Packing::Dense, Some(budget)) => {
                let bytes = branches * placements * (self.n + 1.0) / 4.0;
                (bytes * stripe / self.lane_groups, (budget / (self.lists * bytes * stripe)).min(1.0))
            }
            _ => (0.0, 1.0),
        };
        // Each further pin parts a tile's rows into more classes, each with sheets of its own.
        let classes = 1.0 + (2f64.powi(pins as i32) - 1.0) * self.variety;

        let pairs = match join.packing {
            Packing::Dense => leaves + bundles * (1.0 + join.padding),
            // A leaf's group is half a pair.
            Packing::Sparse => 1.5 * leaves,
        };
        JoinCost {
            pins,
            packing: join.packing,
            cell: placements / prices.block * a_block + (1.0 - shared) * sheet_cycles / self.walked_groups,
            // A stripe's last block is half empty.
            walked: a_block / 2.0 * self.lane_groups / stripe,
            lanes: shared * sheet_cycles * classes + host::PLACEMENT * self.lanes.group_size() + host::GROUP,
            planning: host::LEAF * leaves
                + host::BUNDLE_OR_ENTRY * (bundles + entries)
                + host::GROUP_PER_BRANCH * branches,
            plan_bytes: PAIR_BYTES * (pairs + entries) + BRANCH_BYTES * branches_per_group,
            list_bytes: PLACEMENT_BYTES * self.lanes.group_size() + GROUP_BYTES,
            sheet_bytes,
        }
    }

    /// A unit's share of everything.
    fn cycles(&self, cost: &JoinCost) -> f64 {
        (cost.cell * self.lane_groups + cost.walked + cost.planning / self.units_per_plan)
            * self.walked_groups
            + cost.lanes * self.lane_groups / self.units_per_list
    }

    fn cheapest(&self, role: Role, prices: &Prices) -> JoinCost {
        let queens = self.walked.queens;
        let pins = queens.saturating_sub(MAX_FREE_ROWS)..=queens.saturating_sub(FEWEST_FREE_ROWS);
        let sparse = prices.sparse.iter().filter(|_| role == Role::Heavy && self.is_crowded(prices));
        let kinds = std::iter::once(&prices.dense[role]).chain(sparse);
        let costs = kinds.flat_map(|join| pins.clone().map(move |pins| self.cost(pins, join, prices)));
        costs.min_by(|a, b| self.cycles(a).total_cmp(&self.cycles(b))).expect("there is a way to pin")
    }

    /// Whether safe pairs are so rare that visiting them costs less than finding them.
    fn is_crowded(&self, prices: &Prices) -> bool {
        (self.walked.queens + self.lanes.queens) as f64 >= self.n / 2.0 + prices.sparse_from
    }
}

/// One way to do a join, and what it costs.
#[derive(Clone, Copy, Debug)]
pub(super) struct JoinCost {
    pub(super) pins: usize,
    pub(super) packing: Packing,
    /// Cycles for a cell, for a walked group of a unit, and for a lane group of a batch's list and sheets.
    cell: f64,
    walked: f64,
    lanes: f64,
    /// The cycles and bytes that a walked group adds to a plan.
    planning: f64,
    plan_bytes: f64,
    /// The bytes that a lane group adds to a list, and to the sheets that are kept.
    list_bytes: f64,
    sheet_bytes: f64,
}

/// The cheapest way to do each of a family's joins.
pub(super) struct Costs {
    pub(super) joins: ByRole<Vec<JoinCost>>,
    pub(super) prices: Prices,
}

impl Costs {
    /// For tiles of `height` sets of even rows.
    pub(super) fn of(family: &Family, height: usize, prices: &Prices) -> Self {
        let cheapest = |role, join| Typical::new(family, role, join, height).cheapest(role, prices);
        let joins =
            ByRole::from_fn(|role| family.joins[role].iter().map(|join| cheapest(role, join)).collect());
        Self { joins, prices: *prices }
    }

    /// Makes every join pin one more queen. No value changes, but hardly a step of the way to it stays.
    pub(super) fn add_pin(&mut self) {
        self.joins.light.iter_mut().chain(&mut self.joins.heavy).for_each(|join| join.pins += 1);
    }

    #[cfg(feature = "gpu")]
    pub(super) fn pin_exactly(&mut self, pins: ByRole<usize>) {
        self.joins.light.iter_mut().for_each(|join| join.pins = pins.light);
        self.joins.heavy.iter_mut().for_each(|join| join.pins = pins.heavy);
    }

    /// The sum of `amount` over each colour's joins, in units with these even rows.
    fn total(
        &self,
        family: &Family,
        even_rows: Set,
        amount: impl Fn(&Join, &JoinCost, Shape) -> f64,
    ) -> Amount {
        let key = family.key(even_rows);
        Amount(ByRole::from_fn(|role| {
            let joins = family.joins[role].iter().zip(&self.joins[role]);
            joins.map(|(join, cost)| amount(join, cost, join.shape(key))).sum()
        }))
    }

    /// The seconds that a unit takes, by its members.
    pub(super) fn unit(&self, family: &Family, even_rows: Set) -> Amount {
        self.total(family, even_rows, |join, cost, shape| {
            let cell = cost.cell + host::CELL + join.fold.as_ref().map_or(0.0, |_| host::FOLDED_CELL);
            self.prices.cycle_seconds
                * (cell * shape.cells() as f64 + cost.walked * shape.walked as f64 + host::JOIN)
        })
    }

    /// The seconds that a batch's lists and sheets take, by its motions. These are its widest even rows.
    pub(super) fn batch(&self, family: &Family, even_rows: Set) -> Amount {
        let column_sets = f64::from(1 << (family.n() / 2));
        self.total(family, even_rows, |_, cost, shape| {
            self.prices.cycle_seconds * (cost.lanes * shape.lanes as f64 + host::COLUMN_SET * column_sets)
        })
    }

    /// The bytes of those lists and sheets, in a batch with so many motions.
    pub(super) fn batch_bytes(&self, family: &Family, even_rows: Set, motions: usize) -> f64 {
        /// A list is built from one of about its size, and filtered into shorter ones. The sparse join also tags it.
        const LIST_COPIES: f64 = 3.0;
        /// Vectors of sheets have room to spare.
        const SPARE_ROOM: f64 = 1.5;

        let lists = self.total(family, even_rows, |_, cost, shape| {
            LIST_COPIES
                * cost.list_bytes
                * shape.lanes.min(self.prices.stripe_width(shape, cost.packing)) as f64
        });
        let Amount(sheets) = self
            .total(family, even_rows, |_, cost, shape| SPARE_ROOM * cost.sheet_bytes * shape.lanes as f64);
        let kept = |bytes: f64| bytes.min(self.prices.sheet_budget(1) as f64);
        lists.with_light_times(motions) + kept(sheets.light * motions as f64) + kept(sheets.heavy)
    }

    pub(super) fn planning_seconds(&self, family: &Family, even_rows: Set) -> f64 {
        let cycles =
            self.total(family, even_rows, |_, cost, shape| cost.planning * shape.walked as f64 + host::PLAN);
        self.prices.cycle_seconds * cycles.with_light_times(family.images(even_rows).len())
    }

    pub(super) fn plan_bytes(&self, family: &Family, even_rows: Set) -> f64 {
        let bytes = self.total(family, even_rows, |_, cost, shape| cost.plan_bytes * shape.walked as f64);
        bytes.with_light_times(family.images(even_rows).len())
    }
}

/// Seconds or bytes, of which the light colour's are needed once for each motion.
#[derive(Clone, Copy)]
pub(super) struct Amount(ByRole<f64>);

impl Amount {
    pub(super) fn with_light_times(self, motions: usize) -> f64 {
        self.0.heavy + self.0.light * motions as f64
    }
}
