//! Guessing the size of a search tree from samples of it.

use rand::Rng;
use rand::seq::IteratorRandom;

use super::tree::Prefix;
use crate::board::OpenSquares;

/// About what one core takes for each partial board, with 512-bit vectors.
pub(super) const NODE_SECONDS: f64 = 0.32e-9;

/// A prefix at `depth` or a dead end, reached from `root` by random choices, and the number of those
/// like it that its level would have if every branch were like this one (Knuth, 1975).
pub(super) fn random_descent(
    board: &OpenSquares,
    root: Prefix,
    depth: usize,
    random: &mut impl Rng,
) -> (Prefix, f64) {
    let (mut prefix, mut likes) = (root, 1.0);
    while prefix.depth() < depth
        && let Some(child) = prefix.children(board).choose(random)
    {
        (prefix, likes) = (child, likes * f64::from(prefix.open.count_ones()));
    }
    (prefix, likes)
}

/// About what one core takes to count the solutions. The guess is the same on every machine.
///
/// Single descents seldom get deep into a puzzle's tree, so this follows an even sample of each level.
pub(crate) fn expected_seconds(board: &OpenSquares) -> f64 {
    // Small boards are searched sooner than they are sampled well.
    let width = 1 << board.n.saturating_sub(9).min(7);
    let (mut sample, mut children) = (vec![Prefix::root(board)], Vec::new());
    // The number of prefixes that each one in the sample stands for.
    let (mut likes, mut nodes) = (1.0, 1.0);
    while !sample.is_empty() {
        nodes += likes * f64::from(sample.iter().map(|prefix| prefix.open.count_ones()).sum::<u32>());
        children.clear();
        sample.drain(..).for_each(|prefix| children.extend(prefix.children(board).filter(Prefix::is_live)));
        let kept = children.len().min(width);
        sample.extend((0..kept).map(|index| children[(2 * index + 1) * children.len() / (2 * kept)]));
        likes *= children.len() as f64 / kept.max(1) as f64;
    }
    nodes * NODE_SECONDS / if board.is_symmetric { 2.0 } else { 1.0 }
}
