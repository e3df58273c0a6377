//! A plan in the form that the kernels read.

use std::ops::Range;

use crate::checkerboard::plan::{Draft, Pair};

/// A leaf names its entries with 12 bits each.
pub(super) const MAX_ENTRIES: usize = 1 << 12;

#[derive(Default)]
pub(super) struct Program {
    pub(super) pin_rows: Vec<usize>,
    pub(super) branches: Vec<Branch>,
    pub(super) words: Vec<u32>,
}

/// A branch is its quads, its squares and its products, padded to a multiple of four words.
///
/// A quad is four leaves of one group. The top bytes of its first two words are that group, and that of
/// the third is 1 in the group's last quad.
pub(super) struct Branch {
    pub(super) pin_columns: u64,
    pub(super) words: Range<usize>,
    pub(super) quads: u32,
    pub(super) squares: u32,
    pub(super) products: u32,
}

impl Branch {
    pub(super) fn entries(&self) -> usize {
        (1 + self.squares + self.products) as usize
    }
}

impl Program {
    /// Adds a branch whose entries have a stride of 1.
    pub(super) fn push(&mut self, draft: &Draft) {
        let join = |&[first, second]: &Pair, shift: u32| u32::from(first) | u32::from(second) << shift;
        let (start, words) = (self.words.len(), &mut self.words);
        draft.runs(usize::MAX, |group, leaves| {
            let (first, [low, high]) = (words.len(), group.to_le_bytes().map(|byte| u32::from(byte) << 24));
            words.extend(leaves.iter().map(|leaf| join(leaf, MAX_ENTRIES.ilog2())));
            words.resize(words.len().next_multiple_of(4), 0);
            let quads = words[first..].as_chunks_mut::<4>().0;
            quads.iter_mut().for_each(|quad| *quad = [quad[0] | low, quad[1] | high, quad[2], quad[3]]);
            quads[quads.len() - 1][2] |= 1 << 24;
        });
        let quads = (words.len() - start) as u32 / 4;
        words.extend(draft.squares.iter().chain(&draft.products).map(|pair| join(pair, 16)));
        words.resize(words.len().next_multiple_of(4), 0);
        let (squares, products) = (draft.squares.len() as u32, draft.products.len() as u32);
        self.branches.push(Branch {
            pin_columns: draft.pin_columns,
            words: start..words.len(),
            quads,
            squares,
            products,
        });
    }
}
