//! A closed formula for every n but 2 and 3.

/// The formula for one size. Any row can be had on its own, so no board needs to be stored.
#[derive(Clone, Copy)]
pub(super) struct Formula {
    /// n rounded down to an even number. An odd board is that board with a queen added in the far corner.
    even: u32,
}

impl Formula {
    pub(super) fn new(n: usize) -> Option<Self> {
        let even = n as u32 & !1;
        (even != 2).then_some(Self { even })
    }

    #[inline]
    pub(super) fn column(self, row: u32) -> u32 {
        let Self { even } = self;
        // Knight's moves down the top half. From column 1 they would clash with the bottom half at 6k + 2.
        let first = if even % 6 == 2 { even / 2 - 1 } else { 1 };
        let top = |row: u32| match first + 2 * row {
            column if column < even => column,
            column => column - even,
        };
        match row {
            _ if row < even / 2 => top(row),
            // The bottom half is the top half, turned half a circle.
            _ if row < even => even - 1 - top(even - 1 - row),
            _ => row,
        }
    }
}
