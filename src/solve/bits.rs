//! A set of small numbers.

#[derive(Clone, Default)]
pub(super) struct Bits(Vec<u64>);

impl Bits {
    /// An empty set with room for the numbers below `len`, and for a window that starts at any of them.
    pub(super) fn new(len: usize) -> Self {
        Self(vec![0; len / 64 + 2])
    }

    #[inline]
    pub(super) fn contains(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 != 0
    }

    #[inline]
    pub(super) fn insert(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    #[inline]
    pub(super) fn remove(&mut self, index: usize) {
        self.0[index / 64] &= !(1 << (index % 64));
    }

    /// The 64 bits from `start` on.
    #[inline]
    pub(super) fn window(&self, start: usize) -> u64 {
        let (low, high) = (self.0[start / 64], self.0[start / 64 + 1]);
        ((u128::from(high) << 64 | u128::from(low)) >> (start % 64)) as u64
    }

    /// The numbers below `len` that are not in the set, in order.
    pub(super) fn missing(&self, len: usize) -> impl Iterator<Item = u32> {
        let in_word = |(index, &word): (usize, &u64)| {
            let nonzero = |bits: u64| (bits != 0).then_some(bits);
            std::iter::successors(nonzero(!word), move |bits| nonzero(bits & (bits - 1)))
                .map(move |bits| index as u32 * 64 + bits.trailing_zeros())
        };
        self.0.iter().enumerate().flat_map(in_word).take_while(move |&index| (index as usize) < len)
    }
}
