//! Choosing one stand-in for all the slides and mirror images of a colour's rows, or of its columns.
//!
//! Such lines are a pair of sets, the even and the odd. One of the two *leads*: the way that it leans decides
//! whether the pair is mirrored. The pair then slides to an edge of the board, which one set or the other
//! touches. So the stand-ins fill two rectangles, each some leading sets by some other sets, and a rectangle
//! of columns is an ordinary join.

use super::key::Pattern;
use crate::checkerboard::motion::Motions;
use crate::checkerboard::quarter::{Parity, Set};

/// Which of the two sets touches the edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Touching {
    Other,
    Lead,
}

/// On an even board, with the odd set leading:
///
/// | Touching | The leading set | The other set |
/// | --- | --- | --- |
/// | `Other` | leans left | has the first line |
/// | `Lead` | leans right, and has the last line | is anything |
///
/// With the even set leading it is the mirror image of that.
///
/// An odd board's own mirror keeps the colours, so a pair whose leading set leans right is left out
/// altogether, and the rest only slide:
///
/// | Touching | The leading set | The other set |
/// | --- | --- | --- |
/// | `Other` | leans left, and lacks its first line | has its first line |
/// | `Lead` | leans left, and has its first line | is anything |
#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    n: usize,
    lead: Parity,
    pub(super) touching: Touching,
}

impl Rectangle {
    pub(super) fn both(n: usize, lead: Parity) -> [Self; 2] {
        [Touching::Other, Touching::Lead].map(|touching| Self { n, lead, touching })
    }

    pub(super) fn has_lead(self, set: Set) -> bool {
        let set = self.as_tabled(set);
        let (pattern, has_first, has_last) = (Pattern::of(set), set & 1 == 1, set >> (self.n / 2 - 1) == 1);
        match (self.n % 2, self.touching) {
            (0, Touching::Other) => pattern.leans_left(),
            (0, Touching::Lead) => pattern.leans_right() && has_last,
            (_, Touching::Other) => pattern.leans_left() && !has_first,
            (_, Touching::Lead) => pattern.leans_left() && has_first,
        }
    }

    pub(super) fn has_other(self, set: Set) -> bool {
        self.touching == Touching::Lead || self.as_tabled(set) & 1 == 1
    }

    /// The motions that take a pair with this leading set to those that it stands in for, where they leave
    /// it on the board. Every pair is reached once, from one rectangle.
    ///
    /// A palindrome leans both ways, so its pairs would be reached twice. It counts as leaning left: then
    /// `Other` is reached without a mirror, and `Lead` with one.
    pub(super) fn motions(self, lead: Set) -> Motions {
        match self.touching {
            _ if self.n % 2 == 1 => Motions::SLIDES,
            _ if !Pattern::of(lead).is_palindrome() => Motions::ALL,
            Touching::Other => Motions::SLIDES,
            Touching::Lead => Motions::MIRRORS,
        }
    }

    /// `set` the way round that the tables above have it.
    fn as_tabled(self, set: Set) -> Set {
        let is_mirrored = self.n.is_multiple_of(2) && self.lead == Parity::Even;
        if is_mirrored { self.lead.reverse(self.n, set) } else { set }
    }
}
