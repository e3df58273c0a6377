//! 256-bit vectors, with Haswell's instructions.

use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable, cast};

use super::vector::{Vector, compress_table, intrinsics};

pub(super) fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

static COMPRESS: [[u8; 8]; 256] = compress_table::<256, 8, 1>();
const NIBBLE_COUNTS: [[u8; 16]; 2] = [[0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4]; 2];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Avx2(__m256i);

impl Vector for Avx2 {
    const COUNTS_SLOWLY: bool = true;

    /// A byte shuffle cannot cross the middle: one serves each word's own half, and one the other half.
    type Shuffle = [__m256i; 2];

    #[inline(always)]
    fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        #[inline(never)]
        fn with_avx2<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `Instructions::run` names this type only where `is_available` found these features.
        unsafe { with_avx2(kernel) }
    }

    intrinsics! {
        fn splat(value: u32) -> Self { Self(_mm256_set1_epi32(value as i32)) }
        fn and(self, other: Self) -> Self { Self(_mm256_and_si256(self.0, other.0)) }
        fn or(self, other: Self) -> Self { Self(_mm256_or_si256(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(_mm256_xor_si256(self.0, other.0)) }
        fn without(self, other: Self) -> Self { Self(_mm256_andnot_si256(other.0, self.0)) }
        fn add(self, other: Self) -> Self { Self(_mm256_add_epi32(self.0, other.0)) }
        fn shift_left(self, bits: u32) -> Self { Self(_mm256_sllv_epi32(self.0, Self::splat(bits).0)) }
        fn shift_right(self, bits: u32) -> Self { Self(_mm256_srlv_epi32(self.0, Self::splat(bits).0)) }
        fn bit_position(self) -> Self {
            // As a float, 2^p has the exponent field 127 + p.
            let exponent = Self(_mm256_castps_si256(_mm256_cvtepi32_ps(self.0))).shift_right(23);
            exponent.add(Self::splat(1)).and(Self::splat(31))
        }
        fn nonzero(self) -> u32 {
            let zero = _mm256_cmpeq_epi32(self.0, _mm256_setzero_si256());
            _mm256_movemask_ps(_mm256_castsi256_ps(zero)) as u32 ^ 0xff
        }
        fn compress(self, keep: u32) -> Self {
            let sources = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(cast(COMPRESS[keep as usize & 0xff])));
            Self(_mm256_permutevar8x32_epi32(self.0, sources))
        }
        fn keep_disjoint(masks: &[u64; 8], count: usize, avoid: u64, add: u64, kept: &mut [u64; 8]) -> usize {
            // A mask is two lanes, and so has two of these bits.
            let (wanted, mut length) = ((1u32 << (2 * count.min(8))) - 1, 0);
            for half in 0..2 {
                let masks = Self::load(&masks[4 * half..]);
                let is_safe = _mm256_cmpeq_epi64(masks.and(cast([avoid; 4])).0, _mm256_setzero_si256());
                let keep = _mm256_movemask_ps(_mm256_castsi256_ps(is_safe)) as u32 & wanted >> (8 * half);
                masks.or(cast([add; 4])).compress(keep).store(&mut kept[length..]);
                length += keep.count_ones() as usize / 2;
            }
            length
        }
        fn multiply_words(self, other: Self) -> Self { Self(_mm256_mullo_epi16(self.0, other.0)) }
        fn dot_words(self, other: Self) -> Self { Self(_mm256_madd_epi16(self.0, other.0)) }
        fn count_bytes(self) -> Self {
            let nibble = Self::splat(0x0f0f_0f0f);
            let low = _mm256_shuffle_epi8(cast(NIBBLE_COUNTS), self.and(nibble).0);
            let high = _mm256_shuffle_epi8(cast(NIBBLE_COUNTS), self.shift_right(4).and(nibble).0);
            Self(low).add(Self(high))
        }
        fn prepare_shuffle(sources: Self) -> Self::Shuffle {
            let bytes = sources.multiply_words(Self::splat_words(0x0202)).or(Self::splat_words(0x0100));
            let half = sources.and(Self::splat_words(8));
            let own = Self(_mm256_cmpeq_epi16(half.0, cast([[0u16; 8], [8; 8]])));
            [bytes.or(own.xor(Self::splat(u32::MAX))).0, bytes.or(own).0]
        }
        fn shuffle(self, shuffle: Self::Shuffle) -> Self {
            let swapped = _mm256_permute4x64_epi64::<0b01_00_11_10>(self.0);
            Self(_mm256_shuffle_epi8(self.0, shuffle[0])).or(Self(_mm256_shuffle_epi8(swapped, shuffle[1])))
        }
        fn zip_words(self, other: Self) -> [Self; 2] {
            [Self(_mm256_unpacklo_epi16(self.0, other.0)), Self(_mm256_unpackhi_epi16(self.0, other.0))]
        }
        fn zip_groups(self, other: Self) -> [Self; 2] {
            [
                Self(_mm256_permute2x128_si256::<0x20>(self.0, other.0)),
                Self(_mm256_permute2x128_si256::<0x31>(self.0, other.0)),
            ]
        }
    }
}
