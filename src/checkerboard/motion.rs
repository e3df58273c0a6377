//! Sliding a colour's rows, or its columns, and mirroring them. Neither changes its count.

use std::ops::{BitAnd, BitOr};

use super::quarter::{MAX_SIDE, Parity, Set};

/// A slide by an even number of lines, after a mirror or not. Even lines stay even.
///
/// Its number is the slide in pairs of lines, plus `MAX_SIDE`, plus `MIRRORED` if it mirrors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Motion(u32);

const MIRRORED: u32 = 2 * MAX_SIDE as u32;

impl Motion {
    /// Where it takes a set of lines, unless that is off the board.
    pub(super) fn apply(self, n: usize, parity: Parity, set: Set) -> Option<Set> {
        let mirrored = match parity {
            _ if self.0 < MIRRORED => set,
            // Line x goes to n - x, since n - 1 - x would have the other parity.
            Parity::Even if n.is_multiple_of(2) => parity.reverse(n, set) << 1,
            _ => parity.reverse(n, set),
        };
        let moved = u64::from(mirrored) << (self.0 % MIRRORED);
        (moved & !(u64::from(parity.all(n)) << MAX_SIDE) == 0).then_some((moved >> MAX_SIDE) as Set)
    }
}

/// A set of motions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Motions(u64);

impl Motions {
    pub(super) const NONE: Self = Self(0);
    /// Only the motion that moves nothing.
    pub(super) const STAY: Self = Self(1 << MAX_SIDE);
    pub(super) const SLIDES: Self = Self((1 << MIRRORED) - 1);
    pub(super) const MIRRORS: Self = Self(!Self::SLIDES.0);
    pub(super) const ALL: Self = Self(u64::MAX);

    pub(super) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub(super) fn contains(self, motion: Motion) -> bool {
        self.0 >> motion.0 & 1 == 1
    }

    /// How many of these come before `motion`.
    pub(super) fn rank(self, motion: Motion) -> usize {
        debug_assert!(self.contains(motion));
        Self(self.0 & ((1 << motion.0) - 1)).len()
    }

    pub(super) fn iter(mut self) -> impl Iterator<Item = Motion> + Clone {
        std::iter::from_fn(move || {
            let first = (self != Self::NONE).then(|| Motion(self.0.trailing_zeros()));
            self.0 &= self.0.wrapping_sub(1);
            first
        })
    }

    pub(super) fn keeping(self, is_wanted: impl Fn(Motion) -> bool) -> Self {
        Self(self.iter().filter(|&motion| is_wanted(motion)).map(|motion| 1 << motion.0).sum())
    }
}

impl BitAnd for Motions {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Motions {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
