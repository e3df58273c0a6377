//! The light colour's counts, for one stripe of one unit.
//!
//! Cells are 16-bit words, which the counts of a large board can outgrow. So a cell holds only the lowest
//! digit of its count, the rare carries are kept aside, and the dot product is taken a digit at a time.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::simd::Vector;

/// The most bits in a digit. A fold adds a marked word to a digit, and that must not wrap.
pub(super) const DIGIT_BITS: u32 = 14;

const _: () = assert!(3 << DIGIT_BITS <= 1 << u16::BITS);

/// What is left of some counts above the digit in hand, by row and column. A count is at most the product of
/// two groups of 8! placements, and a sum has fewer than 2^12 of those, so it is below 2^43.
pub(super) type Carries = BTreeMap<[usize; 2], u64>;

/// The words from one row of a table to the next. An odd number of vectors spreads a column over all of
/// the cache's sets.
pub(super) fn row_words<V: Vector>(columns: usize) -> usize {
    (columns.div_ceil(V::WORDS) | 1) * V::WORDS
}

/// A row for each of the light colour's walked groups, and a column for each lane group of a stripe. Neither is a
/// row or column of the board.
pub(super) struct Counts<V> {
    /// They are all zero between stripes.
    vectors: Vec<V>,
    pub(super) rows: usize,
    pub(super) columns: Range<usize>,
    pub(super) carries: Carries,
    pub(super) digit_bits: u32,
}

impl<V: Vector> Counts<V> {
    pub(super) fn new(digit_bits: u32) -> Self {
        debug_assert!(digit_bits <= DIGIT_BITS);
        Self { vectors: Vec::new(), rows: 0, columns: 0..0, carries: Carries::new(), digit_bits }
    }

    /// Takes a new shape. The counts of the last must have been cleared.
    pub(super) fn start(&mut self, rows: usize, columns: Range<usize>) {
        debug_assert!(
            self.carries.is_empty() && self.words().iter().step_by(V::WORDS + 1).all(|&word| word == 0)
        );
        (self.rows, self.columns) = (rows, columns);
        // Rows are transposed a square at a time, and the last one's last window overhangs.
        let length = rows.next_multiple_of(V::WORDS) * self.row_words() / V::WORDS + 1;
        self.vectors.resize(self.vectors.len().max(length), V::splat(0));
    }

    pub(super) fn clear(&mut self) {
        let used = self.rows * self.row_words();
        self.words_mut()[..used].fill(0);
        self.carries.clear();
    }

    pub(super) fn row_words(&self) -> usize {
        row_words::<V>(self.columns.len())
    }

    pub(super) fn words(&self) -> &[u16] {
        bytemuck::cast_slice(&self.vectors)
    }

    pub(super) fn words_mut(&mut self) -> &mut [u16] {
        bytemuck::cast_slice_mut(&mut self.vectors)
    }

    /// The words and the carries, to be changed together.
    pub(super) fn parts(&mut self) -> (&mut [u16], &mut Carries) {
        (bytemuck::cast_slice_mut(&mut self.vectors), &mut self.carries)
    }

    /// The bits of a word above its digit.
    #[inline(always)]
    pub(super) fn excess(&self) -> V {
        V::splat_words(u16::MAX << self.digit_bits)
    }

    fn position(&self, [row, column]: [usize; 2]) -> usize {
        debug_assert!(row < self.rows && self.columns.contains(&column));
        row * self.row_words() + column - self.columns.start
    }

    /// Sets the bit above the digit in each cell that has a carry, so that no sum can take it for small.
    /// After this the counts can only be read and cleared.
    pub(super) fn mark_carries(&mut self) {
        let (positions, mark): (Vec<_>, u16) =
            (self.carries.keys().map(|&cell| self.position(cell)).collect(), 1 << self.digit_bits);
        positions.into_iter().for_each(|position| self.words_mut()[position] |= mark);
    }

    /// A cell's whole count, once the carries are marked.
    pub(super) fn get(&self, cell: [usize; 2]) -> u64 {
        let word = u64::from(self.words()[self.position(cell)]);
        match word >> self.digit_bits {
            0 => word,
            _ => word % (1 << self.digit_bits) + (self.carries[&cell] << self.digit_bits),
        }
    }

    pub(super) fn add(&mut self, cell: [usize; 2], count: u64) {
        let (position, digit_bits) = (self.position(cell), self.digit_bits);
        let sum = u64::from(self.words()[position]) + count;
        self.words_mut()[position] = (sum % (1 << digit_bits)) as u16;
        if sum >> digit_bits != 0 {
            *self.carries.entry(cell).or_default() += sum >> digit_bits;
        }
    }
}
