//! The hot loop: testing a branch's leaves against one block, a bundle at a time.

use super::sheet::Block;
use crate::checkerboard::cpu::entries::Entries;
use crate::checkerboard::cpu::plan::{BUNDLE_LENGTHS, DenseBranch, LONGEST_BUNDLE};
use crate::checkerboard::planner::Pair;
use crate::simd::Vector;

/// The most safe pairs that a byte of a block can make with one bundle.
pub(super) const MAX_BYTE_COUNT: usize = 8 * LONGEST_BUNDLE;
/// The most bundles that are credited between two calls of [`Credit::settle`].
pub(super) const BUNDLES_PER_SETTLE: usize = 256;

const _: () = assert!(MAX_BYTE_COUNT <= u8::MAX as usize, "a byte holds a bundle's count");

/// Where a join's counts go.
pub(in crate::checkerboard::cpu) trait Sink<V> {
    /// Walks `branch`, whose entries have been filled from `block`. Each of `shuffles` says
    /// which word goes where, to line the block's chunks up with their groups: see `sheet`.
    fn take(&mut self, entries: &Entries, branch: &DenseBranch, block: &Block, shuffles: &[V]);
}

/// What happens to the counts of one block.
pub(super) trait Credit<V> {
    /// Takes, for each byte of the block, the safe pairs that it makes with a bundle of this walked group.
    fn credit(&mut self, group: usize, counts: V);

    fn settle(&mut self) {}
}

/// Credits every bundle of `branch`.
#[inline(always)]
pub(super) fn walk<V: Vector>(entries: &Entries, branch: &DenseBranch, credit: &mut impl Credit<V>) {
    macro_rules! each_class {
        ($($class:literal)*) => {
            const { assert!([$($class),*].len() == BUNDLE_LENGTHS.len()) };
            $(walk_bundles::<V, { BUNDLE_LENGTHS[$class] }>(entries, branch.bundles($class), credit);)*
        };
    }
    each_class!(0 1 2 3 4 5);
}

#[inline(always)]
fn walk_bundles<V: Vector, const LENGTH: usize>(
    entries: &Entries,
    bundles: &[Pair],
    credit: &mut impl Credit<V>,
) {
    debug_assert!(bundles.len().is_multiple_of(1 + LENGTH));
    for bundles in bundles.chunks((1 + LENGTH) * BUNDLES_PER_SETTLE) {
        for bundle in bundles.chunks_exact(1 + LENGTH) {
            let ([group, _], leaves) = (bundle[0], &bundle[1..]);
            let mut safe = [V::splat(0); LENGTH];
            for (safe, leaves) in safe.as_chunks_mut().0.iter_mut().zip(leaves.as_chunks().0) {
                *safe = entries.intersect_two(leaves);
            }
            credit.credit(group.into(), V::count_ones(safe));
        }
        credit.settle();
    }
}
