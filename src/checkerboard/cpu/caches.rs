//! Which sheets a worker keeps.
//!
//! A colour whose sheets are few keeps them all, in a cache for each of its lists, and so can take one unit after
//! another. That needs no counts or tables for the units that wait. Otherwise its joins take turns with one cache, and
//! all of a batch's units go through each together.

use super::dense::SheetCache;
use super::plan::CpuPlan;
use crate::checkerboard::backend::Batch;
use crate::checkerboard::role::{ByRole, Role};
use crate::simd::Vector;

pub(super) struct Caches<V> {
    /// Empty for a colour that does not keep its sheets.
    kept: ByRole<Vec<SheetCache<V>>>,
    shared: SheetCache<V>,
}

impl<V: Vector> Caches<V> {
    pub(super) fn new() -> Self {
        Self { kept: ByRole::from_fn(|_| Vec::new()), shared: SheetCache::new() }
    }

    /// Moves on to a batch, and returns how many of its units each colour is to take together.
    pub(super) fn restart(&mut self, batch: &Batch<CpuPlan>) -> ByRole<usize> {
        let (joins, motions) = (&batch.family.joins, batch.motions.len());
        let keeps = batch.costs.keeps_sheets(batch.family, batch.key, motions);
        let ByRole { light, heavy } = &mut self.kept;
        light.resize_with(if keeps.light { joins.light.len() * motions } else { 0 }, SheetCache::new);
        heavy.resize_with(if keeps.heavy { joins.heavy.len() } else { 0 }, SheetCache::new);
        light.iter_mut().chain(heavy).chain([&mut self.shared]).for_each(SheetCache::restart);
        ByRole::from_fn(|role| if keeps[role] { 1 } else { batch.units.len() })
    }

    /// The cache for one of a colour's lists. It has a list for each join, and the light colour for each motion too.
    pub(super) fn get(&mut self, role: Role, list: usize) -> &mut SheetCache<V> {
        let kept = if role == Role::Light { &mut self.kept.light } else { &mut self.kept.heavy };
        kept.get_mut(list).unwrap_or(&mut self.shared)
    }
}
