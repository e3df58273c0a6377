//! Keys that no slide or mirror changes.

use crate::board::bits;
use crate::checkerboard::quarter::{MAX_SIDE, Set};
use crate::checkerboard::side::Key;

/// A set slid down to bit 0, and that back to front.
pub(super) struct Pattern {
    forward: Set,
    backward: Set,
}

impl Pattern {
    pub(super) fn of(set: Set) -> Self {
        debug_assert_ne!(set, 0);
        Self { forward: set >> set.trailing_zeros(), backward: set.reverse_bits() >> set.leading_zeros() }
    }

    /// Of a pattern and its mirror image just one leans left, unless they are the same.
    pub(super) fn leans_left(&self) -> bool {
        self.forward <= self.backward
    }

    pub(super) fn leans_right(&self) -> bool {
        self.forward >= self.backward
    }

    pub(super) fn is_palindrome(&self) -> bool {
        self.forward == self.backward
    }
}

/// A set's second moment about its mean, with ties broken by its pattern. It is never 0.
///
/// Any ranking of patterns would give the right count. This one walks the most widely spread of a cell's four
/// sets, which was 40% faster than walking the least.
pub(super) fn by_moment(set: Set) -> Key {
    let (sum, squares): (usize, usize) = (bits(set).sum(), bits(set).map(|line| line * line).sum());
    let moment = set.count_ones() as usize * squares - sum * sum;
    let pattern = Pattern::of(set);
    (moment as Key) << MAX_SIDE | pattern.forward.min(pattern.backward)
}

/// The least of what a set and its complement become when their `width` lines are bent into a ring, and that
/// is turned or flipped. A slide of either colour only turns the ring.
pub(super) fn by_ring(set: Set, width: usize) -> Key {
    let all = (1 << width) - 1;
    let flipped = set.reverse_bits() >> (Set::BITS as usize - width);
    let turns = |ring: Set| (0..width).map(move |by| (ring | ring << width) >> by & all);
    [set, flipped, set ^ all, flipped ^ all].into_iter().flat_map(turns).fold(all, Key::min)
}
