//! Search trees, the row-by-row one among them, and a walk over their upper levels.

use std::ops::Range;

use crate::board::{MAX_SEARCH_SIZE, OpenSquares, bits};
use crate::run::Step;

/// A board's *step* below a root is the number whose digits, in base 32, are the next so many places of its
/// path, with 0 past the end. Row by row, steps thus follow canonical order. Checkpoints rely on this.
pub(super) const STEP_ROWS: usize = 24;
pub(super) const STEPS: Step = 1 << (5 * STEP_ROWS);

/// A search that fills one row or column on each level.
pub(crate) trait Tree: Copy {
    type Node: Node;

    /// The nodes one level deeper, in the order of their paths.
    fn children(&self, parent: Self::Node) -> impl Iterator<Item = Self::Node>;
}

/// A partial board: the root of an independent subtree.
pub(crate) trait Node: Copy {
    /// Each queen's place along the line that it filled.
    fn path(&self) -> &[u8];

    /// The number of children.
    fn choices(&self) -> u32;

    fn is_full(&self) -> bool;

    /// The number of queens.
    fn depth(&self) -> usize {
        self.path().len()
    }

    /// Whether this is a solution, or has a square to try.
    fn is_live(&self) -> bool {
        self.choices() != 0 || self.is_full()
    }

    fn is_sibling_of(&self, other: &Self) -> bool {
        self.path().split_last().map(|path| path.1) == other.path().split_last().map(|path| path.1)
    }

    /// The steps of the boards that begin like this one, which is at most [`STEP_ROWS`] below `root`.
    fn steps(&self, root: &Self) -> Range<Step> {
        steps_of(&self.path()[root.depth()..])
    }
}

/// The steps that begin with these `digits`.
pub(super) fn steps_of(digits: &[u8]) -> Range<Step> {
    let number = digits.iter().fold(0, |number, &place| number << 5 | Step::from(place));
    let shift = 5 * (STEP_ROWS - digits.len());
    number << shift..(number + 1) << shift
}

/// A board whose first rows are filled: the root of an independent subtree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prefix {
    /// The columns taken.
    pub(super) columns: u32,
    /// The squares of the next row that are attacked along each kind of diagonal.
    pub(super) falling: u32,
    pub(super) rising: u32,
    /// The squares of the next row that are still to be tried.
    pub(super) open: u32,
    depth: u8,
    is_full: bool,
    path: [u8; MAX_SEARCH_SIZE],
}

impl Prefix {
    /// The empty board.
    pub(crate) fn root(board: &OpenSquares) -> Self {
        let open = if board.has_closed_line() { 0 } else { board.rows[0] };
        Self {
            columns: 0,
            falling: 0,
            rising: 0,
            open,
            depth: 0,
            is_full: board.n == 0,
            path: [0; MAX_SEARCH_SIZE],
        }
    }

    /// The number of rows filled.
    pub(crate) fn depth(&self) -> usize {
        self.depth.into()
    }

    /// The columns of the queens so far.
    pub(crate) fn path(&self) -> &[u8] {
        &self.path[..self.depth()]
    }

    /// The columns of the queens so far, and then zeroes.
    pub(crate) fn padded_path(&self) -> [u8; MAX_SEARCH_SIZE] {
        self.path
    }

    /// Whether this is a solution, or has a square to try.
    pub(crate) fn is_live(&self) -> bool {
        self.open != 0 || self.is_full
    }

    /// Leaves only the next row's squares that are not right of the middle.
    pub(crate) fn left_half(self, n: usize) -> Self {
        Self { open: self.open & ((1 << n.div_ceil(2)) - 1), ..self }
    }

    fn child(&self, board: &OpenSquares, column: usize) -> Self {
        let (bit, mut child) = (1 << column, *self);
        child.path[self.depth()] = column as u8;
        child.depth += 1;
        child.is_full = child.depth() == board.n;
        child.columns |= bit;
        child.falling = (self.falling | bit) << 1;
        child.rising = (self.rising | bit) >> 1;
        let next_row = board.rows.get(child.depth()).unwrap_or(&0);
        child.open = next_row & !(child.columns | child.falling | child.rising);
        child
    }

    /// This with more queens, in the next rows, on these open `columns`.
    pub(crate) fn extended(self, board: &OpenSquares, columns: &[u8]) -> Self {
        columns.iter().fold(self, |prefix, &column| prefix.child(board, column.into()))
    }

    /// The prefixes one row deeper, in canonical order.
    pub(crate) fn children(self, board: &OpenSquares) -> impl Iterator<Item = Self> {
        bits(self.open).map(move |column| self.child(board, column))
    }
}

/// Row by row, from the top.
impl Tree for OpenSquares {
    type Node = Prefix;

    fn children(&self, parent: Prefix) -> impl Iterator<Item = Prefix> {
        parent.children(self)
    }
}

impl Node for Prefix {
    fn path(&self) -> &[u8] {
        Prefix::path(self)
    }

    fn choices(&self) -> u32 {
        self.open.count_ones()
    }

    fn is_full(&self) -> bool {
        self.is_full
    }
}

/// The nodes of one depth below a root, in the order of their paths.
///
/// It also yields the dead ends above that depth, so that no step takes long, however barren the tree.
#[derive(Clone)]
pub(crate) struct Walk<T: Tree = OpenSquares> {
    tree: T,
    depth: usize,
    /// The nodes still to be yielded or opened, the next one last, each with its share of the root.
    ahead: Vec<(T::Node, f64)>,
    passed: f64,
    visited: u128,
}

impl<T: Tree> Walk<T> {
    pub(crate) fn new(tree: &T, root: T::Node, depth: usize) -> Self {
        Self::over(tree, vec![(root, 1.0)], depth)
    }

    /// A walk over subtrees that are in canonical order, each with its share of the whole walk.
    pub(crate) fn over(tree: &T, mut roots: Vec<(T::Node, f64)>, depth: usize) -> Self {
        roots.reverse();
        Self { tree: *tree, depth, ahead: roots, passed: 0.0, visited: 0 }
    }

    /// A walk over only these `steps` of `root`. Where they begin or end below `depth`, it yields the
    /// largest subtrees that are within them.
    pub(super) fn within(tree: &T, root: T::Node, steps: &Range<Step>, depth: usize) -> Self {
        let mut walk = Self { tree: *tree, depth, ahead: Vec::with_capacity(64), passed: 0.0, visited: 0 };
        walk.cover(&root, steps, root, 1.0);
        walk.ahead.reverse();
        walk
    }

    /// Adds the largest subtrees of `node`, which is this `share` of `root`, that are within `steps`.
    fn cover(&mut self, root: &T::Node, steps: &Range<Step>, node: T::Node, share: f64) {
        let (own, tree) = (node.steps(root), self.tree);
        if steps.contains(&own.start) && (own.end <= steps.end || node.is_full()) {
            self.ahead.push((node, share));
        } else if own.start < steps.end && steps.start < own.end {
            let share = share / f64::from(node.choices());
            tree.children(node).for_each(|child| self.cover(root, steps, child, share));
        }
    }

    /// The share of the root that is ahead.
    pub(super) fn left(&self) -> f64 {
        self.ahead.iter().map(|(_, share)| share).sum()
    }

    /// The subtree with which about the second half of what is ahead begins, unless only one is left.
    pub(super) fn halfway(mut self) -> Option<T::Node> {
        loop {
            self.ahead.retain(|(node, _)| node.is_live());
            if self.ahead.len() != 1 || !self.open() {
                break;
            }
        }
        // The last subtree comes first here, and the upcoming one must stay in the first half.
        let (mut half, later) = (self.left() / 2.0, self.ahead.split_last()?.1);
        let middle = later.iter().find(|(_, share)| {
            half -= share;
            half < share / 2.0
        });
        middle.or(later.last()).map(|&(node, _)| node)
    }

    /// The depth of the nodes that it yields.
    pub(crate) fn depth(&self) -> usize {
        self.depth
    }

    /// The share of the root that is behind, taking sibling subtrees to be equal.
    pub(crate) fn passed(&self) -> f64 {
        self.passed
    }

    /// The number of nodes below the root that have come into view.
    pub(super) fn visited(&self) -> u128 {
        self.visited
    }

    /// The largest subtree that lies wholly ahead and starts here.
    pub(crate) fn upcoming(&self) -> Option<T::Node> {
        self.ahead.last().map(|entry| entry.0)
    }

    /// The upcoming subtree and those of its siblings that follow it, each with its share of the root.
    pub(crate) fn upcoming_siblings(&self) -> Vec<(T::Node, f64)> {
        let next = self.ahead.chunk_by(|a, b| a.0.is_sibling_of(&b.0)).next_back();
        next.unwrap_or_default().iter().rev().copied().collect()
    }

    /// Steps over the upcoming subtree, and returns its root.
    pub(crate) fn pass(&mut self) -> Option<T::Node> {
        let (node, share) = self.ahead.pop()?;
        self.passed += share;
        Some(node)
    }

    /// Moves on until `target`, which lies ahead and no deeper than the walk goes, is the upcoming subtree.
    pub(crate) fn seek(&mut self, target: &T::Node) {
        while let Some(next) = self.upcoming().filter(|next| next.path() != target.path()) {
            if !(target.path().starts_with(next.path()) && self.open()) {
                self.pass();
            }
        }
        debug_assert!(self.upcoming().is_some());
    }

    /// Replaces the upcoming subtree by its children. Returns false if it is one that the walk yields.
    pub(crate) fn open(&mut self) -> bool {
        let Some((parent, share)) =
            self.ahead.pop_if(|(next, _)| next.depth() < self.depth && next.choices() != 0)
        else {
            return false;
        };
        let (start, share) = (self.ahead.len(), share / f64::from(parent.choices()));
        self.ahead.extend(self.tree.children(parent).map(|child| (child, share)));
        self.ahead[start..].reverse();
        self.visited += u128::from(parent.choices());
        true
    }
}

impl<T: Tree> Iterator for Walk<T> {
    type Item = T::Node;

    fn next(&mut self) -> Option<T::Node> {
        while self.open() {}
        self.pass()
    }
}
