//! Crediting for the heavy colour: multiplying each chunk's count by its cell, and adding up the products.

use super::sheet::Block;
use super::walk::{BUNDLES_PER_SETTLE, Credit, MAX_BYTE_COUNT, Sink, walk};
use crate::checkerboard::cpu::entries::Entries;
use crate::checkerboard::cpu::plan::{BUNDLE_LENGTHS, DenseBranch};
use crate::checkerboard::cpu::table::{MAX_CELL, Table};
use crate::checkerboard::planner::MAX_LEAVES;
use crate::simd::Vector;

const _: () = {
    let most_in_a_credit = (size_of::<u32>() * MAX_BYTE_COUNT * MAX_CELL) as u64;
    assert!(most_in_a_credit * BUNDLES_PER_SETTLE as u64 <= u32::MAX as u64, "a lane holds its products");
    // Even if every leaf were a bundle of its own.
    let most_settlings = MAX_LEAVES.div_ceil(BUNDLES_PER_SETTLE) + BUNDLE_LENGTHS.len();
    assert!(most_settlings <= 1 << 16, "the settled sums hold their 16-bit parts");
};

pub(in crate::checkerboard::cpu) struct Multiplier<'a> {
    /// From the first walked group's cell for the stripe's first group.
    cells: &'a [u16],
    row_words: usize,
    pub(in crate::checkerboard::cpu) total: u128,
}

impl<'a> Multiplier<'a> {
    /// For the stripe that starts at this lane group.
    pub(in crate::checkerboard::cpu) fn new<V: Vector>(table: &'a Table<V>, start: usize) -> Self {
        Self { cells: table.words_from(start), row_words: table.layout.row_words, total: 0 }
    }
}

impl<V: Vector> Sink<V> for Multiplier<'_> {
    #[inline(always)]
    fn take(&mut self, entries: &Entries, branch: &DenseBranch, block: &Block, shuffles: &[V]) {
        let [low, high] = block.first_groups;
        // With one length, the two halves need only one check of their bounds.
        let length = self.cells.len() - low.max(high);
        let mut multiplier = BlockMultiplier {
            cells: [&self.cells[low..][..length], &self.cells[high..][..length]],
            row_words: self.row_words,
            shuffles: [V::prepare_shuffle(shuffles[0]), V::prepare_shuffle(shuffles[1])],
            products: V::splat(0),
            settled_low: V::splat(0),
            settled_high: V::splat(0),
        };
        walk(entries, branch, &mut multiplier);
        self.total += u128::from(multiplier.settled_low.sum() + (multiplier.settled_high.sum() << 16));
    }
}

struct BlockMultiplier<'a, V: Vector> {
    /// For each half of the block: the cells from its first group, and a shuffle that hands each chunk its own.
    cells: [&'a [u16]; 2],
    shuffles: [V::Shuffle; 2],
    row_words: usize,
    /// Since the last settling.
    products: V,
    /// The sums of the low and high 16 bits of earlier ones.
    settled_low: V,
    settled_high: V,
}

impl<V: Vector> Credit<V> for BlockMultiplier<'_, V> {
    #[inline(always)]
    fn credit(&mut self, group: usize, counts: V) {
        for (half, counts) in counts.bytes().into_iter().enumerate() {
            let cells = V::load(&self.cells[half][group * self.row_words..]);
            self.products = self.products.add(counts.dot_words(cells.shuffle(self.shuffles[half])));
        }
    }

    #[inline(always)]
    fn settle(&mut self) {
        let products = std::mem::replace(&mut self.products, V::splat(0));
        self.settled_low = self.settled_low.add(products.and(V::splat(0xffff)));
        self.settled_high = self.settled_high.add(products.shift_right(16));
    }
}
