//! Guessing the size of a search tree from random descents (Knuth, 1975).

use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::tree::Prefix;
use crate::board::{OpenSquares, bits};

/// About what one core takes for each partial board, with 512-bit vectors.
const NODE_SECONDS: f64 = 0.25e-9;

/// A random path from `root` down to `depth` or a dead end. With each prefix comes the number of those
/// like it that its level would have, if every branch were like this one.
pub(super) fn random_descent(
    board: &OpenSquares,
    root: Prefix,
    depth: usize,
    random: &mut impl Rng,
) -> impl Iterator<Item = (Prefix, f64)> {
    std::iter::successors(Some((root, 1.0)), move |(prefix, likes): &(Prefix, f64)| {
        let choices =
            Some(prefix.open.count_ones()).filter(|&choices| choices > 0 && prefix.depth() < depth)?;
        let column = bits(prefix.open).nth(random.random_range(0..choices) as usize)?;
        Some((prefix.child(board, column), likes * f64::from(choices)))
    })
}

/// About what one core takes to count the solutions. The guess is the same on every machine.
pub(crate) fn expected_seconds(board: &OpenSquares) -> f64 {
    // Small boards are searched sooner than they are probed well.
    let descents = 1 << board.n.saturating_sub(8).min(9);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut descend =
        || random_descent(board, Prefix::root(board), board.n, &mut random).map(|step| step.1).sum::<f64>();
    let nodes = (0..descents).map(|_| descend()).sum::<f64>() / f64::from(descents);
    nodes * NODE_SECONDS / if board.is_symmetric { 2.0 } else { 1.0 }
}
