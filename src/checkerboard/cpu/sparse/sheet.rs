//! A sheet without padding, in which each placement carries its group.

use crate::checkerboard::cpu::entries::MAX_PLANES;
use crate::checkerboard::list::List;
use crate::simd::{Vector, transpose_bits};

/// The vectors of placements that make a block: one for each bit of a lane.
const BLOCK_VECTORS: usize = u32::BITS as usize;

/// Placements in order of their groups, as three rows of 32-bit lanes, so that one mask filters all three.
/// After them comes padding to the end of a block, which takes every diagonal.
#[derive(Default)]
struct Tagged {
    low_diagonals: Vec<u32>,
    high_diagonals: Vec<u32>,
    groups: Vec<u32>,
    length: usize,
}

impl Tagged {
    fn rows(&mut self) -> [&mut Vec<u32>; 3] {
        [&mut self.low_diagonals, &mut self.high_diagonals, &mut self.groups]
    }

    /// Makes room for `length` placements and their padding.
    fn reserve<V: Vector>(&mut self, length: usize) {
        let needed = length + BLOCK_VECTORS * V::LANES;
        for row in self.rows().into_iter().filter(|row| row.len() < needed) {
            row.reserve_exact(needed - row.len());
            row.resize(needed, 0);
        }
    }

    fn end_at<V: Vector>(&mut self, length: usize) {
        self.length = length;
        let padding = length..length.next_multiple_of(BLOCK_VECTORS * V::LANES);
        self.rows().into_iter().for_each(|row| row[padding.clone()].fill(u32::MAX));
    }

    /// Becomes the placements of `source` that are on neither of a pin's diagonals.
    fn filter<V: Vector>(&mut self, source: &Self, pin: u64) {
        /// Room is made for this many placements at a time, since most will be dropped.
        const STRETCH: usize = 1 << 14;

        let (end, mut kept) = (source.length.next_multiple_of(V::LANES), 0);
        for start in (0..end).step_by(STRETCH) {
            let stretch = start..end.min(start + STRETCH);
            self.reserve::<V>(kept + stretch.len());
            let [lows, highs, groups] = [&source.low_diagonals, &source.high_diagonals, &source.groups]
                .map(|row| row[stretch.clone()].chunks_exact(V::LANES));
            let [to_lows, to_highs, to_groups] = self.rows().map(|row| &mut row[kept..][..stretch.len()]);
            kept += V::enabled(
                #[inline(always)]
                || {
                    let (low_pin, high_pin, mut length) =
                        (V::splat(pin as u32), V::splat((pin >> 32) as u32), 0);
                    for ((low, high), groups) in lows.zip(highs).zip(groups) {
                        let (low, high) = (V::load(low), V::load(high));
                        let keep = low.and(low_pin).or(high.and(high_pin)).nonzero() ^ ((1 << V::LANES) - 1);
                        low.compress(keep).store(&mut to_lows[length..]);
                        high.compress(keep).store(&mut to_highs[length..]);
                        V::load(groups).compress(keep).store(&mut to_groups[length..]);
                        length += keep.count_ones() as usize;
                    }
                    length
                },
            );
        }
        self.end_at::<V>(kept);
    }
}

/// Bit b of lane l of a plane is placement `b * LANES + l` of its block.
pub(super) struct SparseBlock<'a, V> {
    pub(super) planes: &'a [V; MAX_PLANES],
    /// Of each placement.
    pub(super) groups: &'a [u32],
}

pub(super) struct SparseSheet<V> {
    /// `lists[i]` is the list without what the first i of `pins` attack. Consecutive sheets share most pins.
    lists: Vec<Tagged>,
    pins: Vec<u64>,
    /// For each block of the last list. There may be more, left from a longer one.
    planes: Vec<[V; MAX_PLANES]>,
}

impl<V: Vector> SparseSheet<V> {
    const BLOCK: usize = BLOCK_VECTORS * V::LANES;

    pub(super) fn new() -> Self {
        Self { lists: Vec::new(), pins: Vec::new(), planes: Vec::new() }
    }

    /// From now on, sheets are of this list.
    pub(super) fn restart(&mut self, list: &List) {
        self.pins.clear();
        self.lists.resize_with(self.lists.len().max(1), Tagged::default);
        let (all, masks) = (&mut self.lists[0], list.masks.as_slice());
        all.reserve::<V>(masks.len());
        for ((low, high), &mask) in all.low_diagonals.iter_mut().zip(&mut all.high_diagonals).zip(masks) {
            (*low, *high) = (mask as u32, (mask >> 32) as u32);
        }
        (0..).zip(&list.groups).for_each(|(group, range)| all.groups[range.clone()].fill(group));
        all.end_at::<V>(masks.len());
    }

    /// Becomes the sheet for queens with the masks `pins`.
    pub(super) fn pack(&mut self, pins: &[u64]) {
        let shared = self.pins.iter().zip(pins).take_while(|(old, new)| old == new).count();
        self.pins.truncate(shared);
        self.lists.resize_with(self.lists.len().max(pins.len() + 1), Tagged::default);
        for &pin in &pins[shared..] {
            let (wider, narrower) = self.lists.split_at_mut(self.pins.len() + 1);
            narrower[0].filter::<V>(&wider[self.pins.len()], pin);
            self.pins.push(pin);
        }

        let list = &self.lists[pins.len()];
        let blocks = list.length.div_ceil(Self::BLOCK);
        self.planes.resize(self.planes.len().max(blocks), [V::splat(0); MAX_PLANES]);
        V::enabled(
            #[inline(always)]
            || {
                for (start, planes) in (0..).step_by(Self::BLOCK).zip(&mut self.planes[..blocks]) {
                    for (diagonals, planes) in
                        [&list.low_diagonals, &list.high_diagonals].into_iter().zip(planes.as_chunks_mut().0)
                    {
                        transpose_lanes(&diagonals[start..][..Self::BLOCK], planes);
                    }
                }
            },
        );
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = SparseBlock<'_, V>> {
        let list = &self.lists[self.pins.len()];
        let groups = list.groups[..list.length.next_multiple_of(Self::BLOCK)].chunks_exact(Self::BLOCK);
        self.planes.iter().zip(groups).map(|(planes, groups)| SparseBlock { planes, groups })
    }
}

/// In every lane at once, bit j of vector i of `diagonals` becomes bit i of `planes[j]`.
#[inline(always)]
fn transpose_lanes<V: Vector>(diagonals: &[u32], planes: &mut [V; BLOCK_VECTORS]) {
    // First the 16 by 16 corners change places, and then each is transposed.
    let (low_words, mut corners) = (V::splat(0xffff), [[V::splat(0); 16]; 2]);
    for index in 0..16 {
        let (upper, lower) =
            (V::load(&diagonals[index * V::LANES..]), V::load(&diagonals[(16 + index) * V::LANES..]));
        corners[0][index] = upper.and(low_words).or(lower.shift_left(16));
        corners[1][index] = upper.shift_right(16).or(lower.without(low_words));
    }
    for (mut rows, planes) in corners.into_iter().zip(planes.as_chunks_mut().0) {
        transpose_bits(&mut rows);
        *planes = rows;
    }
}
