//! Which subtree a backtracking task belongs to.

use crate::backtrack::{Backtrack, Node, Prefix};
use crate::board::{OpenSquares, Puzzle};
use crate::error::Result;
use crate::run::{Pieces, Span};
use crate::simd::Simd;

/// Turns a span's piece and step back into queens.
pub(super) struct FirstRows {
    board: OpenSquares,
    /// The partial board that each piece begins with.
    roots: Vec<Prefix>,
}

impl FirstRows {
    pub(super) fn new(n: usize) -> Result<Self> {
        let board = OpenSquares::new(&Puzzle::new(n)?)?;
        let pieces = Backtrack::new(&board, Simd::Auto.instructions()?, None).pieces().len();
        // The pieces are one level of the tree's left half. That is part of the checkpoints' format.
        let mut roots = vec![Prefix::root(&board)];
        if n >= 2 {
            let is_middle = |top: &Prefix| 2 * usize::from(top.path()[0]) + 1 == n;
            let tops = roots[0].left_half(n).children(&board);
            roots = tops.map(|top| if is_middle(&top) { top.left_half(n) } else { top }).collect();
        }
        while (1..pieces).contains(&roots.len()) {
            roots = roots.iter().flat_map(|root| root.children(&board)).filter(Prefix::is_live).collect();
        }
        debug_assert_eq!(roots.len(), pieces);
        Ok(Self { board, roots })
    }

    /// The columns of the queens in the first `rows` rows where `span` began. A dead end has fewer.
    pub(super) fn of(&self, span: &Span, rows: usize) -> Vec<u8> {
        let root = self.roots[span.piece];
        let mut prefix = root;
        while prefix.depth() < rows
            && let Some(child) = prefix.children(&self.board).find(|child| child.steps(&root).end > span.step)
        {
            prefix = child;
        }
        prefix.path().iter().copied().take(rows).collect()
    }
}
