//! Guessing the size of a search tree from samples of it.

use rand::Rng;
use rand::seq::IteratorRandom;

use super::search::Counter;
use super::tree::Prefix;
use crate::board::OpenSquares;
use crate::simd::Instructions;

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

/// An even sample of one level of a subtree. It is the same on every machine.
struct Sample {
    prefixes: Vec<Prefix>,
    /// The number of prefixes that each of those stands for.
    likes: f64,
    /// About how many partial boards there are down to that level.
    partial_boards: f64,
}

impl Sample {
    /// Single descents seldom get deep into a puzzle's tree, so this follows `width` prefixes of each level.
    fn new(board: &OpenSquares, root: Prefix, depth: usize, width: usize) -> Self {
        let (mut prefixes, mut children) = (vec![root], Vec::new());
        let (mut likes, mut partial_boards) = (1.0, 1.0);
        for _ in root.depth()..depth {
            partial_boards +=
                likes * f64::from(prefixes.iter().map(|prefix| prefix.open.count_ones()).sum::<u32>());
            children.clear();
            prefixes
                .drain(..)
                .for_each(|prefix| children.extend(prefix.children(board).filter(Prefix::is_live)));
            let kept = children.len().min(width);
            prefixes.extend((0..kept).map(|index| children[(2 * index + 1) * children.len() / (2 * kept)]));
            likes *= children.len() as f64 / kept.max(1) as f64;
        }
        Self { prefixes, likes, partial_boards }
    }
}

/// About what one core takes to count the solutions. The guess is the same on every machine.
pub(crate) fn expected_seconds(board: &OpenSquares) -> f64 {
    // Small boards are searched sooner than they are sampled well.
    let width = 1 << board.n.saturating_sub(9).min(7);
    let nodes = Sample::new(board, Prefix::root(board), board.n, width).partial_boards;
    nodes * NODE_SECONDS / if board.is_symmetric { 2.0 } else { 1.0 }
}

/// A guess at the size of a subtree. It is the same on every machine, and with any instructions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Survey {
    pub(crate) partial_boards: f64,
    pub(crate) solutions: f64,
    /// The solutions that were really seen.
    witnesses: u128,
}

impl Survey {
    /// Samples the upper rows with `width` prefixes, and searches everything below those.
    pub(crate) fn new(board: &OpenSquares, root: Prefix, width: usize, instructions: Instructions) -> Self {
        /// In these last rows subtrees differ too much to sample, and a vector search is about as quick.
        const SEARCHED_ROWS: usize = 10;

        let depth = board.n.saturating_sub(SEARCHED_ROWS).max(root.depth());
        let (sample, mut counter) = (Sample::new(board, root, depth, width), Counter::new(instructions));
        counter.start(board, depth);
        sample.prefixes.iter().for_each(|prefix| counter.add(prefix));
        let witnesses = counter.finish();
        let partial_boards = sample.partial_boards + sample.likes * counter.visited() as f64;
        Self { partial_boards, solutions: sample.likes * witnesses as f64, witnesses }
    }
}

/// About how many solutions lie below `root`, unless they are too rare for a sample to show.
pub(crate) fn expected_solutions(
    board: &OpenSquares,
    root: Prefix,
    instructions: Instructions,
) -> Option<f64> {
    const WIDTHS: [usize; 4] = [1 << 7, 1 << 10, 1 << 13, 1 << 16];
    const ENOUGH_WITNESSES: u128 = 32;

    let mut surveys = WIDTHS.into_iter().map(|width| Survey::new(board, root, width, instructions));
    surveys.find(|survey| survey.witnesses >= ENOUGH_WITNESSES).map(|survey| survey.solutions)
}
