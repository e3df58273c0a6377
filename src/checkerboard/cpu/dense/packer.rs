//! Dropping the placements that pins attack from a list, and padding its groups to whole chunks.
//!
//! ```text
//! lists[i + 1] = the placements of lists[i] that pin i leaves safe     but for the last pin
//! for each group of the last list:
//!     keep what the last pin leaves safe
//!     pad that to whole chunks, at least one, and label them with the group
//! pad to a whole block
//! ```
//!
//! The obvious way filters the whole list by all of the pins, for each of a thousand sheets. But a pin drops
//! about three quarters, and one sheet after another differs only in its last pin. So most sheets need only the
//! last list, which is a sixteenth as long with three pins.
//!
//! Without padding, a byte or a word of a plane would mix groups, and its count could not be credited.

use crate::checkerboard::list::{List, Masks};
use crate::simd::Vector;

/// Placements in chunks, each of one group. Padding takes every diagonal, so no leaf is safe from it.
#[derive(Default)]
pub(super) struct Packed {
    masks: Masks,
    /// The group of each of the first `chunks` chunks. A quarter has at most C(16, 8) = 12,870 groups.
    groups: Vec<u16>,
    chunks: usize,
}

impl Packed {
    pub(super) fn masks(&self) -> &[u64] {
        self.masks.as_slice()
    }

    /// The chunks after these only fill the last block.
    pub(super) fn groups(&self) -> &[u16] {
        &self.groups[..self.chunks]
    }
}

#[derive(Default)]
pub(super) struct Packer {
    /// `lists[i]` is the list without what the first i of `pins` attack. Consecutive sheets share most pins.
    lists: Vec<List>,
    pins: Vec<u64>,
    packed: Packed,
}

impl Packer {
    /// The list to pack, to be filled anew.
    pub(super) fn restart(&mut self) -> &mut List {
        self.pins.clear();
        self.lists.resize_with(self.lists.len().max(1), List::default);
        &mut self.lists[0]
    }

    /// What is safe from queens with the masks `pins`, in chunks of `CHUNK` and whole blocks of `block`.
    pub(super) fn pack<V: Vector, const CHUNK: usize>(&mut self, pins: &[u64], block: usize) -> &Packed {
        let (&last, outer) = pins.split_last().unwrap_or((&0, &[]));
        V::enabled(
            #[inline(always)]
            || {
                self.narrow::<V>(outer);
                self.pad::<V, CHUNK>(last, block);
            },
        );
        &self.packed
    }

    #[inline(always)]
    fn narrow<V: Vector>(&mut self, pins: &[u64]) {
        let shared = self.pins.iter().zip(pins).take_while(|(old, new)| old == new).count();
        self.pins.truncate(shared);
        self.lists.resize_with(self.lists.len().max(pins.len() + 1), List::default);
        for &pin in &pins[shared..] {
            let (wider, narrower) = self.lists.split_at_mut(self.pins.len() + 1);
            narrower[0].filter::<V>(&wider[self.pins.len()], pin);
            self.pins.push(pin);
        }
    }

    #[inline(always)]
    fn pad<V: Vector, const CHUNK: usize>(&mut self, pin: u64, block: usize) {
        /// Labelling this many chunks, whatever the group has, spares a branch that cannot be predicted.
        const LABELS: usize = 16;

        let (list, Packed { masks, groups, chunks }) = (&self.lists[self.pins.len()], &mut self.packed);
        masks.clear();
        groups.resize(groups.len().max(list.masks.len() / CHUNK + list.groups.len() + LABELS), 0);
        for (group, range) in (0..).zip(&list.groups) {
            let start = masks.len();
            masks.keep::<V>(&list.masks, range.clone(), pin, 0);
            masks.pad::<CHUNK>(masks.len().max(start + 1).next_multiple_of(CHUNK));
            groups[start / CHUNK..][..LABELS].fill(group);
            if masks.len() - start > LABELS * CHUNK {
                groups[start / CHUNK..masks.len() / CHUNK].fill(group);
            }
        }
        *chunks = masks.len() / CHUNK;
        debug_assert!(
            groups[..*chunks].windows(2).all(|pair| pair[1] - pair[0] <= 1),
            "no group is left out"
        );
        for _ in *chunks..masks.len().next_multiple_of(block) / CHUNK {
            masks.pad::<CHUNK>(masks.len() + CHUNK);
        }
    }
}
