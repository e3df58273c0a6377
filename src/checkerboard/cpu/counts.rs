//! The light colour's counts, for one stripe of one unit.
//!
//! Cells are 16-bit words, which the counts of a large board can outgrow. So a cell holds only the lowest
//! digit of its count, the rare carries are kept aside, and the dot product is taken a digit at a time.

use std::collections::BTreeMap;

use super::join::Credit;
use super::program::LONGEST_RUN;
use super::sheet::Role;
use crate::simd::{MAX_WORDS, Vector};

pub(super) const DIGIT_BITS: u32 = 13;

const _: () = {
    assert!(8 * LONGEST_RUN <= u8::MAX as usize, "a byte holds a run's count");
    let most_in_a_credit = Role::Light.chunk() * LONGEST_RUN * MAX_WORDS;
    assert!((1 << DIGIT_BITS) + most_in_a_credit <= u16::MAX as usize, "a cell holds one more credit");
};

/// What is left of a unit's counts above the digit in hand, by walked and lane group. A count is at most
/// the product of the sizes of two groups, of at most 8! each.
pub(super) type Carries = BTreeMap<[usize; 2], u32>;

/// The words from one row of a table to the next. An odd number of vectors spreads a column over all of
/// the cache's sets.
pub(super) fn stride<V: Vector>(columns: usize) -> usize {
    (columns.div_ceil(V::WORDS) | 1) * V::WORDS
}

pub(super) struct Counts<V> {
    /// By walked group, then lane group. They are all zero between stripes.
    vectors: Vec<V>,
    /// The number of walked groups, and the stripe's lane groups.
    pub(super) rows: usize,
    pub(super) columns: std::ops::Range<usize>,
    pub(super) digit_bits: u32,
}

impl<V: Vector> Counts<V> {
    pub(super) fn new(digit_bits: u32) -> Self {
        Self { vectors: Vec::new(), rows: 0, columns: 0..0, digit_bits }
    }

    pub(super) fn start(&mut self, rows: usize, columns: std::ops::Range<usize>) {
        // Rows are transposed a square at a time, and the last one's last window overhangs.
        let length = rows.next_multiple_of(V::WORDS) * stride::<V>(columns.len()) / V::WORDS + 1;
        self.vectors.resize(self.vectors.len().max(length), V::splat(0));
        (self.rows, self.columns) = (rows, columns);
    }

    pub(super) fn words(&mut self) -> &mut [u16] {
        bytemuck::cast_slice_mut(&mut self.vectors)
    }

    /// Adds a block's counts to their cells. `sources` are the block's shuffles.
    #[inline(always)]
    pub(super) fn adder<'a>(
        &'a mut self,
        first_group: usize,
        sources: &'a [V],
        carries: &'a mut Carries,
    ) -> Adder<'a, V> {
        // A sheet may go on past this unit's groups, and those cells are to stay zero.
        let mut steps = [0; 2 * MAX_WORDS];
        steps[MAX_WORDS..].fill(u16::MAX);
        let unwanted = V::load(&steps[MAX_WORDS.saturating_sub(self.columns.len() - first_group)..]);
        Adder {
            stride: stride::<V>(self.columns.len()),
            first_column: self.columns.start + first_group,
            shuffles: [
                V::prepare_shuffle(sources[0].or(unwanted)),
                V::prepare_shuffle(sources[1].or(unwanted)),
            ],
            more: &sources[2..],
            unwanted,
            excess: V::splat_words(u16::MAX << self.digit_bits),
            carries,
            digit_bits: self.digit_bits,
            cells: &mut self.words()[first_group..],
        }
    }
}

pub(super) struct Adder<'a, V: Vector> {
    cells: &'a mut [u16],
    stride: usize,
    first_column: usize,
    shuffles: [V::Shuffle; 2],
    more: &'a [V],
    unwanted: V,
    /// The bits above a digit.
    excess: V,
    carries: &'a mut Carries,
    digit_bits: u32,
}

impl<V: Vector> Credit<V> for Adder<'_, V> {
    #[inline(always)]
    fn credit(&mut self, group: usize, counts: V) {
        let [low, high] = counts.bytes();
        let (counts, cells) = (low.add(high), &mut self.cells[group * self.stride..][..V::WORDS]);
        let mut sums =
            V::load(cells).add(counts.shuffle(self.shuffles[0])).add(counts.shuffle(self.shuffles[1]));
        for sources in self.more {
            sums = sums.add(counts.shuffle(V::prepare_shuffle(sources.or(self.unwanted))));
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
        *carries.entry([row, column]).or_default() += u32::from(*cell >> digit_bits);
        *cell %= 1 << digit_bits;
    }
}
