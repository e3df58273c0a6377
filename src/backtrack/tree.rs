//! The row-by-row search tree, and a walk over its upper levels.

use std::ops::Range;

use crate::board::{MAX_SEARCH_SIZE, OpenSquares, bits};
use crate::run::Step;

/// A board's *step* below a root is the number whose digits, in base 32, are its columns in the next so many
/// rows, with 0 past the last row. Steps thus follow canonical order. Checkpoints rely on this.
pub(super) const STEP_ROWS: usize = 24;
pub(super) const STEPS: Step = 1 << (5 * STEP_ROWS);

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

    /// The steps of the boards that begin like this one, which is at most [`STEP_ROWS`] below `root`.
    pub(super) fn steps(&self, root: &Self) -> Range<Step> {
        let digits = &self.path()[root.depth()..];
        let number = digits.iter().fold(0, |number, &column| number << 5 | Step::from(column));
        let shift = 5 * (STEP_ROWS - digits.len());
        number << shift..(number + 1) << shift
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

    /// The prefixes one row deeper, in canonical order.
    pub(crate) fn children(self, board: &OpenSquares) -> impl Iterator<Item = Self> {
        bits(self.open).map(move |column| self.child(board, column))
    }
}

/// The prefixes of one depth below a root, in canonical order.
///
/// It also yields the dead ends above that depth, so that no step takes long, however barren the tree.
#[derive(Clone)]
pub(crate) struct Walk {
    board: OpenSquares,
    depth: usize,
    /// The prefixes still to be yielded or opened, the next one last, each with its share of the root.
    ahead: Vec<(Prefix, f64)>,
    passed: f64,
    visited: u128,
}

impl Walk {
    pub(crate) fn new(board: &OpenSquares, root: Prefix, depth: usize) -> Self {
        Self::over(board, vec![(root, 1.0)], depth)
    }

    /// A walk over subtrees that are in canonical order, each with its share of the whole walk.
    pub(crate) fn over(board: &OpenSquares, mut roots: Vec<(Prefix, f64)>, depth: usize) -> Self {
        roots.reverse();
        Self { board: *board, depth, ahead: roots, passed: 0.0, visited: 0 }
    }

    /// A walk over only these `steps` of `root`. Where they begin or end below `depth`, it yields the
    /// largest subtrees that are within them.
    pub(super) fn within(board: &OpenSquares, root: Prefix, steps: &Range<Step>, depth: usize) -> Self {
        let mut walk = Self { board: *board, depth, ahead: Vec::with_capacity(64), passed: 0.0, visited: 0 };
        walk.cover(&root, steps, root, 1.0);
        walk.ahead.reverse();
        walk
    }

    /// Adds the largest subtrees of `prefix`, which is this `share` of `root`, that are within `steps`.
    fn cover(&mut self, root: &Prefix, steps: &Range<Step>, prefix: Prefix, share: f64) {
        let (own, board) = (prefix.steps(root), self.board);
        if steps.contains(&own.start) && (own.end <= steps.end || prefix.is_full) {
            self.ahead.push((prefix, share));
        } else if own.start < steps.end && steps.start < own.end {
            let share = share / f64::from(prefix.open.count_ones());
            prefix.children(&board).for_each(|child| self.cover(root, steps, child, share));
        }
    }

    /// The share of the root that is ahead.
    pub(super) fn left(&self) -> f64 {
        self.ahead.iter().map(|(_, share)| share).sum()
    }

    /// The subtree with which about the second half of what is ahead begins, unless only one is left.
    pub(super) fn halfway(mut self) -> Option<Prefix> {
        loop {
            self.ahead.retain(|(prefix, _)| prefix.is_live());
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
        middle.or(later.last()).map(|&(prefix, _)| prefix)
    }

    /// The depth of the prefixes that it yields.
    pub(crate) fn depth(&self) -> usize {
        self.depth
    }

    /// The share of the root that is behind, taking sibling subtrees to be equal.
    pub(crate) fn passed(&self) -> f64 {
        self.passed
    }

    /// The number of prefixes below the root that have come into view.
    pub(super) fn visited(&self) -> u128 {
        self.visited
    }

    /// The largest subtree that lies wholly ahead and starts here.
    pub(crate) fn upcoming(&self) -> Option<Prefix> {
        self.ahead.last().map(|entry| entry.0)
    }

    /// Steps over the upcoming subtree, and returns its root.
    pub(crate) fn pass(&mut self) -> Option<Prefix> {
        let (prefix, share) = self.ahead.pop()?;
        self.passed += share;
        Some(prefix)
    }

    /// Moves on until `target`, which lies ahead and no deeper than the walk goes, is the upcoming subtree.
    pub(crate) fn seek(&mut self, target: &Prefix) {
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
            self.ahead.pop_if(|(next, _)| next.depth() < self.depth && next.open != 0)
        else {
            return false;
        };
        let (start, share) = (self.ahead.len(), share / f64::from(parent.open.count_ones()));
        self.ahead.extend(parent.children(&self.board).map(|child| (child, share)));
        self.ahead[start..].reverse();
        self.visited += u128::from(parent.open.count_ones());
        true
    }
}

impl Iterator for Walk {
    type Item = Prefix;

    fn next(&mut self) -> Option<Prefix> {
        while self.open() {}
        self.pass()
    }
}
