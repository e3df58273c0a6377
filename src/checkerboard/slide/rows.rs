//! Which rows a family's units have, what each stands in for, and what it weighs.

use super::key::Pattern;
use super::rectangle::Rectangle;
use crate::checkerboard::motion::Motions;
use crate::checkerboard::quarter::{Parity, Set};
use crate::checkerboard::side::{Key, against};

/// What is known of one set of the heavy colour's rows.
#[derive(Clone, Copy, Default)]
struct Facts {
    key: Key,
    /// For each rectangle that has the set, the motions that it allows.
    motions: [Motions; 2],
}

/// The heavy colour's rows, of which the even set leads. A unit is a stand-in, and its *members* are the rows
/// that it stands in for.
pub(in crate::checkerboard) struct Rows {
    n: usize,
    /// By set.
    even: Vec<Facts>,
    odd: Vec<Facts>,
}

impl Rows {
    /// For these even and odd sets, with their keys.
    ///
    /// Where the colours `are_equal` in their numbers of queens, rows and their complement are worth the same.
    /// So only members that leave the first row to the light colour are visited. Those are the ones with room
    /// to slide, so they need the fewest stand-ins.
    pub(super) fn new(n: usize, even: &[(Key, Set)], odd: &[(Key, Set)], are_equal: bool) -> Self {
        let facts = |parity: Parity, sets: &[(Key, Set)]| {
            let mut all = vec![Facts::default(); 1 << parity.count(n)];
            for &(key, set) in sets {
                let is_visited = |moved: Set| !(are_equal && parity == Parity::Even && moved & 1 == 1);
                let possible =
                    Motions::ALL.keeping(|motion| motion.apply(n, parity, set).is_some_and(is_visited));
                let motions = Rectangle::both(n, Parity::Even).map(|rectangle| match parity {
                    Parity::Even if rectangle.has_lead(set) => possible & rectangle.motions(set),
                    Parity::Odd if rectangle.has_other(set) => possible,
                    _ => Motions::NONE,
                });
                all[set as usize] = Facts { key, motions };
            }
            all
        };
        Self { n, even: facts(Parity::Even, even), odd: facts(Parity::Odd, odd) }
    }

    pub(in crate::checkerboard) fn key(&self, even_rows: Set) -> Key {
        self.even[even_rows as usize].key
    }

    /// Every motion that gives a member of some unit with these even rows.
    pub(in crate::checkerboard) fn images(&self, even_rows: Set) -> Motions {
        let [first, second] = self.even[even_rows as usize].motions;
        first | second
    }

    /// The motions that give a unit's members.
    pub(in crate::checkerboard) fn members(&self, even_rows: Set, odd_rows: Set) -> Motions {
        let (even, odd) = (self.even[even_rows as usize].motions, self.odd[odd_rows as usize].motions);
        even[0] & odd[0] | even[1] & odd[1]
    }

    /// The weight of each of a unit's members.
    ///
    /// On an even board, one mirror swaps the colours, which doubles it. Both mirrors together swap the even
    /// rows with the odd, so the even ones may have the larger key. On an odd board it also stands for its
    /// mirror image.
    pub(in crate::checkerboard) fn weight(&self, even_rows: Set, odd_rows: Set) -> u16 {
        match self.n % 2 {
            0 => 2 * against(self.odd[odd_rows as usize].key, self.key(even_rows)),
            _ => mirrors(even_rows),
        }
    }
}

/// On an odd board, the number of leading sets that this one stands for.
pub(super) fn mirrors(lead: Set) -> u16 {
    if Pattern::of(lead).is_palindrome() { 1 } else { 2 }
}
