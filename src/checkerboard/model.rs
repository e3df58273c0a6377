//! Guessing what a join costs, to choose its pins and its packing, weigh progress and compare methods.
//!
//! Nothing here changes a piece or its value. `odds` says how many placements to expect, this counts the steps
//! that they lead to, and a device's `Prices` say what each step costs.

use super::family::Family;
use super::join::{Join, Shape};
use super::odds::Odds;
use super::pins::{MAX_FREE_ROWS, PINS_AFTER_STEM, PINS_TO_LIST_APART};
use super::prices::{JoinPrices, Packing, Prices};
use super::quarter::Set;
use super::role::{ByRole, Role};
use super::side::{Key, Side};

/// With fewer free rows, a branch has too few leaves to be worth a sheet.
const FEWEST_FREE_ROWS: usize = 3;
/// With fewer pins the sparse join saves no time, and it needs a table for every unit of a batch.
const FEWEST_SPARSE_PINS: usize = 2;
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
/// A list is built from one of about its size, and filtered into shorter ones.
const LIST_COPIES: f64 = 3.0;
/// The sparse join also tags it.
const SPARSE_LIST_COPIES: f64 = 4.5;
/// The first pin that attacks least leaves a list of this many times the usual length.
const LONGEST_LIST: f64 = 2.0;
/// Vectors of sheets have room to spare.
const SPARE_ROOM: f64 = 1.5;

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
    fn new(family: &Family, join: &Join, height: usize) -> Self {
        let sets = family.even_rows.len() as f64;
        let mean_groups = |side: &Side| {
            let groups = family.even_rows.iter().map(|&even| side.groups_up_to(family.key(even)));
            (groups.sum::<usize>() as f64 / sets).max(1.0)
        };
        Self {
            n: family.n() as f64,
            walked: Odds::of(&join.walked, family.even_rows[0]),
            lanes: Odds::of(&join.lanes, family.odd_rows[0]),
            walked_groups: mean_groups(&join.walked),
            lane_groups: mean_groups(&join.lanes),
            variety: (height as f64 / sets / VARIED_TILE).min(1.0),
            units_per_list: BATCH_SHARE * height as f64,
            units_per_plan: family.odd_rows.len() as f64,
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

        // A lane group's part in all the sheets of a plan.
        let filtered = self.survivors(if prices.shares_filtering { pins.saturating_sub(1) } else { 0 });
        let sheet_cycles =
            branches * (join.group + join.filtering * filtered + join.transposing * placements);
        let stems =
            self.walked.placements(pins.saturating_sub(PINS_AFTER_STEM), self.walked.columns, 0).max(1.0);
        let sheet_bytes = match (join.packing, prices.kept_sheets) {
            (Packing::Dense, Some(_)) => branches / stems * placements * (self.n + 1.0) / 4.0,
            _ => 0.0,
        };
        let (lists, listed, copies) = match join.packing {
            Packing::Sparse if pins >= PINS_TO_LIST_APART => {
                (self.walked.columns, LONGEST_LIST * self.survivors(1), SPARSE_LIST_COPIES)
            }
            Packing::Sparse => (1.0, self.survivors(0), SPARSE_LIST_COPIES),
            Packing::Dense => (1.0, self.survivors(0), LIST_COPIES),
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
            cell: placements / prices.block * a_block,
            // A stripe's last block is half empty.
            walked: a_block / 2.0 * self.lane_groups / stripe,
            lanes: sheet_cycles * classes + lists * (host::PLACEMENT * listed + host::GROUP),
            planning: host::LEAF * leaves
                + host::BUNDLE_OR_ENTRY * (bundles + entries)
                + host::GROUP_PER_BRANCH * branches,
            plan_bytes: PAIR_BYTES * (pairs + entries) + BRANCH_BYTES * branches_per_group,
            lane_bytes: copies * (PLACEMENT_BYTES * listed + GROUP_BYTES) + SPARE_ROOM * sheet_bytes,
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
        let costs = costs.filter(|cost| cost.packing == Packing::Dense || cost.pins >= FEWEST_SPARSE_PINS);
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
    /// The bytes that a lane group adds to a worker's lists and sheets.
    lane_bytes: f64,
}

/// The cheapest way to do each of a family's joins.
pub(super) struct Costs {
    pub(super) joins: ByRole<Vec<JoinCost>>,
    pub(super) prices: Prices,
}

impl Costs {
    /// For tiles of `height` sets of even rows.
    pub(super) fn of(family: &Family, height: usize, prices: &Prices) -> Self {
        let cheapest = |role, join| Typical::new(family, join, height).cheapest(role, prices);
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

    /// The stripes of a batch with this key: the most that any join of each colour needs.
    pub(super) fn stripes(&self, family: &Family, key: Key) -> ByRole<usize> {
        let stripes = |(join, cost): (&Join, &JoinCost)| {
            join.shape(key).lanes.div_ceil(self.prices.stripe_width(join.shape(key), cost.packing))
        };
        ByRole::from_fn(|role| {
            family.joins[role].iter().zip(&self.joins[role]).map(stripes).fold(1, usize::max)
        })
    }

    /// The bytes of each join's list and sheets, for one stripe.
    fn lane_bytes(&self, family: &Family, key: Key, role: Role) -> impl Iterator<Item = f64> {
        let stripes = self.stripes(family, key)[role] as f64;
        let joins = family.joins[role].iter().zip(&self.joins[role]);
        joins.map(move |(join, cost)| cost.lane_bytes * join.shape(key).lanes as f64 / stripes)
    }

    /// Whether each colour keeps all its sheets from one unit to the next, in a batch with this key and so many motions.
    pub(super) fn keeps_sheets(&self, family: &Family, key: Key, motions: usize) -> ByRole<bool> {
        let are_few = |role, lists: usize| {
            let has_one_stem =
                |cost: &JoinCost| cost.packing == Packing::Dense && cost.pins <= PINS_AFTER_STEM;
            let bytes = lists as f64 * self.lane_bytes(family, key, role).sum::<f64>();
            self.prices
                .kept_sheets
                .is_none_or(|most| self.joins[role].iter().all(has_one_stem) && bytes <= most)
        };
        let (light, stripes) = (are_few(Role::Light, motions), self.stripes(family, key));
        ByRole { light, heavy: light && stripes.light == 1 && stripes.heavy == 1 && are_few(Role::Heavy, 1) }
    }

    /// The bytes of such a batch's lists and sheets.
    pub(super) fn batch_bytes(&self, family: &Family, key: Key, motions: usize) -> f64 {
        let (keeps, lists) = (self.keeps_sheets(family, key, motions), ByRole { light: motions, heavy: 1 });
        let (mut kept, mut shared) = (0.0, 0.0);
        for role in Role::BOTH {
            match keeps[role] {
                true => kept += lists[role] as f64 * self.lane_bytes(family, key, role).sum::<f64>(),
                false => shared = self.lane_bytes(family, key, role).fold(shared, f64::max),
            }
        }
        kept + shared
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
