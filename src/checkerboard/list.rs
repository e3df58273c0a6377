//! Every placement of a quarter's queens, as masks of diagonals grouped by column set.

use std::ops::Range;

use super::quarter::{Quarter, Set, sets_of};
use super::side::{Group, Side};
use crate::board::bits;
use crate::simd::Vector;

/// Masks are filtered this many at a time, so reads and writes run on past their ends.
const BATCH: usize = 8;

/// A growing row of masks, with room after it.
#[derive(Default)]
pub(super) struct Masks {
    data: Vec<u64>,
    length: usize,
}

impl Masks {
    pub(super) fn len(&self) -> usize {
        self.length
    }

    pub(super) fn as_slice(&self) -> &[u64] {
        &self.data[..self.length]
    }

    pub(super) fn clear(&mut self) {
        self.length = 0;
    }

    pub(super) fn push(&mut self, mask: u64) {
        self.room(1)[0] = mask;
        self.length += 1;
    }

    /// Appends the masks of `source[range]` that share no bit with `avoid`, each joined with `add`.
    #[inline(always)]
    pub(super) fn keep<V: Vector>(&mut self, source: &Self, range: Range<usize>, avoid: u64, add: u64) {
        debug_assert!(range.end <= source.length);
        let (room, mut kept, mut at) = (self.room(range.len()), 0, range.start);
        while at < range.end {
            let (Some(from), Some(to)) = (source.data[at..].first_chunk(), room[kept..].first_chunk_mut())
            else {
                unreachable!("every row of masks has a batch of room")
            };
            kept += V::keep_disjoint(from, range.end - at, avoid, add, to);
            at += BATCH;
        }
        self.length += kept;
    }

    /// Grows to `length`, which is at most `STEP` more, with masks that have every bit.
    #[inline(always)]
    pub(super) fn pad<const STEP: usize>(&mut self, length: usize) {
        debug_assert!((self.length..=self.length + STEP).contains(&length));
        self.room(STEP)[..STEP].fill(u64::MAX);
        self.length = length;
    }

    #[inline(always)]
    fn room(&mut self, more: usize) -> &mut [u64] {
        let needed = self.length + more + BATCH;
        if self.data.len() < needed {
            self.grow(needed);
        }
        &mut self.data[self.length..]
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        let length = needed + needed / 4 + 256;
        self.data.reserve_exact(length - self.data.len());
        self.data.resize(length, 0);
    }
}

#[derive(Default)]
pub(super) struct List {
    pub(super) masks: Masks,
    /// Where each group's masks are.
    pub(super) groups: Vec<Range<usize>>,
}

impl List {
    /// Becomes the placements of `source` that share no diagonal with `avoid`.
    #[inline(always)]
    pub(super) fn filter<V: Vector>(&mut self, source: &Self, avoid: u64) {
        self.masks.clear();
        self.groups.clear();
        for group in &source.groups {
            let start = self.masks.len();
            self.masks.keep::<V>(&source.masks, group.clone(), avoid, 0);
            self.groups.push(start..self.masks.len());
        }
    }
}

/// Builds lists a row at a time. The placements on a set of columns are those on each set of one column
/// fewer that leave the new square safe, so they come out grouped and need no sorting.
#[derive(Default)]
pub(super) struct ListBuilder {
    earlier: Masks,
    /// Where the placements on each set of columns are. Sets of one size belong to one row's masks.
    by_columns: Vec<Range<usize>>,
}

impl ListBuilder {
    /// Makes `list` these groups of the placements on the side's share of `unit_rows`, without those that are on
    /// a diagonal of `avoid`.
    pub(super) fn build<V: Vector>(
        &mut self,
        side: &Side,
        unit_rows: Set,
        groups: &[Group],
        avoid: u64,
        list: &mut List,
    ) {
        let wanted = groups.iter().map(|group| group.columns);
        let quarter = &side.quarter;
        let width = quarter.columns.count(quarter.n);
        self.by_columns.resize(1 << width, 0..0);
        self.by_columns[0] = 0..1;
        list.masks.clear();
        list.masks.push(0);
        for (size, row) in (1..).zip(bits(side.rows(unit_rows))) {
            std::mem::swap(&mut self.earlier, &mut list.masks);
            list.masks.clear();
            let open = quarter.safe_columns(row, avoid);
            match size == side.queens {
                true => self.add_row::<V>(quarter, row, open, wanted.clone(), &mut list.masks),
                false => self.add_row::<V>(quarter, row, open, sets_of(size, width), &mut list.masks),
            }
        }
        list.groups.clear();
        list.groups.extend(wanted.map(|columns| self.by_columns[columns as usize].clone()));
    }

    fn add_row<V: Vector>(
        &mut self,
        quarter: &Quarter,
        row: usize,
        open: Set,
        sets: impl Iterator<Item = Set>,
        masks: &mut Masks,
    ) {
        let first = quarter.mask(row, 0);
        V::enabled(
            #[inline(always)]
            || {
                for columns in sets {
                    let start = masks.len();
                    for column in bits(columns & open) {
                        let without = self.by_columns[(columns ^ 1 << column) as usize].clone();
                        masks.keep::<V>(&self.earlier, without, first << column, first << column);
                    }
                    self.by_columns[columns as usize] = start..masks.len();
                }
            },
        );
    }
}
