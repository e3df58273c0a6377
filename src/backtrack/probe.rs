//! Guessing the size of a search tree from samples of it.

use rand::Rng;
use rand::seq::IteratorRandom;

use super::search::Counter;
use super::tree::{Node, Prefix, Tree};
use crate::board::{MAX_SEARCH_SIZE, OpenSquares, bits};
use crate::simd::Instructions;

/// About what one core takes for each partial board, with 512-bit vectors.
pub(super) const NODE_SECONDS: f64 = 0.32e-9;
/// The same for a live one above the vector search, with its dead siblings.
const WALKED_SECONDS: f64 = 15e-9;

/// A prefix at `depth` or a dead end, reached from `root` by random choices, and the number of those
/// like it that its level would have if every branch were like this one (Knuth, 1975).
pub(super) fn random_descent<T: Tree>(
    tree: &T,
    root: T::Node,
    depth: usize,
    random: &mut impl Rng,
) -> (T::Node, f64) {
    let (mut prefix, mut likes) = (root, 1.0);
    while prefix.depth() < depth
        && let Some(child) = tree.children(prefix).choose(random)
    {
        (prefix, likes) = (child, likes * f64::from(prefix.choices()));
    }
    (prefix, likes)
}

/// An even sample of one level of a subtree. It is the same on every machine.
pub(crate) struct Sample<N> {
    prefixes: Vec<N>,
    /// The number of prefixes that each of those stands for.
    likes: f64,
    /// About how many partial boards there are down to that level.
    pub(crate) partial_boards: f64,
    /// About how many of those, at each depth, have a square to try or are solutions.
    pub(crate) live: [f64; MAX_SEARCH_SIZE + 1],
    /// The last depth at which the sample had any prefix, and what `likes` was there.
    last_depth: usize,
    last_likes: f64,
}

impl<N: Node> Sample<N> {
    /// Single descents seldom get deep into a puzzle's tree, so this follows `width` prefixes of each level.
    pub(crate) fn new(tree: &impl Tree<Node = N>, root: N, depth: usize, width: usize) -> Self {
        let (last_depth, mut children) = (root.depth(), Vec::new());
        let mut sample = Self {
            prefixes: vec![root],
            likes: 1.0,
            partial_boards: 1.0,
            live: [0.0; _],
            last_depth,
            last_likes: 1.0,
        };
        sample.live[root.depth()] = 1.0;
        for depth in root.depth() + 1..=depth {
            let Self { prefixes, likes, partial_boards, live, .. } = &mut sample;
            *partial_boards += *likes * f64::from(prefixes.iter().map(Node::choices).sum::<u32>());
            children.clear();
            prefixes
                .drain(..)
                .for_each(|prefix| children.extend(tree.children(prefix).filter(Node::is_live)));
            live[depth] = *likes * children.len() as f64;
            let kept = children.len().min(width);
            prefixes.extend((0..kept).map(|index| children[(2 * index + 1) * children.len() / (2 * kept)]));
            *likes *= children.len() as f64 / kept.max(1) as f64;
            if kept > 0 {
                (sample.last_depth, sample.last_likes) = (depth, sample.likes);
            }
        }
        sample
    }
}

impl Sample<Prefix> {
    /// For a sample down to the last row of a puzzle: what one core may take to search it, if vectors take over
    /// at `vector_depth` and leave out the `skipped` rows.
    ///
    /// If the sample died out at a tight row, some of those that it stood for may still get through, and find
    /// a large tree beyond. Each row there is taken to offer a third as many squares as there are rows left.
    pub(crate) fn feared_seconds(&self, board: &OpenSquares, vector_depth: usize, skipped: u32) -> f64 {
        let open = board.rows[self.last_depth..board.n].iter().rev().map(|row| row.count_ones());
        let choices =
            open.filter(|&open| open > 1).zip(1..).map(|(open, left)| f64::from(open.min(left)) / 3.0);
        let unseen = (self.last_likes - 1.0) * choices.filter(|&choices| choices > 1.0).product::<f64>();
        let spared: f64 = bits(skipped).filter(|&row| row > vector_depth).map(|row| self.live[row]).sum();
        let walked: f64 = self.live[..=vector_depth].iter().sum();
        (self.partial_boards + unseen - spared) * NODE_SECONDS + walked * WALKED_SECONDS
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
