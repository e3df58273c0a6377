//! Crediting for the light colour: adding each chunk's count to its cell.

use smallvec::SmallVec;

use super::sheet::{Block, chunk};
use super::walk::{Credit, Sink, walk};
use crate::checkerboard::cpu::counts::{Carries, Counts, DIGIT_BITS};
use crate::checkerboard::cpu::entries::Entries;
use crate::checkerboard::cpu::plan::{DenseBranch, LONGEST_BUNDLE};
use crate::checkerboard::role::Role;
use crate::simd::{MAX_WORDS, Vector};

const _: () = {
    let most_in_a_credit = chunk(Role::Light) * LONGEST_BUNDLE * MAX_WORDS;
    assert!((1 << DIGIT_BITS) + most_in_a_credit <= u16::MAX as usize, "a cell holds one more credit");
};

pub(in crate::checkerboard::cpu) struct Adder<'a, V>(pub(in crate::checkerboard::cpu) &'a mut Counts<V>);

impl<V: Vector> Sink<V> for Adder<'_, V> {
    #[inline(always)]
    fn take(&mut self, entries: &Entries, branch: &DenseBranch, block: &Block, shuffles: &[V]) {
        let (counts, first_group) = (&mut *self.0, block.first_groups[0]);
        // A sheet may go on past this unit's groups, and those cells are to stay zero. A source of all ones
        // shuffles in a zero.
        let mut zeroes_then_ones = [0; 2 * MAX_WORDS];
        zeroes_then_ones[MAX_WORDS..].fill(u16::MAX);
        let unwanted =
            V::load(&zeroes_then_ones[MAX_WORDS.saturating_sub(counts.columns.len() - first_group)..]);
        let (row_words, excess, digit_bits) = (counts.row_words(), counts.excess(), counts.digit_bits);
        let first_column = counts.columns.start + first_group;
        let mut more_shuffles = SmallVec::<[V::Shuffle; MAX_WORDS]>::new();
        for sources in &shuffles[2..] {
            more_shuffles.push(V::prepare_shuffle(sources.or(unwanted)));
        }
        let (words, carries) = counts.parts();
        let mut adder = BlockAdder {
            cells: &mut words[first_group..],
            row_words,
            first_column,
            shuffles: [
                V::prepare_shuffle(shuffles[0].or(unwanted)),
                V::prepare_shuffle(shuffles[1].or(unwanted)),
            ],
            more_shuffles: &more_shuffles,
            excess,
            carries,
            digit_bits,
        };
        walk(entries, branch, &mut adder);
    }
}

struct BlockAdder<'a, V: Vector> {
    /// From the first row's cell for the block's first group.
    cells: &'a mut [u16],
    row_words: usize,
    first_column: usize,
    /// Shuffle i hands each group the count of its chunk i. Most groups have at most two.
    shuffles: [V::Shuffle; 2],
    more_shuffles: &'a [V::Shuffle],
    excess: V,
    carries: &'a mut Carries,
    digit_bits: u32,
}

impl<V: Vector> Credit<V> for BlockAdder<'_, V> {
    #[inline(always)]
    fn credit(&mut self, group: usize, counts: V) {
        let [low, high] = counts.bytes();
        let (counts, cells) = (low.add(high), &mut self.cells[group * self.row_words..][..V::WORDS]);
        let mut sums =
            V::load(cells).add(counts.shuffle(self.shuffles[0])).add(counts.shuffle(self.shuffles[1]));
        for &shuffle in self.more_shuffles {
            sums = sums.add(counts.shuffle(shuffle));
        }
        sums.store(cells);
        if sums.and(self.excess).nonzero() != 0 {
            carry(cells, [group, self.first_column], self.digit_bits, self.carries);
        }
    }
}

#[cold]
#[inline(never)]
fn carry(cells: &mut [u16], [row, first_column]: [usize; 2], digit_bits: u32, carries: &mut Carries) {
    for (column, cell) in (first_column..).zip(cells).filter(|(_, cell)| **cell >> digit_bits != 0) {
        *carries.entry([row, column]).or_default() += u64::from(*cell >> digit_bits);
        *cell %= 1 << digit_bits;
    }
}
