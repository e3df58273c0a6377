//! The lane side of a join, transposed into one bit plane per diagonal.
//!
//! A block is a vector's worth of placements. It has two halves: one in the low byte of every word, and
//! one in the high bytes. Every group has at least one chunk, so a vector of chunks spans at most a vector
//! of consecutive groups, and shuffles can line the two up.

use std::ops::Range;

use super::packer::Packed;
use super::planes::transpose;
use crate::checkerboard::cpu::entries::MAX_PLANES;
use crate::checkerboard::role::Role;
use crate::simd::{MAX_WORDS, Vector};

/// The placements in a chunk. The light colour's is a word. The heavy colour's is a byte, which wastes less on
/// its short groups.
pub(in crate::checkerboard::cpu) const fn chunk(role: Role) -> usize {
    match role {
        Role::Light => 16,
        Role::Heavy => 8,
    }
}

pub(in crate::checkerboard::cpu) struct Block {
    /// The group of each half's first chunk.
    pub(super) first_groups: [usize; 2],
    /// Where its planes are among the vectors. There is always room to read `MAX_PLANES` of them.
    pub(super) planes: usize,
    /// Where the sources of its shuffles are.
    pub(super) shuffles: Range<usize>,
}

/// Sheets, one after another.
pub(super) struct Sheets<V> {
    pub(super) blocks: Vec<Block>,
    /// Only those up to `used` belong to a block.
    pub(super) vectors: Vec<V>,
    used: usize,
}

impl<V: Vector> Sheets<V> {
    /// The placements in a block.
    pub(super) const BLOCK: usize = 8 * size_of::<V>();

    pub(super) fn new() -> Self {
        Self { blocks: Vec::new(), vectors: Vec::new(), used: 0 }
    }

    pub(super) fn clear(&mut self) {
        self.blocks.clear();
        self.used = 0;
    }

    /// Adds a sheet, and returns the numbers of its blocks.
    pub(super) fn push(&mut self, packed: &Packed, planes: usize, role: Role) -> Range<usize> {
        let start = self.blocks.len();
        let blocks =
            packed.masks().chunks(Self::BLOCK).zip(packed.groups().chunks(Self::BLOCK / chunk(role)));
        V::enabled(
            #[inline(always)]
            || {
                for (masks, groups) in blocks {
                    self.push_block(masks, groups, planes, role);
                }
            },
        );
        start..self.blocks.len()
    }

    #[inline(always)]
    fn push_block(&mut self, masks: &[u64], groups: &[u16], planes: usize, role: Role) {
        let start = self.used;
        if self.vectors.len() < start + MAX_PLANES + MAX_WORDS {
            self.vectors.resize(start + MAX_PLANES + MAX_WORDS, V::splat(0));
        }
        let vectors = &mut self.vectors[start..][..MAX_PLANES + MAX_WORDS];
        transpose(masks, planes, role == Role::Heavy, vectors);
        let sources = bytemuck::cast_slice_mut(&mut vectors[planes..]);
        let first_groups = [groups[0], *groups.get(V::WORDS).unwrap_or(&groups[0])];
        sources[..2 * V::WORDS].fill(u16::MAX);
        let shuffles = match role {
            Role::Light => chunks_to_groups::<V>(groups, sources),
            Role::Heavy => groups_to_chunks::<V>(groups, sources),
        };
        self.used += planes + shuffles;
        let first_groups = first_groups.map(usize::from);
        self.blocks.push(Block { first_groups, planes: start, shuffles: start + planes..self.used });
    }
}

/// Writes the sources of a light block's shuffles, and returns their number, which is at least two. Shuffle i
/// hands each group its chunk i. Groups count from the block's first.
#[inline(always)]
fn chunks_to_groups<V: Vector>(groups: &[u16], sources: &mut [u16]) -> usize {
    let (mut shuffles, mut rank, mut previous) = (2, 0, u16::MAX);
    for (chunk, &group) in (0..).zip(groups) {
        (rank, previous) = (if group == previous { rank + 1 } else { 0 }, group);
        if rank == shuffles {
            sources[rank * V::WORDS..][..V::WORDS].fill(u16::MAX);
            shuffles += 1;
        }
        sources[rank * V::WORDS + usize::from(group - groups[0])] = chunk;
    }
    shuffles
}

/// The same for a heavy block, which has a shuffle for each half. It hands each chunk its group's word. Groups
/// count from the half's first.
#[inline(always)]
fn groups_to_chunks<V: Vector>(groups: &[u16], sources: &mut [u16]) -> usize {
    for (sources, groups) in sources.chunks_mut(V::WORDS).zip(groups.chunks(V::WORDS)) {
        sources.iter_mut().zip(groups).for_each(|(source, group)| *source = group - groups[0]);
    }
    2
}
