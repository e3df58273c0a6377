//! Counting the light colour for some units, and bringing the counts to their tables.
//!
//! ```text
//! for each stripe, and each unit:
//!     for each light join:   count all of the unit's members, and fold that into its cells
//!     for each heavy join:   fold its cells, and weigh that into the join's table
//! ```

use std::ops::Range;

use super::counts::Counts;
use super::dense::{Adder, Scratch, SheetCache, Stripe};
use super::fold::Folder;
use super::plan::CpuPlan;
use super::table::Table;
use crate::checkerboard::backend::{Batch, Check, Unit};
use crate::checkerboard::prices::Packing;
use crate::checkerboard::role::{ByRole, Role};
use crate::checkerboard::side::{Key, Side};
use crate::error::Result;
use crate::simd::Vector;

pub(super) struct Light<V> {
    /// For each of the batch's motions, and within that for each join.
    lanes: Vec<SheetCache<V>>,
    /// The counts of all of a unit's cells, and those of a join that has a fold.
    cells: Counts<V>,
    stand_ins: Counts<V>,
}

/// Some of the light colour's lane groups, with each join's fold prepared for them.
pub(super) struct LightStripe<'a, V: Vector> {
    orbits: Range<Key>,
    folders: ByRole<Vec<Option<Folder<'a, V>>>>,
}

impl<'a, V: Vector> LightStripe<'a, V> {
    pub(super) fn all(batch: &Batch<'a, CpuPlan>) -> Vec<Self> {
        let (family, width) = (batch.family, batch.costs.prices.stripe_width(batch.shape(), Packing::Dense));
        let stripe = |orbits: Range<Key>| {
            let cells = family.cells.lanes.groups_in(&orbits);
            let folders = ByRole::from_fn(|role| {
                let folders = family.joins[role].iter().map(|join| {
                    Some(match (role, join.fold.as_ref()?) {
                        (Role::Light, fold) => {
                            Folder::new(fold, cells.clone(), join.lanes.groups_in(&orbits).start)
                        }
                        (Role::Heavy, fold) => Folder::new(fold, join.walked.groups_in(&orbits), cells.start),
                    })
                });
                folders.collect()
            });
            Self { orbits, folders }
        };
        batch.stripes(width).into_iter().map(stripe).collect()
    }

    /// The groups of `side` that are in the stripe, and that a unit with this key needs.
    fn groups(&self, side: &Side, key: Key) -> Range<usize> {
        let groups = side.groups_in(&self.orbits);
        groups.start..side.groups_up_to(key).clamp(groups.start, groups.end)
    }
}

impl<V: Vector> Light<V> {
    pub(super) fn new(digit_bits: u32) -> Self {
        Self { lanes: Vec::new(), cells: Counts::new(digit_bits), stand_ins: Counts::new(digit_bits) }
    }

    /// Moves on to a batch.
    pub(super) fn restart(&mut self, batch: &Batch<CpuPlan>) {
        let joins = batch.family.joins.light.len();
        self.lanes.resize_with(batch.motions.len() * joins, || SheetCache::new(Role::Light));
        let budget = batch.costs.prices.sheet_budget(self.lanes.len());
        for (motion, lanes) in batch.motions.iter().zip(self.lanes.chunks_mut(joins)) {
            lanes.iter_mut().for_each(|lanes| lanes.restart(batch.moved_odd_rows(motion), budget));
        }
    }

    /// Counts a unit's cells in a stripe. [`Light::weigh`] must come next.
    pub(super) fn count(
        &mut self,
        batch: &Batch<CpuPlan>,
        unit: &Unit<CpuPlan>,
        stripe: &mut LightStripe<V>,
        scratch: &mut Scratch,
        check: Check,
    ) -> Result<()> {
        let (whole, joins) = (&batch.family.cells, &batch.family.joins.light);
        self.cells.start(whole.shape(unit.key).walked, stripe.groups(&whole.lanes, unit.key));
        for (number, join) in joins.iter().enumerate() {
            let wanted = stripe.groups(&join.lanes, unit.key);
            if wanted.is_empty() {
                continue;
            }
            let own = Stripe { packed: stripe.groups(&join.lanes, batch.key), wanted: wanted.len() };
            let counts = if join.fold.is_some() {
                self.stand_ins.start(join.shape(unit.key).walked, wanted);
                &mut self.stand_ins
            } else {
                &mut self.cells
            };
            for (motion, lanes) in batch.motions.iter().zip(self.lanes.chunks_mut(joins.len())) {
                let Some(plan) = unit.light_plan(motion, number) else { continue };
                lanes[number].join(join, plan, &own, scratch, check, &mut Adder(counts))?;
            }
            if let Some(folder) = &mut stripe.folders.light[number] {
                self.stand_ins.mark_carries();
                folder.add(&self.stand_ins, &mut self.cells);
                self.stand_ins.clear();
            }
        }
        Ok(())
    }

    /// Moves what was just counted to the unit's tables, of which there is one for each heavy join.
    pub(super) fn weigh(
        &mut self,
        batch: &Batch<CpuPlan>,
        key: Key,
        stripe: &mut LightStripe<V>,
        tables: &mut [Table<V>],
    ) {
        let joins = &batch.family.joins.heavy;
        if let ([table], [None]) = (&mut *tables, &stripe.folders.heavy[..]) {
            return table.weigh(&mut self.cells);
        }
        self.cells.mark_carries();
        for (number, (join, table)) in joins.iter().zip(tables).enumerate() {
            self.stand_ins.start(join.shape(key).lanes, stripe.groups(&join.walked, key));
            let folder =
                stripe.folders.heavy[number].as_mut().expect("joins that share the cells have folds");
            folder.add(&self.cells, &mut self.stand_ins);
            table.weigh(&mut self.stand_ins);
        }
        self.cells.clear();
    }
}
