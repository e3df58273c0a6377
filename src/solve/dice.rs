//! Random choices that a seed fixes on every machine.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub(super) struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    #[inline]
    pub(super) fn roll(&mut self) -> Roll {
        Roll(self.0.next_u32())
    }

    /// A number from 0 up to, but not including, `bound`.
    #[inline]
    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.roll().below(bound)
    }

    #[inline]
    pub(super) fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }
}

/// A random fraction, to be scaled later.
///
/// The scaling is done here because `rand` may change how it samples a range between versions.
#[derive(Clone, Copy)]
pub(super) struct Roll(u32);

impl Roll {
    #[inline]
    pub(super) fn below(self, bound: usize) -> usize {
        ((u64::from(self.0) * bound as u64) >> 32) as usize
    }
}

/// Every index below `len` once, from `start` round to the one before it.
#[inline]
pub(super) fn round_from(start: usize, len: usize) -> impl Iterator<Item = usize> {
    (start..start + len).map(move |index| if index < len { index } else { index - len })
}
