//! The walked side of a join, as a program to run against each block of a sheet.
//!
//! The queens of the first rows are pinned: each way to place them is a branch, with a sheet of its own.
//! The other rows are cut into two halves. For each placement of a half, an entry holds the lane
//! placements that it leaves safe. A whole placement, a leaf, is then a pair of entries.

use std::ops::Range;

use smallvec::SmallVec;

use super::list::Masks;
use super::model::MAX_FREE_ROWS;
use super::quarter::{MAX_SIDE, Quarter, Set};
use super::side::Side;
use crate::board::bits;
use crate::simd::Vector;

/// Two planes, or two entries. Entry 0 is empty, and the others are numbered in steps of a stride.
pub(super) type Pair = [u16; 2];

/// One branch of a plan.
#[derive(Default)]
pub(super) struct Draft {
    /// The pins' columns, four bits each, the last pin lowest.
    pub(super) pin_columns: u64,
    /// For each of the first entries, the two planes of a square.
    pub(super) squares: Vec<Pair>,
    /// For each further entry, an earlier one and a square to intersect. With two halves of at most
    /// three rows there are fewer than 2^13 entries.
    pub(super) products: Vec<Pair>,
    /// The leaves by group, and where each group ends.
    leaves: Vec<Pair>,
    ends: Vec<u32>,
}

impl Draft {
    pub(super) fn leaves(&self) -> &[Pair] {
        &self.leaves
    }

    /// Calls `visit` with each group and its leaves, at most `longest` at a time.
    #[inline]
    pub(super) fn runs(&self, longest: usize, mut visit: impl FnMut(u16, &[Pair])) {
        let mut start = 0;
        for (group, &end) in (0..).zip(&self.ends) {
            self.leaves[start..end as usize].chunks(longest).for_each(|leaves| visit(group, leaves));
            start = end as usize;
        }
    }
}

/// The masks of the pins on `rows`, whose columns are packed as in a [`Draft`].
pub(super) fn pin_masks(quarter: &Quarter, rows: &[usize], columns: u64) -> SmallVec<[u64; MAX_SIDE]> {
    let columns = (0..rows.len()).rev().map(|pin| (columns >> (4 * pin) & 15) as usize);
    rows.iter().zip(columns).map(|(&row, column)| quarter.mask(row, column)).collect()
}

/// Some queens of a quarter, with the pins.
#[derive(Clone, Copy, Default)]
struct Placement {
    mask: u64,
    columns: Set,
    /// Its squares in its half, 16 bits a row.
    squares: u64,
    /// The placement and the square that it is made of, or a square's two planes.
    parts: [u16; 2],
}

#[derive(Default)]
pub(super) struct Planner {
    /// The group of each set of columns, or one past the last for a set that is not wanted.
    group_of: Vec<u16>,
    /// The squares of the free rows, 16 a row, and then the longer placements of the two halves.
    placements: Vec<Placement>,
    /// The second half's `squares`, with each one's number in the top 16 bits.
    seconds: Masks,
    matches: Masks,
    /// Each leaf's group and placements.
    leaves: Vec<(u16, Pair)>,
    /// Each placement's entry, or 0 if no leaf needs it.
    entries: Vec<u16>,
    draft: Draft,
}

impl Planner {
    /// Calls `take` with each branch of the placements on `rows`, of which the first `pins` are pinned.
    /// Only the first `groups` groups are wanted, and entries are numbered in steps of `stride`, at most 8.
    pub(super) fn plan<V: Vector>(
        &mut self,
        side: &Side,
        (rows, pins): (&[usize], usize),
        (groups, stride): (usize, u16),
        mut take: impl FnMut(&Draft),
    ) {
        let (quarter, (pin_rows, free)) = (&side.quarter, rows.split_at(pins));
        assert!((1..=MAX_FREE_ROWS).contains(&free.len()));
        self.group_of.clear();
        self.group_of.resize(1 << quarter.columns.count(quarter.n), groups as u16);
        (0..groups as u16)
            .zip(side.columns())
            .for_each(|(group, columns)| self.group_of[columns as usize] = group);
        // Neighbouring rows clash most, so halves of neighbours have the fewest entries.
        let mut free = free.to_vec();
        free.sort_unstable();

        let mut ahead = vec![(0, 0, Placement::default())];
        while let Some((depth, columns, pinned)) = ahead.pop() {
            if let Some(&row) = pin_rows.get(depth) {
                let children = pinned.children(quarter, row);
                ahead
                    .extend(children.map(|(column, child)| (depth + 1, columns << 4 | column as u64, child)));
                continue;
            }
            self.find_leaves::<V>(quarter, &free, pinned, groups);
            if !self.leaves.is_empty() {
                self.draft.pin_columns = columns;
                self.number_entries(stride, MAX_SIDE * free.len());
                self.sort_leaves(groups);
                take(&self.draft);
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
        let (firsts, seconds) =
            (self.half(quarter, free, 0..cut, pinned), self.half(quarter, free, cut..free.len(), pinned));
        self.seconds.clear();
        for &second in &seconds {
            self.seconds.push(self.placements[usize::from(second)].squares | u64::from(second) << 48);
        }

        self.leaves.clear();
        let mut found = 0;
        // With one free row there is no first half, and a leaf is its square twice.
        for first in firsts.into_iter().map(Some).chain((cut == 0).then_some(None)) {
            let Placement { mask, columns, .. } =
                first.map_or(pinned, |first| self.placements[usize::from(first)]);
            let safe =
                |squares, &row| squares << MAX_SIDE | u64::from(quarter.safe_columns(row, mask) & !columns);
            let attacked = !free[cut..].iter().rev().fold(0, safe) & ((1 << 48) - 1);
            self.matches.clear();
            V::enabled(
                #[inline(always)]
                || self.matches.keep::<V>(&self.seconds, 0..self.seconds.len(), attacked, 0),
            );
            self.leaves.resize(found + self.matches.len(), Default::default());
            for &squares in self.matches.as_slice() {
                let second = (squares >> 48) as u16;
                let all = columns | (squares | squares >> 16 | squares >> 32) as Set & 0xffff;
                let group = self.group_of[all as usize];
                self.leaves[found] = (group, [first.unwrap_or(second), second]);
                found += usize::from(usize::from(group) < groups);
            }
        }
        self.leaves.truncate(found);
    }

    /// Adds the placements on `free[half]`, and returns the numbers of the whole ones.
    fn half(&mut self, quarter: &Quarter, free: &[usize], half: Range<usize>, pinned: Placement) -> Vec<u16> {
        let mut level = Vec::new();
        for (depth, index) in half.enumerate() {
            let (row, shift, start) = (free[index], MAX_SIDE * depth, self.placements.len());
            let square = |column| (MAX_SIDE * index + column) as u16;
            for (column, child) in pinned.children(quarter, row) {
                let parts = quarter.diagonals(row, column).map(|plane| plane as u16);
                self.placements[usize::from(square(column))] =
                    Placement { squares: 1 << column, parts, ..child };
                level.extend((depth == 0).then(|| square(column)));
            }
            if depth > 0 {
                for parent in level.drain(..) {
                    let children = self.placements[usize::from(parent)].children(quarter, row);
                    self.placements.extend(children.map(|(column, child)| Placement {
                        squares: child.squares | 1 << (shift + column),
                        parts: [parent, square(column)],
                        ..child
                    }));
                }
                level.extend(start as u16..self.placements.len() as u16);
            }
        }
        level
    }

    /// Gives an entry to each placement that a leaf needs. The first `squares` placements are squares.
    fn number_entries(&mut self, stride: u16, squares: usize) {
        let Self { placements, leaves, entries, draft, .. } = self;
        entries.clear();
        entries.resize(placements.len(), 0);
        leaves.iter().flat_map(|leaf| leaf.1).for_each(|placement| entries[usize::from(placement)] = 1);
        for (number, placement) in placements.iter().enumerate().skip(squares).rev() {
            placement.parts.into_iter().for_each(|part| entries[usize::from(part)] |= entries[number]);
        }
        let mut last = 0;
        for (numbers, pairs) in
            [(0..squares, &mut draft.squares), (squares..placements.len(), &mut draft.products)]
        {
            pairs.resize(numbers.len(), [0; 2]);
            let mut length = 0;
            for number in numbers {
                let (is_needed, parts) = (entries[number], placements[number].parts);
                pairs[length] =
                    if number < squares { parts } else { parts.map(|part| entries[usize::from(part)]) };
                length += usize::from(is_needed);
                last += is_needed * stride;
                entries[number] = is_needed * last;
            }
            pairs.truncate(length);
        }
    }

    fn sort_leaves(&mut self, groups: usize) {
        let Draft { leaves, ends, .. } = &mut self.draft;
        ends.clear();
        ends.resize(groups + 1, 0);
        self.leaves.iter().for_each(|&(group, _)| ends[usize::from(group) + 1] += 1);
        ends.pop();
        (1..groups).for_each(|group| ends[group] += ends[group - 1]);
        leaves.resize(self.leaves.len(), [0; 2]);
        for &(group, placements) in &self.leaves {
            let end = &mut ends[usize::from(group)];
            leaves[*end as usize] = placements.map(|placement| self.entries[usize::from(placement)]);
            *end += 1;
        }
    }
}

impl Placement {
    /// This placement with a queen on each safe square of `row`.
    fn children(self, quarter: &Quarter, row: usize) -> impl Iterator<Item = (usize, Self)> + use<> {
        let first = quarter.mask(row, 0);
        let columns = bits(quarter.safe_columns(row, self.mask) & !self.columns);
        columns.map(move |column| {
            (column, Self { mask: self.mask | first << column, columns: self.columns | 1 << column, ..self })
        })
    }
}
