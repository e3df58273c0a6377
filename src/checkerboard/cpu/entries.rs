//! A branch's entries for one block: for each half of a leaf, the lane placements that it leaves safe.

use crate::checkerboard::planner::Pair;
use crate::simd::Vector;

/// A mask has at most this many diagonals.
pub(super) const MAX_PLANES: usize = 64;

/// How a branch's entries are made.
pub(super) struct Recipes<'a> {
    /// The two planes of each square.
    pub(super) squares: &'a [Pair],
    /// Two earlier entries for each product. The products come in twos.
    pub(super) products: &'a [[Pair; 2]],
}

/// Each entry is named by its offset in units of eight bytes, which an address can be scaled by for free.
/// Any 16-bit offset lies within the room, so reading one needs no check.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Entries([u64; (1 << 16) + 8]);

impl Entries {
    /// The step from one entry's name to the next.
    pub(super) const fn stride<V>() -> u16 {
        size_of::<V>() as u16 / 8
    }

    /// The lane placements that both entries have. For a leaf, each is a safe pair.
    #[inline(always)]
    pub(super) fn intersect<V: Vector>(&self, [first, second]: Pair) -> V {
        V::load(&self.0[usize::from(first)..]).and(V::load(&self.0[usize::from(second)..]))
    }

    /// One 32-bit lane of that.
    #[inline(always)]
    pub(super) fn intersect_lane(&self, [first, second]: Pair, lane: usize) -> u32 {
        let lanes: &[u32] = bytemuck::cast_slice(&self.0);
        lanes[2 * usize::from(first) + lane] & lanes[2 * usize::from(second) + lane]
    }

    /// [`Entries::intersect`] for two pairs, fetched with one load. Loads are what the inner loops run out of.
    #[inline(always)]
    pub(super) fn intersect_two<V: Vector>(&self, pairs: &[Pair; 2]) -> [V; 2] {
        let [first, second] = in_one_load(pairs);
        [self.intersect(first), self.intersect(second)]
    }

    #[inline(always)]
    pub(super) fn fill<V: Vector>(&mut self, recipes: Recipes, planes: &[V; MAX_PLANES]) {
        let (stride, mut name) = (Self::stride::<V>(), 0);
        for &[falling, rising] in recipes.squares {
            let attacked =
                planes[usize::from(falling) % MAX_PLANES].or(planes[usize::from(rising) % MAX_PLANES]);
            name += stride;
            V::splat(u32::MAX).without(attacked).store(&mut self.0[usize::from(name)..]);
        }
        // The second of two products may be made from the first.
        for products in recipes.products {
            for product in in_one_load(products) {
                name += stride;
                debug_assert!(product[0] < name && product[1] < name);
                self.intersect::<V>(product).store(&mut self.0[usize::from(name)..]);
            }
        }
    }
}

#[inline(always)]
fn in_one_load(pairs: &[Pair; 2]) -> [Pair; 2] {
    let all = u64::from_ne_bytes(*bytemuck::cast_ref(pairs));
    let name = |index: u32| {
        (all >> if cfg!(target_endian = "little") { 16 * index } else { 48 - 16 * index }) as u16
    };
    [[name(0), name(1)], [name(2), name(3)]]
}
