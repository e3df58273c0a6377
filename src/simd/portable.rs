//! 128-bit vectors in plain Rust, which the compiler maps to whatever every target processor has.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable, cast};

use super::vector::{Vector, count_with_adders};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub(super) struct Portable([u32; 4]);

impl Portable {
    #[inline(always)]
    fn words(self) -> [u16; 8] {
        cast(self)
    }

    #[inline(always)]
    fn from_words(word: impl Fn(usize) -> u16) -> Self {
        cast::<[u16; 8], _>(from_fn(word))
    }

    #[inline(always)]
    fn count_bytes(self) -> Self {
        Self(self.0.map(|bits| {
            let pairs = bits - (bits >> 1 & 0x5555_5555);
            let nibbles = (pairs & 0x3333_3333) + (pairs >> 2 & 0x3333_3333);
            (nibbles + (nibbles >> 4)) & 0x0f0f_0f0f
        }))
    }
}

/// Implements methods that work lane by lane, with `$i` as the lane's number.
macro_rules! lanewise {
    ($(fn $name:ident $arguments:tt |$i:pat_param| $lane:expr;)*) => {$(
        #[inline(always)]
        fn $name $arguments -> Self {
            Self(from_fn(|$i| $lane))
        }
    )*};
}

impl Vector for Portable {
    type Shuffle = [u8; 8];

    #[inline(never)]
    fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    lanewise! {
        fn splat(value: u32) |_| value;
        fn and(self, other: Self) |i| self.0[i] & other.0[i];
        fn or(self, other: Self) |i| self.0[i] | other.0[i];
        fn xor(self, other: Self) |i| self.0[i] ^ other.0[i];
        fn without(self, other: Self) |i| self.0[i] & !other.0[i];
        fn add(self, other: Self) |i| self.0[i].wrapping_add(other.0[i]);
        fn shift_left(self, bits: u32) |i| self.0[i] << bits;
        fn shift_right(self, bits: u32) |i| self.0[i] >> bits;
        fn bit_position(self) |i| self.0[i].trailing_zeros();
    }

    #[inline(always)]
    fn nonzero(self) -> u32 {
        (0..4).fold(0, |mask, i| mask | u32::from(self.0[i] != 0) << i)
    }

    #[inline(always)]
    fn compress(self, keep: u32) -> Self {
        let mut lanes = self.0;
        for gap in (0..3).rev() {
            let closed = from_fn(|i| if i < gap { lanes[i] } else { lanes[(i + 1).min(3)] });
            lanes = std::hint::select_unpredictable(keep >> gap & 1 == 0, closed, lanes);
        }
        Self(lanes)
    }

    #[inline(always)]
    fn min_words(self, other: Self) -> Self {
        Self::from_words(|i| self.words()[i].min(other.words()[i]))
    }

    #[inline(always)]
    fn multiply_words(self, other: Self) -> Self {
        Self::from_words(|i| self.words()[i].wrapping_mul(other.words()[i]))
    }

    #[inline(always)]
    fn dot_words(self, other: Self) -> Self {
        let product = |i: usize| i32::from(self.words()[i] as i16) * i32::from(other.words()[i] as i16);
        Self(from_fn(|i| (product(2 * i) + product(2 * i + 1)) as u32))
    }

    #[inline(always)]
    fn count_ones<const N: usize>(vectors: [Self; N]) -> Self {
        let (bytes, low) = (count_with_adders(vectors, Self::count_bytes), Self::splat_words(0xff));
        bytes.and(low).add(bytes.shift_right(8).and(low))
    }

    #[inline(always)]
    fn prepare_shuffle(sources: Self) -> Self::Shuffle {
        sources.words().map(|source| source.min(8) as u8)
    }

    #[inline(always)]
    fn shuffle(self, shuffle: Self::Shuffle) -> Self {
        let padded: [u16; 16] = cast([self, Self::splat(0)]);
        Self::from_words(|i| padded[usize::from(shuffle[i] & 15)])
    }

    #[inline(always)]
    fn zip_words(self, other: Self) -> [Self; 2] {
        [0, 4].map(|start| Self::from_words(|i| [self, other][i % 2].words()[start + i / 2]))
    }
}
