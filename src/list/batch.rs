//! Listing a few neighbouring subtrees at a time.

use std::ops::Range;

use crate::backtrack::{Lister, Prefix, TAIL_ROWS, Tail, Walk};
use crate::board::{MAX_SEARCH_SIZE, OpenSquares, Solution, close_corners, is_first_of_class};
use crate::run::Queued;
use crate::simd::Instructions;

/// Enough subtrees to make handing them out cheap.
pub(super) const MOST_SUBTREES: usize = 16;
/// Dead ends are passed over in bulk, but not without limit: a worker must come back to see a cancel.
const MOST_STEPS: usize = 4096;

pub(super) struct Batch {
    roots: Vec<Prefix>,
    passed: f64,
}

pub(super) struct Batches {
    walk: Walk,
    subtrees: usize,
}

impl Batches {
    pub(super) fn new(walk: Walk, subtrees: usize) -> Self {
        Self { walk, subtrees }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.walk.upcoming().is_none()
    }
}

impl Iterator for Batches {
    type Item = Batch;

    fn next(&mut self) -> Option<Batch> {
        self.walk.upcoming()?;
        let roots = self.walk.by_ref().take(MOST_STEPS).filter(Prefix::is_live).take(self.subtrees).collect();
        Some(Batch { roots, passed: self.walk.passed() })
    }
}

/// A batch's solutions, in canonical order.
#[derive(Default)]
pub(super) struct Found {
    /// Each subtree's root, and where its solutions are in `tails`.
    pub(super) subtrees: Vec<(Prefix, Range<usize>)>,
    pub(super) tails: Vec<Tail>,
    /// The share of the tree that ends with this batch.
    pub(super) passed: f64,
}

impl Found {
    pub(super) fn len(&self) -> usize {
        self.tails.len()
    }

    /// The subtrees' roots, each with those of its solutions that are numbered in `wanted`.
    pub(super) fn within(&self, wanted: Range<usize>) -> impl Iterator<Item = (&Prefix, &[Tail])> {
        let clamp = move |at: usize| at.clamp(wanted.start, wanted.end);
        let parts = self
            .subtrees
            .iter()
            .map(move |(root, all)| (root, &self.tails[clamp(all.start)..clamp(all.end)]));
        parts.filter(|(_, tails)| !tails.is_empty())
    }
}

impl Queued for Found {
    fn bytes(&self) -> usize {
        size_of::<Tail>() * self.tails.capacity()
    }
}

/// What is searched for, and how.
#[derive(Clone, Copy, Debug)]
pub(super) struct Finder {
    pub(super) board: OpenSquares,
    pub(super) instructions: Instructions,
    pub(super) unique: bool,
}

impl Finder {
    /// The root of the whole listing. The first of a class has its top queen in the left half.
    pub(super) fn root(&self) -> Prefix {
        let root = Prefix::root(&self.board);
        if self.unique { root.left_half(self.board.n) } else { root }
    }

    /// The depth of the subtrees that are listed, if at least `split_rows` are to be fixed.
    pub(super) fn depth(&self, split_rows: usize) -> usize {
        split_rows.max(self.board.n.saturating_sub(TAIL_ROWS)).min(self.board.n)
    }

    pub(super) fn worker(self) -> impl FnMut(Batch) -> Found + Send {
        let mut lister = Lister::new(self.instructions);
        move |batch| Found { passed: batch.passed, ..self.find(&mut lister, &batch.roots) }
    }

    pub(super) fn find(&self, lister: &mut Lister, roots: &[Prefix]) -> Found {
        let mut found = Found::default();
        for root in roots {
            let start = found.len();
            if self.unique {
                self.find_unique(lister, root, &mut found.tails);
            } else {
                found.tails.extend_from_slice(lister.list(&self.board, root));
            }
            found.subtrees.push((*root, start..found.len()));
        }
        found
    }

    /// The squares that are searched below `root`, unless it can have no solution that is wanted.
    pub(super) fn board_below(&self, root: &Prefix) -> Option<OpenSquares> {
        let mut board = self.board;
        if let (true, Some(&top)) = (self.unique, root.path().first()) {
            close_corners(&mut board, top.into());
        }
        root.path().iter().zip(board.rows).all(|(column, open)| open >> column & 1 == 1).then_some(board)
    }

    #[inline]
    pub(super) fn solution(&self, root: &Prefix, tail: Tail) -> Solution {
        let mut columns: [u32; MAX_SEARCH_SIZE] = root.padded_path().map(u32::from);
        tail.unpack(&mut columns[root.depth()..self.board.n]);
        Solution::new(smallvec::SmallVec::from_buf_and_len(columns, self.board.n))
    }

    fn find_unique(&self, lister: &mut Lister, root: &Prefix, tails: &mut Vec<Tail>) {
        let Some(board) = self.board_below(root) else { return };
        let mut columns = [0; MAX_SEARCH_SIZE];
        columns[..root.depth()].copy_from_slice(root.path());
        tails.extend(lister.list(&board, root).iter().filter(|tail| {
            tail.unpack(&mut columns[root.depth()..board.n]);
            is_first_of_class(&columns[..board.n])
        }));
    }
}

/// The part of the canonical order that is still wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Window {
    pub(super) skip: u128,
    pub(super) limit: Option<u128>,
}

impl Window {
    /// Moves past the next `count` solutions, and returns which of them are wanted.
    pub(super) fn take(&mut self, count: usize) -> Range<usize> {
        let skipped = self.skip.min(count as u128);
        let taken = self.limit.unwrap_or(u128::MAX).min(count as u128 - skipped);
        *self = Self { skip: self.skip - skipped, limit: self.limit.map(|limit| limit - taken) };
        skipped as usize..(skipped + taken) as usize
    }

    pub(super) fn is_closed(self) -> bool {
        self.limit == Some(0)
    }

    /// The number of solutions up to its end, if it has one.
    pub(super) fn length(self) -> Option<f64> {
        self.limit.map(|limit| self.skip as f64 + limit as f64)
    }
}
