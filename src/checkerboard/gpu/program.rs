//! A plan in the form that the kernels read.
//!
//! A branch is these parts in order, padded to a multiple of four words. Positions count from its start.
//!
//! | Part | Each is |
//! | --- | --- |
//! | Triples | A word: the three squares of a product, a byte each. They come in fours. |
//! | Quads | Four leaves of one group. A leaf is a word: its two products, 16 bits each. |
//! | Runs | Two words: its group's first cell in the table, and the position in quads of its end. |
//! | Cuts | Two words: the positions of a share's first run and first quad. One more ends the last share. |
//! | Squares | A word: where its two planes are in a block, 16 bits each. |
//!
//! Entry 0 is empty, and all padding names it. The squares come next, and then the products.

use std::ops::Range;

use super::card::WARP;
use crate::checkerboard::plan::Draft;

/// kernels.cu has the same number.
pub(super) const SHARES: usize = 32;
/// Short runs make even shares, and long ones need less crediting.
const LONGEST_RUN: usize = 64;

#[derive(Default)]
pub(super) struct Program {
    pub(super) branches: Vec<Branch>,
    pub(super) words: Vec<u32>,
}

pub(super) struct Branch {
    /// The diagonals of its pins.
    pub(super) pins: u64,
    pub(super) words: Range<usize>,
    pub(super) squares: u16,
    pub(super) triple_quads: u16,
    /// In pairs of words, and in words.
    pub(super) cuts_at: u32,
    pub(super) squares_at: u32,
}

impl Branch {
    pub(super) fn entries(&self) -> usize {
        1 + usize::from(self.squares) + 4 * usize::from(self.triple_quads)
    }
}

impl Program {
    /// Adds a branch whose entries have a stride of 1, for a table with this many lane groups.
    pub(super) fn push(&mut self, draft: &Draft, pins: u64, lane_groups: usize) {
        let (start, words) = (self.words.len(), &mut self.words);
        let pad = |words: &mut Vec<u32>| words.resize(words.len().next_multiple_of(4), 0);
        let position = |words: &Vec<u32>, width: usize| ((words.len() - start) / width) as u32;

        let mut products = vec![0; 1 + draft.squares.len() + draft.products.len()];
        draft.leaves().iter().flatten().for_each(|&entry| products[usize::from(entry)] = 1);
        for (entry, product) in (0..).zip(&mut products).filter(|(_, product)| **product != 0) {
            *product = 1 + draft.squares.len() as u32 + position(words, 1);
            words.push(triple(draft, entry));
        }
        pad(words);
        let triple_quads = position(words, 4);

        let mut runs = Vec::new();
        draft.runs(LONGEST_RUN, |group, leaves| {
            let leaves = leaves.iter().map(|leaf| leaf.map(|entry| products[usize::from(entry)]));
            words.extend(leaves.map(|[first, second]| first | second << 16));
            pad(words);
            runs.push([u32::from(group) * lane_groups as u32, position(words, 4)]);
        });
        let (quads, runs_at) = (position(words, 4) - triple_quads, position(words, 2));
        words.extend(runs.as_flattened());

        let cuts_at = position(words, 2);
        for share in 0..=SHARES as u32 {
            let done = runs.partition_point(|run| run[1] <= triple_quads + quads * share / SHARES as u32);
            words.extend([runs_at + done as u32, runs[..done].last().map_or(triple_quads, |run| run[1])]);
        }

        let squares_at = position(words, 1);
        let planes = draft.squares.iter().map(|pair| pair.map(|plane| (1 + u32::from(plane)) * WARP as u32));
        words.extend(planes.map(|[falling, rising]| falling | rising << 16));
        pad(words);

        self.branches.push(Branch {
            pins,
            words: start..words.len(),
            squares: draft.squares.len() as u16,
            triple_quads: triple_quads as u16,
            cuts_at,
            squares_at,
        });
    }
}

/// The squares of an entry, of which the first is repeated if it has fewer than three.
fn triple(draft: &Draft, entry: u16) -> u32 {
    match usize::from(entry).checked_sub(1 + draft.squares.len()).map(|index| draft.products[index]) {
        Some([earlier, square]) => triple(draft, earlier) >> 8 | u32::from(square) << 16,
        None => u32::from(entry) * 0x01_01_01,
    }
}
