//! Finding two queens that attack each other, in linear time and two bits a row.

use super::Square;

/// Room to check boards of one size.
pub(crate) struct Attacks {
    n: u32,
    /// A bit for each line of one direction.
    taken: Vec<u64>,
}

impl Attacks {
    pub(crate) fn bytes(n: usize) -> u64 {
        n as u64 / 4
    }

    pub(crate) fn new(n: usize) -> Self {
        Self { n: n as u32, taken: vec![0; (2 * n).div_ceil(64)] }
    }

    /// Two of `queens`, which are on the board and in different rows, that share a column or a diagonal.
    ///
    /// It takes one direction at a time: a large board's bits then stay in the cache, as all three do not.
    pub(crate) fn clash(&mut self, queens: impl Iterator<Item = Square> + Clone) -> Option<[Square; 2]> {
        let n = self.n;
        (self.clash_along(queens.clone(), |queen| queen.column))
            .or_else(|| self.clash_along(queens.clone(), |queen| queen.row + queen.column))
            .or_else(|| self.clash_along(queens, |queen| n + queen.row - queen.column))
    }

    fn clash_along(
        &mut self,
        mut queens: impl Iterator<Item = Square> + Clone,
        line: impl Fn(Square) -> u32,
    ) -> Option<[Square; 2]> {
        let taken = &mut self.taken[..];
        taken.fill(0);
        let second = queens.clone().find(|&queen| {
            let (word, bit) = (&mut taken[line(queen) as usize / 64], 1 << (line(queen) % 64));
            std::mem::replace(word, *word | bit) & bit != 0
        })?;
        Some([queens.find(|&first| line(first) == line(second))?, second])
    }
}
