//! A unit's weighted counts as the heavy colour meets them, and the dot product with its own.

use super::counts::{Carries, Counts, DIGIT_BITS, stride};
use super::join::{Credit, RUNS_A_SETTLE};
use super::program::LONGEST_RUN;
use crate::checkerboard::symmetry::MAX_CELL_WEIGHT;
use crate::simd::{Vector, transpose_words};

const _: () = {
    let weighted = ((1 << DIGIT_BITS) - 1) * MAX_CELL_WEIGHT as usize;
    assert!(weighted <= i16::MAX as usize, "a weighted digit is a signed word");
    let most_in_a_credit = 4 * (8 * LONGEST_RUN * weighted) as u64;
    assert!(most_in_a_credit * RUNS_A_SETTLE as u64 <= u32::MAX as u64, "a lane holds its products");
};

/// One digit of each light count, times its weight. They are by the heavy colour's stripe, then its
/// walked group, then its lane group within the stripe.
pub(super) struct Table<'a, V> {
    vectors: &'a mut [V],
    /// The weights of the light colour's walked and lane groups, each padded with a vector of zeroes.
    weights: &'a [Vec<u16>; 2],
    /// The lane groups in a stripe, and the words that a stripe takes.
    width: usize,
    stripe_words: usize,
    pub(super) carries: Carries,
}

impl<'a, V: Vector> Table<'a, V> {
    /// The vectors that a unit needs, where the light colour has this shape. The last windows overhang.
    pub(super) fn length([walked, lanes]: [usize; 2], width: usize) -> usize {
        walked.div_ceil(width) * lanes.next_multiple_of(V::WORDS) * stride::<V>(width) / V::WORDS + 1
    }

    pub(super) fn new(vectors: &'a mut [V], weights: &'a [Vec<u16>; 2], lanes: usize, width: usize) -> Self {
        let stripe_words = lanes.next_multiple_of(V::WORDS) * stride::<V>(width);
        Self { vectors, weights, width, stripe_words, carries: Carries::new() }
    }

    /// Takes in a stripe of counts, and leaves them zero.
    pub(super) fn weigh(&mut self, counts: &mut Counts<V>) {
        let (rows, columns, weights, width) = (counts.rows, counts.columns.clone(), self.weights, self.width);
        let (from_stride, to_stride, stripe_words) =
            (stride::<V>(columns.len()), stride::<V>(width), self.stripe_words);
        let (from, to): (_, &mut [u16]) = (counts.words(), bytemuck::cast_slice_mut(self.vectors));
        V::enabled(
            #[inline(always)]
            || {
                for row in (0..rows).step_by(V::WORDS) {
                    let (row_weights, to) =
                        (V::load(&weights[0][row..]), &mut to[row / width * stripe_words + row % width..]);
                    for column in columns.clone().step_by(V::WORDS) {
                        let column_weights = &weights[1][column..][..V::WORDS];
                        transpose_words(
                            #[inline(always)]
                            |index| {
                                let cells = &mut from[(row + index) * from_stride + column - columns.start..];
                                let digits = V::load(cells);
                                V::splat(0).store(cells);
                                digits
                            },
                            #[inline(always)]
                            |index, digits| {
                                let weights = row_weights.min_words(V::splat_words(column_weights[index]));
                                digits.multiply_words(weights).store(&mut to[(column + index) * to_stride..]);
                            },
                        );
                    }
                }
                // A sheet may go on past this unit's groups, and its block reach two vectors past them.
                let end = rows.next_multiple_of(V::WORDS);
                for row in (end..end.next_multiple_of(width)).step_by(V::WORDS).take(2) {
                    for column in columns.clone() {
                        V::splat(0)
                            .store(&mut to[row / width * stripe_words + row % width + column * to_stride..]);
                    }
                }
            },
        );
    }

    /// Moves on to the next digit of every count.
    pub(super) fn next_digit(&mut self, digit_bits: u32) {
        let Self { vectors, weights, width, stripe_words, carries } = self;
        let cells: &mut [u16] = bytemuck::cast_slice_mut(vectors);
        cells.fill(0);
        carries.retain(|&[row, column], carry| {
            let (digit, weight) =
                ((*carry % (1 << digit_bits)) as u16, weights[0][row].min(weights[1][column]));
            cells[row / *width * *stripe_words + row % *width + column * stride::<V>(*width)] =
                digit * weight;
            *carry >>= digit_bits;
            *carry != 0
        });
    }

    /// Multiplies the counts of a block by their cells, in the stripe that starts at group `start`, and adds
    /// them up. `sources` are the block's shuffles.
    #[inline(always)]
    pub(super) fn multiplier(
        &self,
        start: usize,
        first_groups: [usize; 2],
        sources: &[V],
    ) -> Multiplier<'_, V> {
        let words: &[u16] = &bytemuck::cast_slice(self.vectors)[start / self.width * self.stripe_words..];
        let length = words.len() - first_groups[0].max(first_groups[1]);
        Multiplier {
            cells: [&words[first_groups[0]..][..length], &words[first_groups[1]..][..length]],
            stride: stride::<V>(self.width),
            shuffles: [V::prepare_shuffle(sources[0]), V::prepare_shuffle(sources[1])],
            lanes: V::splat(0),
            settled: [V::splat(0); 2],
        }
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
