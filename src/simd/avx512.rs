//! 512-bit vectors, with Ice Lake's instructions.

use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable, cast};

use super::vector::{Vector, intrinsics};

pub(super) fn is_available() -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512bitalg")
        && is_x86_feature_detected!("avx512vpopcntdq")
        && super::avx2::is_available()
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Avx512(__m512i);

impl Vector for Avx512 {
    const COUNTS_SLOWLY: bool = false;

    type Shuffle = (__m512i, __mmask32);

    #[inline(always)]
    fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512bitalg,avx512vpopcntdq")]
        #[target_feature(enable = "bmi1,bmi2,lzcnt,popcnt")]
        #[inline(never)]
        fn with_avx512<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `Instructions::run` names this type only where `is_available` found these features.
        unsafe { with_avx512(kernel) }
    }

    intrinsics! {
        fn splat(value: u32) -> Self { Self(_mm512_set1_epi32(value as i32)) }
        fn and(self, other: Self) -> Self { Self(_mm512_and_si512(self.0, other.0)) }
        fn or(self, other: Self) -> Self { Self(_mm512_or_si512(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(_mm512_xor_si512(self.0, other.0)) }
        fn without(self, other: Self) -> Self { Self(_mm512_andnot_si512(other.0, self.0)) }
        fn add(self, other: Self) -> Self { Self(_mm512_add_epi32(self.0, other.0)) }
        fn shift_left(self, bits: u32) -> Self { Self(_mm512_sllv_epi32(self.0, Self::splat(bits).0)) }
        fn shift_right(self, bits: u32) -> Self { Self(_mm512_srlv_epi32(self.0, Self::splat(bits).0)) }
        fn bit_position(self) -> Self { Self(_mm512_popcnt_epi32(self.add(Self::splat(u32::MAX)).0)) }
        fn nonzero(self) -> u32 { _mm512_test_epi32_mask(self.0, self.0).into() }
        // Merging into the source avoids a false dependency that the zeroing form has on Zen.
        fn compress(self, keep: u32) -> Self { Self(_mm512_mask_compress_epi32(self.0, keep as u16, self.0)) }
        fn multiply_words(self, other: Self) -> Self { Self(_mm512_mullo_epi16(self.0, other.0)) }
        fn dot_words(self, other: Self) -> Self { Self(_mm512_madd_epi16(self.0, other.0)) }
        fn count_bytes(self) -> Self { Self(_mm512_popcnt_epi8(self.0)) }
        fn prepare_shuffle(sources: Self) -> Self::Shuffle { (sources.0, !_mm512_movepi16_mask(sources.0)) }
        fn shuffle(self, shuffle: Self::Shuffle) -> Self {
            Self(_mm512_maskz_permutexvar_epi16(shuffle.1, shuffle.0, self.0))
        }
        fn zip_words(self, other: Self) -> [Self; 2] {
            [Self(_mm512_unpacklo_epi16(self.0, other.0)), Self(_mm512_unpackhi_epi16(self.0, other.0))]
        }
        fn zip_groups(self, other: Self) -> [Self; 2] {
            [
                Self(_mm512_permutex2var_epi64(self.0, cast([0u64, 1, 8, 9, 2, 3, 10, 11]), other.0)),
                Self(_mm512_permutex2var_epi64(self.0, cast([4u64, 5, 12, 13, 6, 7, 14, 15]), other.0)),
            ]
        }
        fn keep_disjoint(masks: &[u64; 8], count: usize, avoid: u64, add: u64, kept: &mut [u64; 8]) -> usize {
            let present = _bzhi_u32(0xff, count.min(8) as u32) as u8;
            let keep = _mm512_mask_testn_epi64_mask(present, cast(*masks), _mm512_set1_epi64(avoid as i64));
            let joined = _mm512_or_si512(cast(*masks), _mm512_set1_epi64(add as i64));
            *kept = cast(_mm512_mask_compress_epi64(joined, keep, joined));
            keep.count_ones() as usize
        }
    }
}
