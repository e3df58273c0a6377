//! Turning the walked side of a join into a plan: what to do with each block of a sheet.
//!
//! ```text
//! for each way to place the pins:                                    a branch
//!     firsts, seconds = the placements of each half of the free rows, built up a row at a time
//!     leaves = the pairs (first, second) that share no column or diagonal, and whose group is wanted
//!     entries = the halves that some leaf has, and the shorter placements that those were built from
//!     sort the leaves by group
//! ```
//!
//! The obvious way is to backtrack through the walked rows for each block, carrying the lane placements that
//! are still safe. That repeats the same search for thousands of blocks, mispredicts at every step, and finds
//! a group's placements scattered among all the others. A plan does the search once. What is left for a block
//! is straight-line code, in which a group's leaves come together and are credited together.

use std::ops::Range;

use super::list::Masks;
use super::pins::{MAX_FREE_ROWS, Pinning, Pins};
use super::quarter::{MAX_SIDE, Quarter, Set};
use super::side::Side;
use crate::board::bits;
use crate::simd::Vector;

/// The most leaves of a branch: its free rows take different columns.
pub(super) const MAX_LEAVES: usize = {
    let (mut leaves, mut row) = (1, 0);
    while row < MAX_FREE_ROWS {
        (leaves, row) = (leaves * (MAX_SIDE - row), row + 1);
    }
    leaves
};

/// Two planes, or two entries.
pub(super) type Pair = [u16; 2];

/// One branch of a plan, in a form that suits no device in particular.
///
/// Entry 0 is empty. The entries of `squares` come next, and then those of `products`. Each is named by its
/// number times a stride that the device chose. With halves of at most three rows, there are fewer than
/// 2^13 entries.
#[derive(Default)]
pub(super) struct Branch {
    pub(super) pins: Pins,
    /// The two planes of each square. Its entry is the lane placements that are on neither.
    pub(super) squares: Vec<Pair>,
    /// An earlier entry and a square's, to intersect.
    pub(super) products: Vec<Pair>,
    /// The entries of each leaf's two halves, by group.
    pub(super) leaves: Vec<Pair>,
    /// Where each group's leaves end.
    ends: Vec<u32>,
}

impl Branch {
    /// Calls `visit` with each bundle: a group, and at most `longest` of its leaves.
    #[inline]
    pub(super) fn bundles(&self, longest: usize, mut visit: impl FnMut(u16, &[Pair])) {
        let mut start = 0;
        for (group, &end) in (0..).zip(&self.ends) {
            self.leaves[start..end as usize].chunks(longest).for_each(|leaves| visit(group, leaves));
            start = end as usize;
        }
    }
}

/// What to plan.
#[derive(Clone)]
pub(super) struct PlanRequest<'a> {
    pub(super) side: &'a Side,
    pub(super) pinning: Pinning,
    /// Only so many of the side's groups are wanted.
    pub(super) groups: usize,
}

/// Some queens of one half, with the pins.
#[derive(Clone, Copy, Default)]
struct Placement {
    diagonals: u64,
    columns: Set,
    /// Its squares in its half, `MAX_SIDE` bits a row.
    squares: u64,
    /// A single square's two planes, or else the shorter placement and the square that it is made of.
    parts: Pair,
}

impl Placement {
    /// This placement with a queen on each safe square of `row`, and that square's column.
    fn children(self, quarter: &Quarter, row: usize) -> impl Iterator<Item = (usize, Self)> + use<> {
        let leftmost = quarter.mask(row, 0);
        bits(self.safe_columns(quarter, row)).map(move |column| {
            let (diagonals, columns) = (self.diagonals | leftmost << column, self.columns | 1 << column);
            (column, Self { diagonals, columns, ..self })
        })
    }

    fn safe_columns(&self, quarter: &Quarter, row: usize) -> Set {
        quarter.safe_columns(row, self.diagonals) & !self.columns
    }
}

#[derive(Clone, Copy, Default)]
struct Leaf {
    group: u16,
    /// The numbers of two placements.
    halves: Pair,
}

/// The bits that a half's `squares` take. Its number can ride above them.
const SQUARE_BITS: usize = MAX_SIDE * MAX_FREE_ROWS / 2;

#[derive(Default)]
pub(super) struct Planner {
    /// The group of each set of columns, or one past the last for a set that is not wanted.
    group_of: Vec<u16>,
    /// The single squares of the free rows, `MAX_SIDE` a row, and then the longer placements of the halves.
    placements: Vec<Placement>,
    /// The second half's placements, as their squares and numbers, and those that go with one of the first.
    seconds: Masks,
    matches: Masks,
    leaves: Vec<Leaf>,
    /// For each placement, whether it is needed, and then its entry.
    entries: Vec<u16>,
    branch: Branch,
}

impl Planner {
    /// Calls `take` with each branch that has a leaf, from the largest pins down. Entries are numbered in steps of
    /// `stride`.
    pub(super) fn plan<V: Vector>(
        &mut self,
        request: &PlanRequest,
        stride: u16,
        mut take: impl FnMut(&Branch),
    ) {
        let PlanRequest { side, ref pinning, groups } = *request;
        debug_assert!((1..=MAX_FREE_ROWS).contains(&pinning.free().len()) && stride <= 8);
        let quarter = &side.quarter;
        self.group_of.clear();
        self.group_of.resize(1 << quarter.columns.count(quarter.n), groups as u16);
        for (group, columns) in (0..groups as u16).zip(side.columns()) {
            self.group_of[columns as usize] = group;
        }
        // Neighbouring rows clash most, so halves of neighbours have the fewest entries.
        let mut free = pinning.free().to_vec();
        free.sort_unstable();

        let mut ahead = vec![(Pins::default(), Placement::default())];
        while let Some((pins, pinned)) = ahead.pop() {
            if let Some(&row) = pinning.pinned().get(pins.len()) {
                ahead.extend(
                    pinned.children(quarter, row).map(|(column, child)| (pins.with(row, column), child)),
                );
                continue;
            }
            self.find_leaves::<V>(quarter, &free, pinned, groups);
            if !self.leaves.is_empty() {
                let single_squares = MAX_SIDE * free.len();
                self.branch.pins = pins;
                self.mark_needed(single_squares);
                self.number_entries(single_squares, stride);
                self.sort_leaves(groups);
                take(&self.branch);
            }
        }
    }

    fn find_leaves<V: Vector>(
        &mut self,
        quarter: &Quarter,
        free: &[usize],
        pinned: Placement,
        groups: usize,
    ) {
        self.placements.clear();
        self.placements.resize(MAX_SIDE * free.len(), Placement::default());
        let cut = free.len() / 2;
        let firsts = self.place_half(quarter, free, 0..cut, pinned);
        self.seconds.clear();
        for second in self.place_half(quarter, free, cut..free.len(), pinned) {
            self.seconds
                .push(self.placements[usize::from(second)].squares | u64::from(second) << SQUARE_BITS);
        }

        self.leaves.clear();
        let mut found = 0;
        // With one free row there is no first half, and a leaf is its square twice.
        for first in firsts.into_iter().map(Some).chain((cut == 0).then_some(None)) {
            let placement = first.map_or(pinned, |first| self.placements[usize::from(first)]);
            let safe_rows = free[cut..].iter().rev().map(|&row| placement.safe_columns(quarter, row));
            let safe = safe_rows.fold(0, |squares, row| squares << MAX_SIDE | u64::from(row));
            let attacked = !safe & ((1 << SQUARE_BITS) - 1);
            self.matches.clear();
            V::enabled(
                #[inline(always)]
                || self.matches.keep::<V>(&self.seconds, 0..self.seconds.len(), attacked, 0),
            );
            // Whether a group is wanted cannot be predicted. So every leaf is written, and only some are kept.
            self.leaves.resize(found + self.matches.len(), Leaf::default());
            for &squares in self.matches.as_slice() {
                let second = (squares >> SQUARE_BITS) as u16;
                let second_columns = (squares | squares >> MAX_SIDE | squares >> (2 * MAX_SIDE)) as u16;
                let group = self.group_of[(placement.columns | Set::from(second_columns)) as usize];
                self.leaves[found] = Leaf { group, halves: [first.unwrap_or(second), second] };
                found += usize::from(usize::from(group) < groups);
            }
        }
        self.leaves.truncate(found);
    }

    /// Adds the placements on `free[half]` and on its first rows, and returns the numbers of the whole ones.
    fn place_half(
        &mut self,
        quarter: &Quarter,
        free: &[usize],
        half: Range<usize>,
        pinned: Placement,
    ) -> Vec<u16> {
        let mut longest = Vec::new();
        for (depth, index) in half.enumerate() {
            let (row, start) = (free[index], self.placements.len());
            let square = |column| (MAX_SIDE * index + column) as u16;
            for (column, child) in pinned.children(quarter, row) {
                let parts = quarter.diagonals(row, column).map(|plane| plane as u16);
                self.placements[usize::from(square(column))] =
                    Placement { squares: 1 << column, parts, ..child };
                longest.extend((depth == 0).then(|| square(column)));
            }
            if depth > 0 {
                for parent in longest.drain(..) {
                    let children = self.placements[usize::from(parent)].children(quarter, row);
                    self.placements.extend(children.map(|(column, child)| Placement {
                        squares: child.squares | 1 << (MAX_SIDE * depth + column),
                        parts: [parent, square(column)],
                        ..child
                    }));
                }
                longest.extend(start as u16..self.placements.len() as u16);
            }
        }
        longest
    }

    /// Sets `entries` to 1 for the halves of leaves and for what those are made of, and to 0 for the rest.
    fn mark_needed(&mut self, single_squares: usize) {
        let Self { placements, leaves, entries: is_needed, .. } = self;
        is_needed.clear();
        is_needed.resize(placements.len(), 0);
        leaves.iter().flat_map(|leaf| leaf.halves).for_each(|half| is_needed[usize::from(half)] = 1);
        // A placement's parts come before it, so one pass backwards reaches them all.
        for (number, placement) in placements.iter().enumerate().skip(single_squares).rev() {
            placement.parts.into_iter().for_each(|part| is_needed[usize::from(part)] |= is_needed[number]);
        }
    }

    /// Replaces each mark by the placement's entry, and lists how the entries are made.
    fn number_entries(&mut self, single_squares: usize, stride: u16) {
        let Self { placements, entries, branch, .. } = self;
        let mut last_entry = 0;
        let mut list = |numbers: Range<usize>, recipes: &mut Vec<Pair>| {
            // As with leaves, every recipe is written and only some are kept. What is not needed gets the
            // entry before it, which nothing reads.
            recipes.resize(numbers.len(), [0; 2]);
            let mut kept = 0;
            for number in numbers {
                let (is_needed, parts) = (entries[number] != 0, placements[number].parts);
                let is_square = number < single_squares;
                recipes[kept] = if is_square { parts } else { parts.map(|part| entries[usize::from(part)]) };
                kept += usize::from(is_needed);
                last_entry += u16::from(is_needed) * stride;
                entries[number] = last_entry;
            }
            recipes.truncate(kept);
        };
        list(0..single_squares, &mut branch.squares);
        list(single_squares..placements.len(), &mut branch.products);
        debug_assert!(branch.squares.len() + branch.products.len() < 1 << 13);
    }

    /// A counting sort by group, which also turns each leaf's placements into their entries.
    fn sort_leaves(&mut self, groups: usize) {
        let Branch { leaves: sorted, ends: next, .. } = &mut self.branch;
        next.clear();
        next.resize(groups + 1, 0);
        self.leaves.iter().for_each(|leaf| next[usize::from(leaf.group) + 1] += 1);
        next.pop();
        (1..groups).for_each(|group| next[group] += next[group - 1]);
        // Each group's place moves on from its start to its end.
        sorted.resize(self.leaves.len(), [0; 2]);
        for leaf in &self.leaves {
            let place = &mut next[usize::from(leaf.group)];
            sorted[*place as usize] = leaf.halves.map(|half| self.entries[usize::from(half)]);
            *place += 1;
        }
        debug_assert_eq!(next.last(), Some(&(sorted.len() as u32)));
    }
}
