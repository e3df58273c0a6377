//! The number of boards in a listing, for those who must know it beforehand.

use super::batch::{MOST_SUBTREES, Window};
use super::{List, Solutions};
use crate::backtrack::{expected_seconds, expected_solutions};
use crate::count::Count;
use crate::error::{Error, Result};
use crate::memory;
use crate::run::Supervisor;

/// A board that is searched in fewer seconds is counted without a guess first.
const WORTH_GUESSING: f64 = 1.0;
/// A guess at the solutions is taken to be at most so many times too high.
const WORST_GUESS: f64 = 16.0;

impl List {
    /// The number of boards that would be listed.
    ///
    /// With a limit it counts no further than that. A shard or a limit of [`List::unique`] boards is counted by
    /// listing it.
    pub fn count(&self) -> Result<u128> {
        Supervisor::run(&self.settings, |supervisor| self.count_for(supervisor, 1.0))
    }

    /// Like [`List::count`], but fails with [`Error::TooLarge`] unless memory can hold that many boards of
    /// this size. If a sample shows far too many, it fails without counting them.
    pub fn count_to_store(&self, bytes_a_board: usize) -> Result<usize> {
        let require = |boards: u128| {
            let bytes = u64::try_from(boards.saturating_mul(bytes_a_board as u128)).unwrap_or(u64::MAX);
            memory::require(bytes, || format!("storing {boards} boards"))
        };
        let Window { skip, limit } = self.window;
        if limit.is_none_or(|limit| require(limit).is_err()) {
            let fewest = self.fewest_solutions()?.saturating_sub(skip).min(limit.unwrap_or(u128::MAX));
            require(fewest).map_err(|_| {
                Error::TooLarge(format!(
                    "there are over {:.0e} boards, more than memory can hold",
                    fewest as f64
                ))
            })?;
        }
        let boards = self.count()?;
        require(boards).map(|()| boards as usize)
    }

    /// Counts as the first `share` of another job.
    pub(super) fn count_for(&self, supervisor: &Supervisor, share: f64) -> Result<u128> {
        let Window { skip, limit } = self.window;
        let all = match limit {
            Some(0) => return self.finder().map(|_| 0),
            None if self.unique && self.shard.is_none() => self.count_unique()?,
            _ => {
                // Skipping is counting, so go to the last board that may be wanted, and see if it is there.
                let last = limit.map_or(u128::MAX, |limit| skip.saturating_add(limit - 1));
                let listing =
                    self.clone().skip(last).limit(1).start(MOST_SUBTREES, supervisor, 0.0..share)?;
                let mut rest = Solutions::new(listing, false);
                let is_there = rest.next().is_some();
                rest.finish()?;
                last - rest.left_to_skip() + u128::from(is_there)
            }
        };
        Ok(all.saturating_sub(skip))
    }

    fn count_unique(&self) -> Result<u128> {
        let count =
            Count::new(self.puzzle.clone()).unique(true).simd(self.simd).threads(self.settings.threads);
        let counted = count.cancel(self.settings.cancel.clone().unwrap_or_default()).run()?;
        Ok(counted.total().expect("no shard was set"))
    }

    /// A number that the solutions all but surely exceed, from a sample of the listing's largest subtree.
    fn fewest_solutions(&self) -> Result<u128> {
        let finder = self.finder()?;
        if expected_seconds(&finder.board) < WORTH_GUESSING {
            return Ok(0);
        }
        let largest = self.subtrees(&finder).into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        let guess = largest
            .and_then(|(root, _)| expected_solutions(&finder.board_below(&root)?, root, finder.instructions));
        let images = if self.unique { 8.0 } else { 1.0 };
        Ok((guess.unwrap_or(0.0) / images / WORST_GUESS) as u128)
    }
}
