//! The operations that kernels need from a vector.

use bytemuck::Pod;

/// The most words that any vector has.
pub(crate) const MAX_WORDS: usize = 32;

/// A vector of bits, seen as 32-bit lanes or as 16-bit words.
///
/// Its methods become single instructions only when inlined into [`Vector::enabled`], so everything
/// between the two is marked `#[inline(always)]`.
pub(crate) trait Vector: Pod + Send + Sync {
    const LANES: usize = size_of::<Self>() / 4;
    const WORDS: usize = size_of::<Self>() / 2;
    /// Whether [`Vector::count_bytes`] takes many instructions.
    const COUNTS_SLOWLY: bool;

    /// A rearrangement of words, prepared for repeated use.
    type Shuffle: Copy + Send;

    /// Runs `kernel` as a function of its own that may use this vector's instructions.
    fn enabled<R>(kernel: impl FnOnce() -> R) -> R;

    /// Every lane set to `value`.
    fn splat(value: u32) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// The bits of `self` that `other` lacks.
    fn without(self, other: Self) -> Self;

    /// Adds lanes, wrapping. This adds words too, as long as none overflows.
    fn add(self, other: Self) -> Self;
    /// Shifts lanes by fewer than 32 bits.
    fn shift_left(self, bits: u32) -> Self;
    fn shift_right(self, bits: u32) -> Self;
    /// The position of the one bit that is set in each lane.
    fn bit_position(self) -> Self;
    /// A bit for each lane that is not zero.
    fn nonzero(self) -> u32;
    /// Moves the lanes that `keep` marks to the front. The rest may hold anything.
    fn compress(self, keep: u32) -> Self;

    fn multiply_words(self, other: Self) -> Self;
    /// Multiplies words below 2^15, and adds the two products in each lane.
    fn dot_words(self, other: Self) -> Self;
    /// The number of bits set in each byte.
    fn count_bytes(self) -> Self;

    /// Prepares to fill word i from word `sources[i]`, or with zero where that is `u16::MAX`.
    fn prepare_shuffle(sources: Self) -> Self::Shuffle;
    fn shuffle(self, shuffle: Self::Shuffle) -> Self;
    /// Interleaves words within each 128 bits: first the low halves, then the high ones.
    fn zip_words(self, other: Self) -> [Self; 2];

    /// The number of bits set in each byte, summed over at most 31 vectors.
    #[inline(always)]
    fn count_ones<const N: usize>(vectors: [Self; N]) -> Self {
        const { assert!(8 * N <= u8::MAX as usize) };
        if Self::COUNTS_SLOWLY {
            return count_with_adders(vectors);
        }
        let mut total = Self::splat(0);
        for vector in vectors {
            total = total.add(vector.count_bytes());
        }
        total
    }

    /// Interleaves whole groups of 128 bits.
    #[inline(always)]
    fn zip_groups(self, other: Self) -> [Self; 2] {
        [self, other]
    }

    /// Copies those of the first `count` masks that share no bit with `avoid`, each joined with `add`,
    /// to the front of `kept`, and returns how many they are.
    #[inline(always)]
    fn keep_disjoint(masks: &[u64; 8], count: usize, avoid: u64, add: u64, kept: &mut [u64; 8]) -> usize {
        let mut length = 0;
        for (index, &mask) in masks.iter().enumerate() {
            kept[length] = mask | add;
            length += usize::from((mask & avoid == 0) & (index < count));
        }
        length
    }

    /// Reads a vector from the front of `items`.
    #[inline(always)]
    fn load<T: Pod>(items: &[T]) -> Self {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&items[..size_of::<Self>() / size_of::<T>()]))
    }

    /// Writes this vector over the front of `items`.
    #[inline(always)]
    fn store<T: Pod>(self, items: &mut [T]) {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut items[..size_of::<Self>() / size_of::<T>()]);
        bytes.copy_from_slice(bytemuck::bytes_of(&self));
    }

    /// Every word set to `value`.
    #[inline(always)]
    fn splat_words(value: u16) -> Self {
        Self::splat(u32::from(value) * 0x1_0001)
    }

    /// The low byte of each word, and the high one, both as words.
    #[inline(always)]
    fn bytes(self) -> [Self; 2] {
        [self.and(Self::splat_words(0xff)), self.shift_right(8).and(Self::splat_words(0xff))]
    }

    /// The sum of the lanes.
    #[inline(always)]
    fn sum(self) -> u64 {
        let mut lanes = [0u32; MAX_WORDS / 2];
        self.store(&mut lanes);
        let mut sum = 0;
        for &lane in &lanes[..Self::LANES] {
            sum += u64::from(lane);
        }
        sum
    }
}

/// A full adder turns three vectors into two, one of twice the weight, for less than one count costs.
#[inline(always)]
fn count_with_adders<V: Vector, const N: usize>(mut bits: [V; N]) -> V {
    let (mut total, mut length) = (V::splat(0), N);
    // Written out so that every length is a constant, and every vector stays in a register.
    macro_rules! weigh {
        ($($log_weight:literal)*) => {$(
            if length > 0 {
                let (mut sum, last) = (bits[0], bits[length - 1]);
                for index in 0..(length - 1) / 2 {
                    let (a, b) = (bits[2 * index + 1], bits[2 * index + 2]);
                    let differ = a.xor(b);
                    bits[index] = a.and(b).or(sum.and(differ));
                    sum = sum.xor(differ);
                }
                let mut count = sum.count_bytes();
                if length % 2 == 0 {
                    count = count.add(last.count_bytes());
                }
                total = total.add(count.shift_left($log_weight));
            }
            length = length.saturating_sub(1) / 2;
        )*};
    }
    weigh!(0 1 2 3 4);
    debug_assert_eq!(length, 0);
    total
}

/// Implements methods of [`Vector`] whose bodies are calls to intrinsics.
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
macro_rules! intrinsics {
    ($(fn $name:ident $arguments:tt -> $output:ty $body:block)*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe, reason = "some bodies only call other methods")]
        fn $name $arguments -> $output {
            // SAFETY: `Instructions::run` names this type only on a processor with its instructions, and no
            // intrinsic used here takes a pointer.
            unsafe { $body }
        }
    )*};
}

#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
pub(super) use intrinsics;

/// For each choice of lanes, the positions of the chosen ones, each as `PARTS` consecutive numbers.
pub(super) const fn compress_table<const CHOICES: usize, const WIDTH: usize, const PARTS: usize>()
-> [[u8; WIDTH]; CHOICES] {
    let mut table = [[0; WIDTH]; CHOICES];
    let mut keep = 0;
    while keep < CHOICES {
        let (mut from, mut to) = (0, 0);
        while from < WIDTH {
            table[keep][to] = from as u8;
            to += keep >> (from / PARTS) & 1;
            from += 1;
        }
        keep += 1;
    }
    table
}
