//! 128-bit vectors for any processor, on whatever every processor of its kind has.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable, cast};
use wide::{i16x8, u16x8, u32x4};

use super::vector::{Vector, compress_table};

static COMPRESS: [[u8; 4]; 16] = compress_table::<16, 4, 1>();

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Portable(u32x4);

macro_rules! inlined {
    ($(fn $name:ident $arguments:tt -> $output:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name $arguments -> $output $body
    )*};
}

impl Vector for Portable {
    const COUNTS_SLOWLY: bool = true;

    type Shuffle = [usize; 8];

    #[inline(never)]
    fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    inlined! {
        fn splat(value: u32) -> Self { Self(u32x4::splat(value)) }
        fn and(self, other: Self) -> Self { Self(self.0 & other.0) }
        fn or(self, other: Self) -> Self { Self(self.0 | other.0) }
        fn xor(self, other: Self) -> Self { Self(self.0 ^ other.0) }
        fn without(self, other: Self) -> Self { Self(self.0 & !other.0) }
        fn add(self, other: Self) -> Self { Self(self.0 + other.0) }
        fn shift_left(self, bits: u32) -> Self { Self(self.0 << bits) }
        fn shift_right(self, bits: u32) -> Self { Self(self.0 >> bits) }
        fn bit_position(self) -> Self { cast(self.0.to_array().map(u32::trailing_zeros)) }
        fn nonzero(self) -> u32 { self.0.simd_eq(u32x4::ZERO).to_bitmask() ^ 0xf }
        fn compress(self, keep: u32) -> Self {
            let lanes = self.0.to_array();
            cast(COMPRESS[keep as usize & 0xf].map(|lane| lanes[usize::from(lane) & 3]))
        }
        fn multiply_words(self, other: Self) -> Self { cast(self.words() * other.words()) }
        fn dot_words(self, other: Self) -> Self { cast(cast::<_, i16x8>(self).dot(cast(other))) }
        fn count_bytes(self) -> Self {
            let (ones, twos, fours) = (u32x4::splat(0x5555_5555), u32x4::splat(0x3333_3333), u32x4::splat(0x0f0f_0f0f));
            let pairs = self.0 - ((self.0 >> 1) & ones);
            let nibbles = (pairs & twos) + ((pairs >> 2) & twos);
            Self((nibbles + (nibbles >> 4)) & fours)
        }
        fn prepare_shuffle(sources: Self) -> Self::Shuffle {
            sources.words().to_array().map(|source| usize::from(source.min(8)))
        }
        fn shuffle(self, shuffle: Self::Shuffle) -> Self {
            let padded: [u16; 16] = cast([self, Self::splat(0)]);
            cast::<[u16; 8], _>(from_fn(|word| padded[shuffle[word] & 15]))
        }
        fn zip_words(self, other: Self) -> [Self; 2] {
            [cast(self.words().interleave_low(other.words())), cast(self.words().interleave_high(other.words()))]
        }
    }
}

impl Portable {
    inlined! {
        fn words(self) -> u16x8 { cast(self) }
    }
}
