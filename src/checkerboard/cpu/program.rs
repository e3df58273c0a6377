//! A plan in the form that the processor's hot loop reads.

use std::ops::Range;

use crate::checkerboard::plan::{Draft, Pair};

/// A group's leaves come in runs of these lengths. Loops of a fixed length have no branch to mispredict.
pub(super) const RUN_LENGTHS: [usize; 6] = [2, 4, 6, 8, 12, 16];
pub(super) const LONGEST_RUN: usize = RUN_LENGTHS[RUN_LENGTHS.len() - 1];

#[derive(Default)]
pub(super) struct Program {
    pub(super) pin_rows: Vec<usize>,
    pub(super) branches: Vec<Branch>,
    pub(super) pairs: Vec<Pair>,
}

pub(super) struct Branch {
    pub(super) pin_columns: u64,
    /// Where each part of the branch starts in `pairs`, and where the last one ends.
    bounds: [usize; RUN_LENGTHS.len() + 3],
}

impl Branch {
    pub(super) fn squares(&self) -> Range<usize> {
        self.bounds[0]..self.bounds[1]
    }

    /// Padded to an even number.
    pub(super) fn products(&self) -> Range<usize> {
        self.bounds[1]..self.bounds[2]
    }

    /// The runs of `RUN_LENGTHS[class]`. Each is a pair that holds its group, and then its leaves.
    pub(super) fn runs(&self, class: usize) -> Range<usize> {
        self.bounds[class + 2]..self.bounds[class + 3]
    }
}

impl Program {
    pub(super) fn push(&mut self, draft: &Draft) {
        let class = |leaves: &[Pair]| RUN_LENGTHS.iter().filter(|&&length| length < leaves.len()).count();
        let mut lengths = [0; RUN_LENGTHS.len() + 3];
        lengths[..3].copy_from_slice(&[
            self.pairs.len(),
            draft.squares.len(),
            draft.products.len().next_multiple_of(2),
        ]);
        draft.runs(LONGEST_RUN, |_, leaves| lengths[3 + class(leaves)] += 1 + RUN_LENGTHS[class(leaves)]);
        let mut end = 0;
        let bounds = lengths.map(|length| {
            end += length;
            end
        });

        // What is not written stays the empty entry twice, which is the padding.
        self.pairs.extend(draft.squares.iter().chain(&draft.products));
        self.pairs.resize(end, [0; 2]);
        let mut next = bounds;
        draft.runs(LONGEST_RUN, |group, leaves| {
            let at = &mut next[2 + class(leaves)];
            self.pairs[*at][0] = group;
            self.pairs[*at + 1..][..leaves.len()].copy_from_slice(leaves);
            *at += 1 + RUN_LENGTHS[class(leaves)];
        });
        self.branches.push(Branch { pin_columns: draft.pin_columns, bounds });
    }
}
