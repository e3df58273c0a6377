//! Vector instructions, chosen at run time.
//!
//! A kernel is written once, against [`Vector`]. The types that implement that trait are private here,
//! and [`Instructions::run`] names one only after its instructions were found on this processor. Every `unsafe`
//! call to an intrinsic in this module rests on that.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod portable;
#[cfg(test)]
mod tests;
mod transpose;
mod vector;

pub(crate) use transpose::{transpose_bits, transpose_words};
pub(crate) use vector::{MAX_WORDS, Vector};

use strum::VariantArray;

use crate::error::{Error, Result};

/// A set of vector instructions. Every choice gives the same results.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Simd {
    /// The fastest that this processor has.
    #[default]
    Auto,
    /// AVX-512 with vector popcount: Ice Lake, Zen 4 and later.
    Avx512,
    /// AVX2: Haswell, Zen and later.
    Avx2,
    /// NEON, on 64-bit Arm.
    Neon,
    /// Plain Rust, for any processor.
    Portable,
}

impl Simd {
    /// The choices that this processor can run, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied().filter(|simd| match simd {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => avx512::is_available(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => avx2::is_available(),
            Self::Neon => cfg!(all(target_arch = "aarch64", target_endian = "little")),
            other => *other == Self::Portable,
        })
    }

    pub(crate) fn instructions(self) -> Result<Instructions> {
        Self::available().find(|&simd| self == Self::Auto || simd == self).map(Instructions).ok_or_else(
            || {
                let names: Vec<_> = Self::available().map(|simd| simd.to_string()).collect();
                Error::Invalid(format!("this processor lacks {self}; it has {}", names.join(", ")))
            },
        )
    }
}

/// A set of instructions that this processor is known to have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Instructions(Simd);

/// Work that is generic over the vector type.
pub(crate) trait Kernel {
    type Output;

    fn run<V: Vector>(self) -> Self::Output;
}

impl Instructions {
    pub(crate) fn simd(self) -> Simd {
        self.0
    }

    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Simd::Avx512 => kernel.run::<avx512::Avx512>(),
            #[cfg(target_arch = "x86_64")]
            Simd::Avx2 => kernel.run::<avx2::Avx2>(),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Simd::Neon => kernel.run::<neon::Neon>(),
            _ => kernel.run::<portable::Portable>(),
        }
    }
}

/// Hints that up to `count` of `items` will be read soon.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], count: usize) {
    const CACHE_LINE: usize = 64;
    for item in items[..count.min(items.len())].iter().step_by(CACHE_LINE.div_ceil(size_of::<T>())) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has this instruction, and it cannot fault.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(item).cast());
        }
        let _ = item;
    }
}
