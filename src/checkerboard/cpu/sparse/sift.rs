//! The sparse join's hot loop: finding the few safe pairs of a branch and a block, and adding up their cells.

use crate::board::bits;
use crate::checkerboard::cpu::entries::Entries;
use crate::checkerboard::cpu::plan::SparseBranch;
use crate::checkerboard::cpu::table::Table;
use crate::checkerboard::planner::Pair;
use crate::simd::{MAX_WORDS, Vector, prefetch};

/// The leaves that are tested before their safe pairs are visited.
const LEAVES: usize = 1024;
const MAX_LANES: usize = MAX_WORDS / 2;

pub(super) struct Sieve {
    /// For each leaf, a bit for each lane in which it has a safe pair.
    lanes: Box<[u32; LEAVES + MAX_LANES]>,
    /// The same for those that have any, with the leaf's number in the high 16 bits.
    hits: Box<[u32; LEAVES + MAX_LANES]>,
    /// Where the cells of the safe pairs are in their table.
    positions: Vec<u32>,
}

impl Default for Sieve {
    fn default() -> Self {
        Self { lanes: bytemuck::zeroed_box(), hits: bytemuck::zeroed_box(), positions: Vec::new() }
    }
}

impl Sieve {
    /// Notes the cells of all safe pairs, where the entries are filled and the block's placements have these
    /// `groups`. A batch's tables outgrow the caches, so the cells are only sent for.
    #[inline(always)]
    pub(super) fn find<V: Vector>(
        &mut self,
        entries: &Entries,
        branch: &SparseBranch,
        groups: &[u32],
        table: &Table<V>,
    ) {
        let (cells, row_words, mut positions) =
            (table.words_from(0), table.layout.row_words, std::mem::take(&mut self.positions));
        for (leaves, walked_groups) in branch.stored.leaves().chunks(LEAVES).zip(branch.groups.chunks(LEAVES))
        {
            for &hit in self.sift::<V>(entries, leaves) {
                let (leaf, lanes) = ((hit >> 16) as usize, hit & 0xffff);
                let row = usize::from(walked_groups[leaf]) * row_words;
                for lane in bits(lanes) {
                    for bit in bits(entries.intersect_lane(leaves[leaf], lane)) {
                        // A sheet may go on past this unit's groups.
                        let group = groups[bit * V::LANES + lane] as usize;
                        if group < table.lane_groups {
                            prefetch(&cells[row + group..], 1);
                            positions.push((row + group) as u32);
                        }
                    }
                }
            }
        }
        self.positions = positions;
    }

    /// The sum of the cells that were noted since the last call. Each is below 2^15.
    pub(super) fn take_sum<V: Vector>(&mut self, table: &Table<V>) -> u64 {
        let cells = table.words_from(0);
        self.positions.drain(..).map(|position| u64::from(cells[position as usize])).sum()
    }

    /// The hits among `leaves`. Which those are cannot be predicted, so nothing here branches on it.
    #[inline(always)]
    fn sift<V: Vector>(&mut self, entries: &Entries, leaves: &[Pair]) -> &[u32] {
        let steps = self.lanes.as_chunks_mut::<{ SparseBranch::STEP }>().0;
        for (lanes, leaves) in steps.iter_mut().zip(leaves.as_chunks::<{ SparseBranch::STEP }>().0) {
            for (lanes, leaves) in lanes.as_chunks_mut().0.iter_mut().zip(leaves.as_chunks().0) {
                let [first, second] = entries.intersect_two::<V>(leaves);
                *lanes = [first.nonzero(), second.nonzero()];
            }
        }
        V::splat(0).store(&mut self.lanes[leaves.len()..]);

        let first_numbers: [u32; MAX_LANES] = std::array::from_fn(|leaf| (leaf as u32) << 16);
        let (mut numbers, mut found) = (V::load(&first_numbers), 0);
        for lanes in self.lanes[..leaves.len().next_multiple_of(V::LANES)].chunks_exact(V::LANES) {
            let lanes = V::load(lanes);
            lanes.or(numbers).compress(lanes.nonzero()).store(&mut self.hits[found..]);
            found += lanes.nonzero().count_ones() as usize;
            numbers = numbers.add(V::splat((V::LANES as u32) << 16));
        }
        &self.hits[..found]
    }
}
