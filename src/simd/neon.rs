//! 128-bit vectors on 64-bit Arm, where NEON is always present.

use std::arch::aarch64::*;

use bytemuck::{Pod, Zeroable, cast};

use super::vector::{Vector, compress_table, intrinsics};

static COMPRESS: [[u8; 16]; 16] = compress_table::<16, 16, 4>();

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Neon(uint32x4_t);

impl Vector for Neon {
    const COUNTS_SLOWLY: bool = false;

    type Shuffle = uint8x16_t;

    #[inline(never)]
    fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    intrinsics! {
        fn splat(value: u32) -> Self { Self(vdupq_n_u32(value)) }
        fn and(self, other: Self) -> Self { Self(vandq_u32(self.0, other.0)) }
        fn or(self, other: Self) -> Self { Self(vorrq_u32(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(veorq_u32(self.0, other.0)) }
        fn without(self, other: Self) -> Self { Self(vbicq_u32(self.0, other.0)) }
        fn add(self, other: Self) -> Self { Self(vaddq_u32(self.0, other.0)) }
        fn shift_left(self, bits: u32) -> Self { Self(vshlq_u32(self.0, vdupq_n_s32(bits as i32))) }
        fn shift_right(self, bits: u32) -> Self { Self(vshlq_u32(self.0, vdupq_n_s32(-(bits as i32)))) }
        fn bit_position(self) -> Self { Self(vclzq_u32(self.0)).xor(Self::splat(31)) }
        fn nonzero(self) -> u32 { vaddvq_u32(vandq_u32(vtstq_u32(self.0, self.0), cast([1u32, 2, 4, 8]))) }
        fn compress(self, keep: u32) -> Self { self.shuffle(cast(COMPRESS[keep as usize & 0xf])) }
        fn multiply_words(self, other: Self) -> Self { cast(vmulq_u16(cast(self), cast(other))) }
        fn dot_words(self, other: Self) -> Self {
            let low = vmull_u16(vget_low_u16(cast(self)), vget_low_u16(cast(other)));
            Self(vpaddq_u32(low, vmull_high_u16(cast(self), cast(other))))
        }
        fn count_bytes(self) -> Self { cast(vcntq_u8(cast(self))) }
        fn prepare_shuffle(sources: Self) -> Self::Shuffle {
            cast(vmlaq_n_u16(vdupq_n_u16(0x0100), cast(sources), 0x0202))
        }
        fn shuffle(self, shuffle: Self::Shuffle) -> Self { cast(vqtbl1q_u8(cast(self), shuffle)) }
        fn zip_words(self, other: Self) -> [Self; 2] {
            [cast(vzip1q_u16(cast(self), cast(other))), cast(vzip2q_u16(cast(self), cast(other)))]
        }
    }
}
