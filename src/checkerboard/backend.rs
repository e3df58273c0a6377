//! What the processor and the cards have in common: the plans for a set of even rows, and batches of units.

use std::ops::Range;

use super::family::Family;
use super::join::{Join, Shape};
use super::model::{Costs, JoinCost};
use super::motion::{Motion, Motions};
use super::pins::Pinning;
use super::planner::PlanRequest;
use super::prices::Packing;
use super::quarter::{Parity, Set};
use super::role::Role;
use super::side::Key;
use crate::error::Result;
pub(super) use crate::run::Check;

/// Something that computes units.
pub(super) trait Backend: Sync + Sized {
    /// A join's plan, in the form that its inner loops read.
    type Plan: Send + Sync;
    /// One worker's buffers.
    type Worker: Send;

    /// A worker that `is_timed` also keeps track of [`Backend::card_seconds`].
    fn worker(&self, number: usize, is_timed: bool) -> Result<Self::Worker>;

    /// The plan for a request, or nothing if it has no leaf. A row of the join's table has `lane_groups` cells.
    fn plan(
        &self,
        worker: &mut Self::Worker,
        request: PlanRequest,
        packing: Packing,
        lane_groups: usize,
    ) -> Option<Self::Plan>;

    /// The sum of the values of a batch that is not empty.
    fn value(&self, worker: &mut Self::Worker, batch: &Batch<Self::Plan>, check: Check) -> Result<u128>;

    /// Runs before any piece, and fails if the results could not be trusted.
    fn verify(&self, _: Check) -> Result<()> {
        Ok(())
    }

    /// How long the worker's kernels since the last call would take while it shares its card.
    fn card_seconds(&self, _: &mut Self::Worker) -> f64 {
        0.0
    }

    /// What the units with these even rows share. It is built once, for all workers.
    fn plans(
        &self,
        worker: &mut Self::Worker,
        family: &Family,
        costs: &Costs,
        even_rows: Set,
    ) -> Plans<Self::Plan> {
        let (key, images) = (family.key(even_rows), family.images(even_rows));
        let mut plan_joins = |role: Role, unit_rows: Set| {
            let plan = |(join, cost): (&Join, &JoinCost)| {
                let (side, shape) = (&join.walked, join.shape(key));
                let request = PlanRequest {
                    side,
                    pinning: Pinning::new(side, unit_rows, cost.pins),
                    groups: shape.walked,
                };
                (shape.cells() > 0).then(|| self.plan(worker, request, cost.packing, shape.lanes))?
            };
            family.joins[role].iter().zip(&costs.joins[role]).map(plan).collect()
        };
        let heavy = plan_joins(Role::Heavy, even_rows);
        let moved = images.iter().map(|motion| moved(family, motion, Parity::Even, even_rows));
        let light = moved.map(|rows| plan_joins(Role::Light, rows)).collect();
        Plans { even_rows, key, images, light, heavy }
    }

    /// The sum of the values of a batch.
    fn units(&self, worker: &mut Self::Worker, batch: &Batch<Self::Plan>, check: Check) -> Result<u128> {
        if batch.units.is_empty() { Ok(0) } else { self.value(worker, batch, check) }
    }
}

fn moved(family: &Family, motion: Motion, parity: Parity, rows: Set) -> Set {
    motion.apply(family.n(), parity, rows).expect("a member is on the board")
}

/// The plans for one set of even rows, by join. One that is missing has no leaf.
pub(super) struct Plans<P> {
    even_rows: Set,
    key: Key,
    /// The light colour has plans for each of these motions of the rows.
    images: Motions,
    light: Vec<Vec<Option<P>>>,
    heavy: Vec<Option<P>>,
}

pub(super) struct Unit<'a, P> {
    plans: &'a Plans<P>,
    members: Motions,
    pub(super) key: Key,
    pub(super) weight: u16,
}

impl<'a, P> Unit<'a, P> {
    /// The plan for a light join, if this motion gives a member.
    pub(super) fn light_plan(&self, motion: Motion, join: usize) -> Option<&'a P> {
        self.members
            .contains(motion)
            .then(|| self.plans.light[self.plans.images.rank(motion)][join].as_ref())?
    }

    pub(super) fn heavy_plan(&self, join: usize) -> Option<&'a P> {
        self.plans.heavy[join].as_ref()
    }
}

/// Units with the same odd rows, which therefore share their lists and sheets.
pub(super) struct Batch<'a, P> {
    pub(super) family: &'a Family,
    pub(super) costs: &'a Costs,
    pub(super) odd_rows: Set,
    pub(super) units: Vec<Unit<'a, P>>,
    /// The largest key of any unit, and the motions that give a member of any.
    pub(super) key: Key,
    pub(super) motions: Motions,
}

impl<'a, P> Batch<'a, P> {
    /// The units that `odd_rows` makes with each of `plans`, without those that are known to be worth nothing.
    pub(super) fn new(
        family: &'a Family,
        costs: &'a Costs,
        plans: impl IntoIterator<Item = &'a Plans<P>>,
        odd_rows: Set,
    ) -> Self {
        let has_leaves = |joins: &Vec<Option<P>>| joins.iter().any(Option::is_some);
        let units: Vec<_> = (plans.into_iter())
            .filter(|plans| family.is_needed(plans.even_rows, odd_rows))
            .filter(|plans| has_leaves(&plans.heavy) && plans.light.iter().any(has_leaves))
            .map(|plans| Unit {
                plans,
                members: family.members(plans.even_rows, odd_rows),
                key: plans.key,
                weight: family.weight(plans.even_rows, odd_rows),
            })
            .collect();
        let key = units.iter().map(|unit| unit.key).max().unwrap_or(0);
        let motions = units.iter().fold(Motions::NONE, |all, unit| all | unit.members);
        Self { family, costs, odd_rows, units, key, motions }
    }

    /// The odd rows of the members that this motion gives.
    pub(super) fn moved_odd_rows(&self, motion: Motion) -> Set {
        moved(self.family, motion, Parity::Odd, self.odd_rows)
    }

    /// The light colour's groups for all the cells that any unit needs.
    pub(super) fn shape(&self) -> Shape {
        self.family.cells.shape(self.key)
    }

    /// Cuts the lane groups of those cells into stripes of about `width`, between orbits.
    pub(super) fn stripes(&self, width: usize) -> Vec<Range<Key>> {
        let groups = &self.family.cells.lanes.groups[..self.shape().lanes];
        let starts = groups.iter().step_by(width).map(|group| group.orbit);
        let mut bounds: Vec<_> = starts.chain(groups.last().map(|group| group.orbit + 1)).collect();
        bounds.dedup();
        bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }
}
