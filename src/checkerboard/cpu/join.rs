//! The hot loop: testing a branch's leaves against a block of lane placements.

use super::planes::MAX_PLANES;
use super::program::{Branch, RUN_LENGTHS};
use crate::checkerboard::plan::Pair;
use crate::simd::Vector;

/// The most runs that are credited between two calls of [`Credit::settle`].
pub(super) const RUNS_A_SETTLE: usize = 256;

/// What happens to the counts that a join finds.
pub(super) trait Credit<V> {
    /// Takes, for each byte of the block, the number of safe pairs that it makes with a run of this walked group.
    fn credit(&mut self, group: usize, counts: V);

    fn settle(&mut self) {}
}

/// Room for a branch's entries. Each is named by its offset in units of eight bytes, which an address
/// can be scaled by for free. Any 16-bit offset lies within the room, so reading one needs no check.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Entries([u64; (1 << 16) + 8]);

impl Entries {
    pub(super) const fn stride<V>() -> u16 {
        size_of::<V>() as u16 / 8
    }

    #[inline(always)]
    fn intersect<V: Vector>(&self, [first, second]: Pair) -> V {
        V::load(&self.0[usize::from(first)..]).and(V::load(&self.0[usize::from(second)..]))
    }

    #[inline(always)]
    pub(super) fn fill<V: Vector>(&mut self, pairs: &[Pair], branch: &Branch, planes: &[V; MAX_PLANES]) {
        let (stride, mut at) = (Self::stride::<V>(), 0);
        for &[falling, rising] in &pairs[branch.squares()] {
            let attacked =
                planes[usize::from(falling) % MAX_PLANES].or(planes[usize::from(rising) % MAX_PLANES]);
            at += stride;
            V::splat(u32::MAX).without(attacked).store(&mut self.0[usize::from(at)..]);
        }
        // The second of two products may be made from the first.
        for products in pairs[branch.products()].as_chunks().0 {
            for product in names(products) {
                at += stride;
                self.intersect::<V>(product).store(&mut self.0[usize::from(at)..]);
            }
        }
    }

    /// Credits every run of `branch`, whose entries have been filled.
    #[inline(always)]
    pub(super) fn walk<V: Vector>(&self, pairs: &[Pair], branch: &Branch, credit: &mut impl Credit<V>) {
        macro_rules! each_class {
            ($($class:literal)*) => {
                const { assert!([$($class),*].len() == RUN_LENGTHS.len()) };
                $(self.walk_runs::<V, { RUN_LENGTHS[$class] }>(&pairs[branch.runs($class)], credit);)*
            };
        }
        each_class!(0 1 2 3 4 5);
    }

    #[inline(always)]
    fn walk_runs<V: Vector, const LENGTH: usize>(&self, runs: &[Pair], credit: &mut impl Credit<V>) {
        for runs in runs.chunks((LENGTH + 1) * RUNS_A_SETTLE) {
            for run in runs.chunks_exact(LENGTH + 1) {
                let mut safe = [V::splat(0); LENGTH];
                for (safe, leaves) in safe.as_chunks_mut().0.iter_mut().zip(run[1..].as_chunks().0) {
                    let [first, second] = names(leaves);
                    *safe = [self.intersect(first), self.intersect(second)];
                }
                credit.credit(run[0][0].into(), V::count_ones(safe));
            }
            credit.settle();
        }
    }
}

/// Two pairs, fetched with one load. Loads are what the hot loop runs out of.
#[inline(always)]
fn names(pairs: &[Pair; 2]) -> [Pair; 2] {
    let all = u64::from_ne_bytes(*bytemuck::cast_ref(pairs));
    let name = |index: u32| {
        (all >> if cfg!(target_endian = "little") { 16 * index } else { 48 - 16 * index }) as u16
    };
    [[name(0), name(1)], [name(2), name(3)]]
}
