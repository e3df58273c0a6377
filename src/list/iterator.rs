//! A listing as an iterator.

use std::collections::VecDeque;
use std::fmt;
use std::ops::{ControlFlow, Range};

use super::Listing;
use super::array::Array;
use super::batch::Found;
use crate::board::Solution;
use crate::error::Result;
use crate::run::in_order;

/// The most batches that each worker finds in one round.
const LONGEST_ROUND: usize = 16;
/// The most batches in a round, on any number of workers. This bounds memory.
const MOST_BATCHES: usize = 512;

/// Batches that have been found, each with the numbers of its solutions that are still to come.
pub(super) type Ready = VecDeque<(Found, Range<usize>)>;

/// The solutions of a [`List`](super::List), in canonical order.
///
/// Nothing runs between calls to `next`, so it can be kept, dropped or used inside any rayon pool.
/// If it was given a [`Cancel`](crate::Cancel), [`Solutions::finish`] says whether that ended it early.
pub struct Solutions {
    listing: Listing,
    ready: Ready,
    /// The subtree of the first ready batch that the next solution is in, or an earlier one.
    subtree: usize,
    /// The length of the next round. It starts short, for callers who want only a few solutions.
    round: usize,
    /// Whether this is a job of its own, whose observer must be told when it is done.
    is_whole_job: bool,
    /// Whether it was stopped before its last solution.
    is_cut_short: bool,
}

impl Solutions {
    pub(super) fn new(listing: Listing, is_whole_job: bool) -> Self {
        Self { listing, ready: VecDeque::new(), subtree: 0, round: 1, is_whole_job, is_cut_short: false }
    }

    /// Fails with [`Error::Cancelled`](crate::Error::Cancelled) if a cancel has cost it any solutions.
    pub fn finish(&self) -> Result<()> {
        if self.is_cut_short { self.listing.meter.supervisor.check() } else { Ok(()) }
    }

    /// Copies the next solutions into `columns`, a byte a queen, and returns how many they are. They are as
    /// many as fit, or fewer at the end of the listing. A cancel is an error.
    ///
    /// ```
    /// let mut columns = [0; 12];
    /// assert_eq!(queens::solutions(4)?.fill(&mut columns)?, 2);
    /// assert_eq!(columns[..8], [1, 3, 0, 2, 2, 0, 3, 1]);
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn fill(&mut self, columns: &mut [u8]) -> Result<usize> {
        let mut array = Array::new(columns, self.listing.finder.board.n);
        array.take_from(&mut self.ready);
        self.subtree = 0;
        while !array.is_full() {
            // Each batch is copied as it comes, while the other workers search on.
            if self.search(|ready| array.take_from(ready)).is_none() {
                self.finish()?;
                break;
            }
        }
        Ok(array.filled())
    }

    /// How many of the solutions that were to be skipped have not been come across.
    pub(super) fn left_to_skip(&self) -> u128 {
        self.listing.window.skip
    }

    /// Searches one more round. Returns nothing if there is none. `on_ready` is called after each batch.
    #[inline(never)]
    fn search(&mut self, mut on_ready: impl FnMut(&mut Ready)) -> Option<()> {
        let has_more = self.listing.refill();
        let Listing { finder, pool, batches, window, meter } = &mut self.listing;
        let is_done = matches!(has_more, Ok(false));
        self.is_cut_short |= !is_done && has_more.and(meter.supervisor.check()).is_err();
        if is_done || self.is_cut_short {
            if self.is_whole_job {
                self.listing.meter.supervisor.finish(self.finish()).ok();
            }
            return None;
        }
        let round = batches.take(MOST_BATCHES.min(self.round * pool.workers()));
        self.round = (2 * self.round).min(LONGEST_ROUND);
        in_order(
            pool,
            round,
            |_| finder.worker(),
            |found| {
                let wanted = window.take(found.len());
                // The batches that are under way are lost on a cancel, even if they were the last.
                self.is_cut_short = meter.pass(&found, *window).is_err() && !window.is_closed();
                self.ready.push_back((found, wanted));
                on_ready(&mut self.ready);
                if self.is_cut_short || window.is_closed() {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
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
                self.search(|_| ())?;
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
            return Some(self.listing.finder.solution(&found.subtrees[self.subtree].0, found.tails[number]));
        }
    }
}

impl fmt::Debug for Solutions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solutions").field("n", &self.listing.finder.board.n).finish_non_exhaustive()
    }
}

impl std::iter::FusedIterator for Solutions {}
