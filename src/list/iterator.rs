//! A listing as an iterator.

use std::collections::VecDeque;
use std::fmt;
use std::ops::{ControlFlow, Range};

use super::Listing;
use super::batch::Found;
use crate::board::{MAX_SEARCH_SIZE, Solution};
use crate::run::in_order;

/// The most batches that each worker finds in one round.
const LONGEST_ROUND: usize = 16;
/// The most batches in a round, on any number of workers. This bounds memory.
const MOST_BATCHES: usize = 512;

/// The solutions of a [`List`](super::List), in canonical order.
///
/// Nothing runs between calls to `next`, so it can be kept, dropped or used inside any rayon pool.
pub struct Solutions {
    listing: Listing,
    /// Batches that have been found, each with the numbers of its solutions that are still to come.
    ready: VecDeque<(Found, Range<usize>)>,
    /// The subtree of the first of those batches that the next solution is in, or an earlier one.
    subtree: usize,
    /// The length of the next round. It starts short, for callers who want only a few solutions.
    round: usize,
    /// Whether this is a job of its own, whose observer must be told when it is done.
    is_whole_job: bool,
}

impl Solutions {
    pub(super) fn new(listing: Listing, is_whole_job: bool) -> Self {
        Self { listing, ready: VecDeque::new(), subtree: 0, round: 1, is_whole_job }
    }

    /// Searches one more round. Returns nothing if there is none.
    #[inline(never)]
    fn search(&mut self) -> Option<()> {
        let Listing { search, pool, batches, window, meter } = &mut self.listing;
        let is_done = batches.is_finished() || window.is_closed();
        let outcome = meter.supervisor.check();
        if is_done || outcome.is_err() {
            if self.is_whole_job {
                meter.supervisor.finish(outcome).ok();
            }
            return None;
        }
        let round = batches.take(MOST_BATCHES.min(self.round * pool.workers()));
        self.round = (2 * self.round).min(LONGEST_ROUND);
        in_order(
            pool,
            round,
            |_| search.worker(),
            |found| {
                let wanted = window.take(found.len());
                let goes_on = meter.report(&found, *window).is_ok() && !window.is_closed();
                self.ready.push_back((found, wanted));
                if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
        );
        Some(())
    }
}

impl Iterator for Solutions {
    type Item = Solution;

    #[inline]
    fn next(&mut self) -> Option<Solution> {
        loop {
            let Some((found, wanted)) = self.ready.front_mut() else {
                self.search()?;
                continue;
            };
            let Some(number) = wanted.next() else {
                self.ready.pop_front();
                self.subtree = 0;
                continue;
            };
            while found.subtrees[self.subtree].1.end <= number {
                self.subtree += 1;
            }
            let (root, n) = (&found.subtrees[self.subtree].0, self.listing.search.board.n);
            let mut columns: [u32; MAX_SEARCH_SIZE] = root.padded_path().map(u32::from);
            found.tails[number].unpack(&mut columns[root.depth()..n]);
            return Some(Solution::new(smallvec::SmallVec::from_buf_and_len(columns, n)));
        }
    }
}

impl fmt::Debug for Solutions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solutions").field("n", &self.listing.search.board.n).finish_non_exhaustive()
    }
}

impl std::iter::FusedIterator for Solutions {}
