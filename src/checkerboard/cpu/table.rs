//! The light colour's table of counts, and its dot product with the heavy colour's.
//!
//! Cells are 16-bit words, which the counts of a large board can outgrow. So a cell holds only the lowest
//! digit of its count, the rare carries are kept aside, and the dot product is taken a digit at a time.

use std::collections::BTreeMap;

use super::join::{Credit, RUNS_A_SETTLE};
use super::program::LONGEST_RUN;
use super::sheet::Role;
use crate::checkerboard::symmetry::MAX_CELL_WEIGHT;
use crate::simd::{MAX_WORDS, Vector, transpose_words};

pub(super) const DIGIT_BITS: u32 = 13;

const _: () = {
    let (digit, chunk_count) = ((1 << DIGIT_BITS) - 1, (Role::Light.chunk() * LONGEST_RUN) as u64);
    let weighted = digit * MAX_CELL_WEIGHT as u64;
    assert!(8 * LONGEST_RUN <= u8::MAX as usize, "a byte holds a run's count");
    assert!(digit + chunk_count * MAX_WORDS as u64 <= u16::MAX as u64, "a cell holds one more credit");
    assert!(weighted <= i16::MAX as u64, "a weighted digit is a signed word");
    assert!(
        2 * chunk_count * weighted * RUNS_A_SETTLE as u64 <= u32::MAX as u64,
        "a lane holds its products"
    );
};

/// A matrix of words with aligned rows, which a vector can be read from at any column.
pub(super) struct Matrix<V> {
    vectors: Vec<V>,
    /// The words from one row to the next.
    stride: usize,
}

impl<V: Vector> Matrix<V> {
    fn new() -> Self {
        Self { vectors: Vec::new(), stride: 0 }
    }

    /// Leaves the words as they are, and zeroes any new ones.
    fn reshape(&mut self, rows: usize, columns: usize) {
        // An odd number of vectors a row spreads a column over all of the cache's sets.
        let vectors = (columns.div_ceil(V::WORDS) + 2) | 1;
        self.stride = vectors * V::WORDS;
        let length = rows.next_multiple_of(V::WORDS) * vectors;
        self.vectors.resize(self.vectors.len().max(length), V::splat(0));
    }

    fn words(&mut self) -> &mut [u16] {
        bytemuck::cast_slice_mut(&mut self.vectors)
    }
}

pub(super) struct Table<V> {
    /// By the light colour's walked group, then its lane group. All zero between units.
    counts: Matrix<V>,
    /// What is left of the counts above their lowest digit, by position in `counts`.
    carries: BTreeMap<usize, u64>,
    /// The digits times their weights, transposed, as the heavy colour meets them.
    weighted: Matrix<V>,
    shape: [usize; 2],
    digit_bits: u32,
}

impl<V: Vector> Table<V> {
    pub(super) fn new(digit_bits: u32) -> Self {
        Self {
            counts: Matrix::new(),
            carries: BTreeMap::new(),
            weighted: Matrix::new(),
            shape: [0; 2],
            digit_bits,
        }
    }

    /// Begins a unit in which the light colour has these numbers of walked and lane groups.
    pub(super) fn start(&mut self, walked: usize, lanes: usize) {
        self.shape = [walked, lanes];
        self.counts.reshape(walked, lanes);
        self.weighted.reshape(lanes, walked);
    }

    /// Adds a block's counts to their cells. `sources` are the block's shuffles.
    #[inline(always)]
    pub(super) fn adder<'a>(&'a mut self, first_group: usize, sources: &'a [V]) -> Adder<'a, V> {
        // A sheet may go on past this unit's groups, and those cells are to stay zero.
        let mut wanted = [u16::MAX; 2 * MAX_WORDS];
        wanted[MAX_WORDS..].fill(0);
        let unwanted = V::splat(u32::MAX)
            .without(V::load(&wanted[MAX_WORDS.saturating_sub(self.shape[1] - first_group)..]));
        Adder {
            stride: self.counts.stride,
            cells: &mut self.counts.words()[first_group..],
            first_group,
            shuffles: [
                V::prepare_shuffle(sources[0].or(unwanted)),
                V::prepare_shuffle(sources[1].or(unwanted)),
            ],
            more: &sources[2..],
            unwanted,
            excess: V::splat_words(u16::MAX << self.digit_bits),
            carries: &mut self.carries,
            digit_bits: self.digit_bits,
        }
    }

    /// Multiplies a block's counts by their cells, and adds them up. `sources` are the block's shuffles.
    #[inline(always)]
    pub(super) fn multiplier(&self, first_groups: [usize; 2], sources: &[V]) -> Multiplier<'_, V> {
        let words: &[u16] = bytemuck::cast_slice(&self.weighted.vectors);
        let length = words.len() - first_groups[0].max(first_groups[1]);
        Multiplier {
            cells: [&words[first_groups[0]..][..length], &words[first_groups[1]..][..length]],
            stride: self.weighted.stride,
            shuffles: [V::prepare_shuffle(sources[0]), V::prepare_shuffle(sources[1])],
            lanes: V::splat(0),
            settled: [V::splat(0); 2],
        }
    }

    /// Moves the digits to where the heavy colour reads them. `weights` are those of the light colour's
    /// walked and lane groups, each padded with a vector of zeroes.
    pub(super) fn weigh(&mut self, weights: [&[u16]; 2]) {
        let ([rows, columns], from_stride, to_stride) =
            (self.shape, self.counts.stride, self.weighted.stride);
        let (from, to) = (self.counts.words(), self.weighted.words());
        V::enabled(
            #[inline(always)]
            || {
                for row in (0..rows).step_by(V::WORDS) {
                    let row_weights = V::load(&weights[0][row..]);
                    for column in (0..columns).step_by(V::WORDS) {
                        let column_weights = &weights[1][column..][..V::WORDS];
                        transpose_words(
                            #[inline(always)]
                            |index| {
                                let cells = &mut from[(row + index) * from_stride + column..];
                                let digits = V::load(cells);
                                V::splat(0).store(cells);
                                digits
                            },
                            #[inline(always)]
                            |index, digits| {
                                let weights = row_weights.min_words(V::splat_words(column_weights[index]));
                                digits
                                    .multiply_words(weights)
                                    .store(&mut to[(column + index) * to_stride + row..]);
                            },
                        );
                    }
                }
                // A block that starts at the last group reads up to two vectors past it.
                for column in 0..columns {
                    to[column * to_stride + rows.next_multiple_of(V::WORDS)..][..2 * V::WORDS].fill(0);
                }
            },
        );
    }

    /// Puts the next digit of every count in its cell, and returns its place value over the last one's.
    /// Returns nothing if all of the counts have ended.
    pub(super) fn next_digit(&mut self) -> Option<u128> {
        let (cells, bits) = (self.counts.words(), self.digit_bits);
        self.carries.first_key_value()?;
        self.carries.retain(|&at, carry| {
            cells[at] = (*carry % (1 << bits)) as u16;
            *carry >>= bits;
            *carry != 0
        });
        Some(1 << bits)
    }
}

pub(super) struct Adder<'a, V: Vector> {
    cells: &'a mut [u16],
    stride: usize,
    first_group: usize,
    shuffles: [V::Shuffle; 2],
    more: &'a [V],
    unwanted: V,
    /// The bits above a digit.
    excess: V,
    carries: &'a mut BTreeMap<usize, u64>,
    digit_bits: u32,
}

impl<V: Vector> Credit<V> for Adder<'_, V> {
    #[inline(always)]
    fn credit(&mut self, group: usize, counts: V) {
        let ([low, high], at) = (counts.bytes(), group * self.stride);
        let counts = low.add(high);
        let cells = &mut self.cells[at..][..V::WORDS];
        let mut sums =
            V::load(cells).add(counts.shuffle(self.shuffles[0])).add(counts.shuffle(self.shuffles[1]));
        for sources in self.more {
            sums = sums.add(counts.shuffle(V::prepare_shuffle(sources.or(self.unwanted))));
        }
        sums.store(cells);
        if sums.and(self.excess).nonzero() != 0 {
            carry(cells, self.first_group + at, self.digit_bits, self.carries);
        }
    }
}

/// A count is at most the product of two groups' sizes. A group is in memory, so that is below 2^64.
#[cold]
#[inline(never)]
fn carry(cells: &mut [u16], first: usize, digit_bits: u32, carries: &mut BTreeMap<usize, u64>) {
    for (at, cell) in (first..).zip(cells).filter(|(_, cell)| **cell >> digit_bits != 0) {
        *carries.entry(at).or_default() += u64::from(*cell >> digit_bits);
        *cell %= 1 << digit_bits;
    }
}

pub(super) struct Multiplier<'a, V: Vector> {
    cells: [&'a [u16]; 2],
    stride: usize,
    shuffles: [V::Shuffle; 2],
    /// The products since the last settling.
    lanes: V,
    /// The sums of the low and high halves of earlier ones. A branch has fewer than 16^6 leaves, and so
    /// settles fewer than 2^16 times.
    settled: [V; 2],
}

impl<V: Vector> Multiplier<'_, V> {
    #[inline(always)]
    pub(super) fn total(&self) -> u64 {
        self.settled[0].sum() + (self.settled[1].sum() << 16)
    }
}

impl<V: Vector> Credit<V> for Multiplier<'_, V> {
    #[inline(always)]
    fn credit(&mut self, group: usize, counts: V) {
        for (half, counts) in counts.bytes().into_iter().enumerate() {
            let cells = V::load(&self.cells[half][group * self.stride..]);
            self.lanes = self.lanes.add(counts.dot_words(cells.shuffle(self.shuffles[half])));
        }
    }

    #[inline(always)]
    fn settle(&mut self) {
        let lanes = std::mem::replace(&mut self.lanes, V::splat(0));
        self.settled =
            [self.settled[0].add(lanes.and(V::splat(0xffff))), self.settled[1].add(lanes.shift_right(16))];
    }
}
