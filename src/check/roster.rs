//! The solutions that were read, to be compared with the full listing.

use std::sync::Arc;

use super::{Fault, MAX_NAMED_FAULTS, Origin, Report};
use crate::board::Solution;
use crate::error::Result;
use crate::memory;
use crate::read::Board;

/// Where a solution was read: an [`Origin`] in less space.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) input: usize,
    pub(super) board: u64,
    pub(super) line: u64,
}

impl Mark {
    pub(super) fn origin(self, inputs: &[Arc<str>]) -> Origin {
        Origin { input: inputs[self.input].clone(), board: self.board, line: self.line }
    }
}

/// Solutions of one listable size, at a byte a queen.
#[derive(Default)]
pub(super) struct Roster {
    columns: Vec<u8>,
    marks: Vec<Mark>,
}

impl Roster {
    pub(super) fn add(&mut self, board: &Board, mark: Mark) -> Result<()> {
        if self.marks.len() == self.marks.capacity() {
            let more = self.marks.len().max(16);
            let bytes = more * (board.size() + size_of::<Mark>() + 2 * size_of::<usize>());
            memory::require(bytes as u64, || format!("comparing more than {more} boards"))?;
            self.marks.reserve_exact(more);
            self.columns.reserve_exact(more * board.size());
        }
        self.columns.extend(board.queens().map(|queen| queen.column as u8));
        self.marks.push(mark);
        Ok(())
    }

    /// Adds to `report` what is repeated, and the first of the canonical `listing` that are missing.
    pub(super) fn compare(
        &self,
        listing: impl Iterator<Item = Solution>,
        inputs: &[Arc<str>],
        report: &mut Report,
    ) {
        let n = report.n;
        let columns = |index: usize| &self.columns[index * n..][..n];
        let widened = |index| columns(index).iter().map(|&column| u32::from(column));
        let mut order: Vec<usize> = (0..self.marks.len()).collect();
        order.sort_unstable_by_key(|&index| (columns(index), index));

        let mut repeats = Vec::new();
        order.dedup_by(|&mut later, &mut first| {
            let is_repeat = columns(later) == columns(first);
            if is_repeat {
                report.repeated += 1;
                repeats.insert(repeats.partition_point(|&(earlier, _)| earlier < later), (later, first));
                repeats.truncate(MAX_NAMED_FAULTS);
            }
            is_repeat
        });
        report.faults.extend(repeats.into_iter().map(|(later, first)| Fault::Repeated {
            board: self.marks[later].origin(inputs),
            first: self.marks[first].origin(inputs),
            solution: Solution::new(widened(first).collect::<Vec<_>>()),
        }));

        // Only solutions were added, so each is met in the listing, in this order.
        let mut present = order.into_iter().peekable();
        let mut missing = listing.fuse().filter(|solution| {
            present.next_if(|&index| widened(index).eq(solution.columns().iter().copied())).is_none()
        });
        report.faults.extend(missing.by_ref().take(MAX_NAMED_FAULTS).map(Fault::Missing));
        report.more_missing = missing.next().is_some();
    }
}
