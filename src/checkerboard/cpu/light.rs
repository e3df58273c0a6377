//! Counting the light colour for some units, and bringing the counts to their tables.
//!
//! ```text
//! for each stripe:
//!     for each light join:   count all members of the units
//!     for each unit:
//!         fold its joins' counts into its cells
//!         for each heavy join:   fold its cells, and weigh that into the join's table
//! ```

use std::ops::Range;

use super::caches::Caches;
use super::counts::Counts;
use super::dense::{Adder, Pass, Scratch, Stripe};
use super::fold::Folder;
use super::plan::CpuPlan;
use super::table::Table;
use crate::checkerboard::backend::{Batch, Check, Unit};
use crate::checkerboard::role::{ByRole, Role};
use crate::checkerboard::side::{Key, Side};
use crate::error::Result;
use crate::simd::Vector;

pub(super) struct Light<V> {
    /// By join, and then for each of the units that are counted together.
    counts: Vec<Vec<Counts<V>>>,
    /// What one unit's counts are folded into: all of its cells, and from those a heavy join's.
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
        let family = batch.family;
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
        let width = batch.shape().lanes.div_ceil(batch.costs.stripes(family, batch.key).light);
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
        Self { counts: Vec::new(), cells: Counts::new(digit_bits), stand_ins: Counts::new(digit_bits) }
    }

    /// Counts a stripe of some units. [`Light::weigh`] must come next, for each of them.
    pub(super) fn count(
        &mut self,
        batch: &Batch<CpuPlan>,
        units: &[Unit<CpuPlan>],
        stripe: &LightStripe<V>,
        caches: &mut Caches<V>,
        scratch: &mut Scratch,
        check: Check,
    ) -> Result<()> {
        let joins = &batch.family.joins.light;
        self.counts.resize_with(joins.len(), Vec::new);
        for (number, (join, counts)) in joins.iter().zip(&mut self.counts).enumerate() {
            counts.resize_with(counts.len().max(units.len()), || Counts::new(self.cells.digit_bits));
            for (unit, counts) in units.iter().zip(&mut *counts) {
                counts.start(join.shape(unit.key).walked, stripe.groups(&join.lanes, unit.key));
            }
            for (list, motion) in (number * batch.motions.len()..).zip(batch.motions.iter()) {
                let passes = units.iter().zip(&mut *counts).filter_map(|(unit, counts)| {
                    let (plan, wanted) = (unit.light_plan(motion, number)?, counts.columns.len());
                    (wanted > 0).then(|| Pass::new(plan, wanted, Adder(counts)))
                });
                let groups = &join.lanes.groups[stripe.groups(&join.lanes, batch.key)];
                let own = Stripe { join, role: Role::Light, odd_rows: batch.moved_odd_rows(motion), groups };
                caches.get(Role::Light, list).join(&own, &mut Vec::from_iter(passes), scratch, check)?;
            }
        }
        Ok(())
    }

    /// Moves the counts of one of those units to its tables, of which there is one for each heavy join.
    pub(super) fn weigh(
        &mut self,
        batch: &Batch<CpuPlan>,
        (unit, key): (usize, Key),
        stripe: &mut LightStripe<V>,
        tables: &mut [Table<V>],
    ) {
        let (whole, joins) = (&batch.family.cells, &batch.family.joins.heavy);
        let cells = if let [None] = stripe.folders.light[..] {
            &mut self.counts[0][unit]
        } else {
            self.cells.start(whole.shape(key).walked, stripe.groups(&whole.lanes, key));
            for (counts, folder) in self.counts.iter_mut().zip(stripe.folders.light.iter_mut().flatten()) {
                counts[unit].mark_carries();
                folder.add(&counts[unit], &mut self.cells);
                counts[unit].clear();
            }
            &mut self.cells
        };
        if let ([table], [None]) = (&mut *tables, &stripe.folders.heavy[..]) {
            return table.weigh(cells);
        }
        cells.mark_carries();
        for (number, (join, table)) in joins.iter().zip(tables).enumerate() {
            self.stand_ins.start(join.shape(key).lanes, stripe.groups(&join.walked, key));
            let folder =
                stripe.folders.heavy[number].as_mut().expect("joins that share the cells have folds");
            folder.add(cells, &mut self.stand_ins);
            table.weigh(&mut self.stand_ins);
        }
        cells.clear();
    }
}
