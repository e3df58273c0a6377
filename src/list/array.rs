//! Copying batches of solutions into an array, a byte a queen.

use std::ops::Range;

use super::batch::Found;
use super::iterator::Ready;
use crate::backtrack::{Prefix, TAIL_ROWS, Tail};

pub(super) struct Array<'a> {
    columns: &'a mut [u8],
    n: usize,
    /// The boards that fit, and those that are there.
    room: usize,
    filled: usize,
}

impl<'a> Array<'a> {
    pub(super) fn new(columns: &'a mut [u8], n: usize) -> Self {
        Self { room: columns.len().checked_div(n).unwrap_or(usize::MAX), columns, n, filled: 0 }
    }

    pub(super) fn filled(&self) -> usize {
        self.filled
    }

    pub(super) fn is_full(&self) -> bool {
        self.filled == self.room
    }

    /// Takes as many of the `ready` solutions as fit.
    pub(super) fn take_from(&mut self, ready: &mut Ready) {
        while !self.is_full()
            && let Some((found, wanted)) = ready.front_mut()
        {
            let end = wanted.start + wanted.len().min(self.room - self.filled);
            self.extend(found, wanted.start..end);
            wanted.start = end;
            if wanted.start == wanted.end {
                ready.pop_front();
            }
        }
    }

    /// Adds the solutions that are numbered in `wanted`, which must fit.
    pub(super) fn extend(&mut self, found: &Found, wanted: Range<usize>) {
        found.within(wanted).for_each(|(root, tails)| self.push(root, tails));
    }

    fn push(&mut self, root: &Prefix, tails: &[Tail]) {
        let (n, path) = (self.n, root.path());
        let boards = &mut self.columns[self.filled * n..][..tails.len() * n];
        for (board, tail) in boards.chunks_exact_mut(n.max(1)).zip(tails) {
            let (head, rest) = board.split_at_mut(path.len());
            head.copy_from_slice(path);
            // A length that is known unrolls the loop.
            match rest.first_chunk_mut::<TAIL_ROWS>() {
                Some(longest) => tail.unpack(longest),
                None => tail.unpack(rest),
            }
        }
        self.filled += tails.len();
    }
}
