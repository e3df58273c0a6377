//! Listing a few neighbouring subtrees at a time.

use std::ops::Range;

use super::legs::{Leg, Legs, Way};
use super::sorted::{Key, Runner};
use crate::backtrack::{Lister, Prefix, TAIL_ROWS, Tail, Walk};
use crate::board::{MAX_SEARCH_SIZE, OpenSquares, Solution, close_corners, is_first_of_class};
use crate::error::Result;
use crate::run::Queued;
use crate::simd::Instructions;

/// Enough subtrees to make handing them out cheap.
pub(super) const MOST_SUBTREES: usize = 16;
/// Dead ends are passed over in bulk, but not without limit: a worker must come back to see a cancel.
const MOST_STEPS: usize = 4096;

/// The sorted solutions that are about as much to write as a subtree's.
const KEYS_A_SUBTREE: usize = 128;

pub(super) struct Batch {
    work: Work,
    passed: f64,
}

enum Work {
    Search(Vec<Prefix>),
    Unpack(Vec<Key>),
}

/// The batches of the leg that is under way. An empty board is one leg.
pub(super) struct Batches {
    /// The leg's subtrees, if it goes by rows, or else its solutions.
    walk: Walk,
    keys: std::vec::IntoIter<Key>,
    /// The share of the listing that is before `walk`.
    before: f64,
    later: Option<Legs>,
    subtrees: usize,
}

impl Batches {
    pub(super) fn new(finder: &Finder, walk: Walk, subtrees: usize) -> Self {
        let (walk, later) = match finder.board.is_symmetric {
            true => (walk, None),
            false => (Walk::over(&finder.board, Vec::new(), walk.depth()), Some(Legs::new(walk))),
        };
        Self { walk, keys: Vec::new().into_iter(), before: 0.0, later, subtrees }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.is_between_legs() && self.later.as_ref().is_none_or(|legs| legs.walk.upcoming().is_none())
    }

    fn is_between_legs(&self) -> bool {
        self.walk.upcoming().is_none() && self.keys.len() == 0
    }

    /// Goes on to the next leg that has batches, if this one has no more. `report` hears the share that is passed.
    pub(super) fn refill(&mut self, finder: &Finder, runner: Runner, report: impl Fn(f64)) -> Result<()> {
        while self.is_between_legs()
            && let Some(legs) = self.later.as_mut().filter(|legs| legs.walk.upcoming().is_some())
        {
            // The last leg's memory goes before the next one's is taken.
            self.keys = Vec::new().into_iter();
            let Leg { mut subtrees, way } = legs.next(finder, runner, &report)?;
            if let Way::Sorted(keys) = way {
                self.keys = keys.into_iter();
                subtrees.clear();
            }
            self.before = legs.walk.passed() - subtrees.iter().map(|(_, share)| share).sum::<f64>();
            self.walk = Walk::over(&finder.board, subtrees, self.walk.depth());
        }
        Ok(())
    }
}

impl Iterator for Batches {
    type Item = Batch;

    fn next(&mut self) -> Option<Batch> {
        let work = if self.keys.len() > 0 {
            Work::Unpack(self.keys.by_ref().take(KEYS_A_SUBTREE * self.subtrees).collect())
        } else {
            self.walk.upcoming()?;
            Work::Search(
                self.walk.by_ref().take(MOST_STEPS).filter(Prefix::is_live).take(self.subtrees).collect(),
            )
        };
        Some(Batch { work, passed: self.before + self.walk.passed() })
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
        move |Batch { work, passed }| match work {
            Work::Search(roots) => Found { passed, ..self.find(&mut lister, &roots) },
            Work::Unpack(keys) => Found { passed, ..self.unpack(&keys) },
        }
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
