//! Listing a part of a puzzle by its tightest lines, which finds the solutions out of order, and sorting them.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::batch::{Finder, Found};
use crate::backtrack::{Placement, Prefix, Search, TAIL_ROWS, Tail, Tightest};
use crate::board::{MAX_SEARCH_SIZE, OpenSquares};
use crate::error::Result;
use crate::run::{Check, Pool, in_order};

/// A search is shared out as at most so many subtrees for each worker, and in all.
const SUBTREES_A_WORKER: usize = 256;
const MOST_SUBTREES: usize = 8192;
/// A subtree with fewer rows is not worth handing out.
const SUBTREE_ROWS: usize = 10;
/// The placements between two looks at the reasons to stop: about a millisecond.
const PLACEMENTS: u64 = 1 << 15;

/// A solution, packed so that it sorts in canonical order: the rows above its tail in two words, then its tail.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    head: [Tail; 2],
    tail: Tail,
}

pub(super) enum Sorted {
    All(Vec<Key>),
    /// There are about so many times more solutions than there was room for.
    TooMany(f64),
}

/// What a search runs on.
#[derive(Clone, Copy)]
pub(super) struct Runner<'a> {
    pub(super) pool: &'a Pool,
    pub(super) check: &'a (dyn Fn() -> Result<()> + Sync),
}

impl Finder {
    /// The solutions of `board` in canonical order, unless they are over `room`. `report` hears the share done.
    pub(super) fn sort(
        &self,
        board: &OpenSquares,
        room: usize,
        runner: Runner,
        report: impl Fn(f64),
    ) -> Result<Sorted> {
        let tree = Tightest::new(board.n, self.instructions);
        let roots =
            tree.level(board, MOST_SUBTREES.min(SUBTREES_A_WORKER * runner.pool.workers()), SUBTREE_ROWS);
        let found = &AtomicUsize::new(0);
        let is_full = || found.load(Ordering::Relaxed) > room;
        let new_worker = |_| {
            let mut search = Search::new(tree);
            move |root: &Placement| {
                search.start(root);
                self.collect(&mut search, runner.check, |more| {
                    found.fetch_add(more, Ordering::Relaxed) + more <= room
                })
            }
        };

        let (mut keys, mut searched, mut outcome) = (Vec::new(), 0.0, Ok(()));
        in_order(runner.pool, roots.iter(), new_worker, |more| {
            outcome = more.map(|more| keys.extend(more));
            searched += 1.0;
            report(searched / roots.len() as f64);
            if outcome.is_err() || is_full() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        outcome?;
        if is_full() {
            return Ok(Sorted::TooMany(roots.len() as f64 / searched));
        }
        keys.sort_unstable();
        Ok(Sorted::All(keys))
    }

    /// Runs `search` to its end, or until there is no room for the solutions that it has just found.
    fn collect(
        &self,
        search: &mut Search,
        check: Check,
        has_room: impl Fn(usize) -> bool,
    ) -> Result<Vec<Key>> {
        let (mut keys, mut before, depth) = (Vec::new(), 0, self.depth(1));
        while has_room(keys.len() - before) && !search.is_finished() {
            check()?;
            before = keys.len();
            search.advance(PLACEMENTS, |columns| {
                let (head, tail) = columns[..self.board.n].split_at(depth);
                let (high, low) = head.split_at(depth.min(TAIL_ROWS));
                keys.push(Key { head: [high, low].map(Tail::new), tail: Tail::new(tail) });
            });
        }
        Ok(keys)
    }

    /// Sorted `keys`, as if they had been found row by row.
    pub(super) fn unpack(&self, keys: &[Key]) -> Found {
        let mut found = Found { tails: keys.iter().map(|key| key.tail).collect(), ..Found::default() };
        let (root, mut head, mut start) = (Prefix::root(&self.board), [0; MAX_SEARCH_SIZE], 0);
        for alike in keys.chunk_by(|a, b| a.head == b.head) {
            head.chunks_mut(TAIL_ROWS).zip(alike[0].head).for_each(|(rows, packed)| packed.unpack(rows));
            found
                .subtrees
                .push((root.extended(&self.board, &head[..self.depth(1)]), start..start + alike.len()));
            start += alike.len();
        }
        found
    }
}
