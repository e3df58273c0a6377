//! A plan in the form that the kernels read.
//!
//! A branch is these parts in order, padded to a multiple of four words. Positions count from its start.
//!
//! | Part | Each is |
//! | --- | --- |
//! | Triples | A word: the three squares of a product, a byte each. They come in fours. |
//! | Quads | Four leaves of one group. A leaf is a word: its two products, 16 bits each. |
//! | Bundles | Two words: its group's first cell in the table, and the position in quads of its end. |
//! | Cuts | Two words: the positions of a share's first bundle and first quad. One more ends the last share. |
//! | Squares | A word: where its two planes are in a block, 16 bits each. |
//!
//! Entry 0 is empty, and all padding names it. The squares come next, and then the products.

use std::ops::Range;
use std::sync::Mutex;

use super::card::WARP;
use super::queue::{Queue, Resident};
use crate::checkerboard::planner::{Branch, PlanRequest, Planner};
use crate::error::Result;
use crate::run::lock;
use crate::simd::Vector;

/// kernels.cu has the same number.
pub(super) const SHARES: usize = 32;
/// Short bundles make even shares, and long ones need less crediting.
const LONGEST_BUNDLE: usize = 64;

#[derive(Default)]
pub(in crate::checkerboard) struct GpuPlan {
    /// By their pins.
    pub(super) headers: Vec<Header>,
    pub(super) words: Vec<u32>,
    /// By the number of each card that has needed it: its copy there, if there was room.
    residents: Mutex<Vec<(usize, Option<Resident>)>>,
}

/// What the host knows of a branch.
pub(super) struct Header {
    /// The diagonals of its pins.
    pub(super) pins: u64,
    pub(super) words: Range<usize>,
    pub(super) squares: u16,
    pub(super) triple_quads: u16,
    /// In pairs of words, and in words.
    pub(super) cuts_at: u32,
    pub(super) squares_at: u32,
}

impl Header {
    pub(super) fn entries(&self) -> usize {
        1 + usize::from(self.squares) + 4 * usize::from(self.triple_quads)
    }
}

impl GpuPlan {
    /// For a table with this many lane groups. It takes more pins until no branch has too many entries.
    pub(super) fn new<V: Vector>(
        planner: &mut Planner,
        mut request: PlanRequest,
        lane_groups: usize,
        most_entries: usize,
    ) -> Self {
        loop {
            let mut plan = Self::default();
            planner.plan::<V>(&request, 1, |branch| {
                let pins = branch.pins.masks(&request.side.quarter).iter().fold(0, |all, mask| all | mask);
                plan.push(branch, pins, lane_groups);
            });
            // Two free rows need 65 entries, which any card has room for.
            if plan.headers.iter().all(|header| header.entries() <= most_entries) {
                plan.headers.sort_unstable_by_key(|header| header.pins);
                plan.words.shrink_to_fit();
                return plan;
            }
            request.pinning.pin_another();
        }
    }

    /// Where it is on the queue's card, which gets it now if it has room.
    pub(super) fn address(&self, queue: &Queue) -> Result<Option<u64>> {
        let (mut residents, card) = (lock(&self.residents), queue.card().number());
        let index = residents.iter().position(|&(number, _)| number == card).unwrap_or(residents.len());
        if index == residents.len() {
            residents.push((card, queue.keep(&self.words)?));
        }
        Ok(residents[index].1.as_ref().map(|resident| resident.buffer.address))
    }

    fn push(&mut self, branch: &Branch, pins: u64, lane_groups: usize) {
        let (start, words) = (self.words.len(), &mut self.words);
        let pad = |words: &mut Vec<u32>| words.resize(words.len().next_multiple_of(4), 0);
        let position = |words: &Vec<u32>, width: usize| ((words.len() - start) / width) as u32;

        // Threads fill entries side by side, so each half of a leaf is made straight from its squares.
        let mut is_half = vec![false; 1 + branch.squares.len() + branch.products.len()];
        branch.leaves.as_flattened().iter().for_each(|&entry| is_half[usize::from(entry)] = true);
        let mut products = vec![0; is_half.len()];
        for entry in (0..is_half.len()).filter(|&entry| is_half[entry]) {
            products[entry] = 1 + branch.squares.len() as u32 + position(words, 1);
            words.push(triple(branch, entry as u16));
        }
        pad(words);
        let triple_quads = position(words, 4);

        let mut bundles = Vec::new();
        branch.bundles(LONGEST_BUNDLE, |group, leaves| {
            let leaves = leaves.iter().map(|leaf| leaf.map(|entry| products[usize::from(entry)]));
            words.extend(leaves.map(|[first, second]| first | second << 16));
            pad(words);
            bundles.push([u32::from(group) * lane_groups as u32, position(words, 4)]);
        });
        let (quads, bundles_at) = (position(words, 4) - triple_quads, position(words, 2));
        words.extend(bundles.as_flattened());

        let cuts_at = position(words, 2);
        for share in 0..=SHARES as u32 {
            let done =
                bundles.partition_point(|&[_, end]| end <= triple_quads + quads * share / SHARES as u32);
            words.extend([
                bundles_at + done as u32,
                bundles[..done].last().map_or(triple_quads, |&[_, end]| end),
            ]);
        }

        let squares_at = position(words, 1);
        let planes = branch.squares.iter().map(|pair| pair.map(|plane| (1 + u32::from(plane)) * WARP as u32));
        words.extend(planes.map(|[falling, rising]| falling | rising << 16));
        pad(words);

        self.headers.push(Header {
            pins,
            words: start..words.len(),
            squares: branch.squares.len() as u16,
            triple_quads: triple_quads as u16,
            cuts_at,
            squares_at,
        });
    }
}

/// The squares of an entry, of which the first is repeated if it has fewer than three.
fn triple(branch: &Branch, entry: u16) -> u32 {
    debug_assert!(branch.squares.len() <= u8::MAX.into());
    match usize::from(entry).checked_sub(1 + branch.squares.len()).map(|index| branch.products[index]) {
        Some([earlier, square]) => triple(branch, earlier) >> 8 | u32::from(square) << 16,
        None => u32::from(entry) * 0x01_01_01,
    }
}
