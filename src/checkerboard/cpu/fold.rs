//! Doing a fold with shuffles.
//!
//! A cell at a time, folding would cost a tenth of a count. But a column's source is in its own orbit, and so
//! nearby: a vector of target columns draws on one to three *windows* of a source row, each a vector long.

use std::ops::Range;

use super::counts::Counts;
use crate::checkerboard::fold::{Fold, NO_SOURCE};
use crate::simd::{MAX_WORDS, Vector};

/// A vector of a source row, shuffled and added to a vector of a target row. Both count from their stripes.
struct Window<V: Vector> {
    source: usize,
    target: usize,
    shuffle: V::Shuffle,
}

/// A fold, prepared for one stripe.
pub(super) struct Folder<'a, V: Vector> {
    fold: &'a Fold,
    /// For each of its column maps, the windows from left to right.
    windows: Vec<Vec<Window<V>>>,
    /// The row that is being added up.
    sums: Vec<u16>,
}

impl<'a, V: Vector> Folder<'a, V> {
    /// For these columns of the target. The source's stripe, which has the same orbits, is from `first_source`.
    pub(super) fn new(fold: &'a Fold, targets: Range<usize>, first_source: usize) -> Self {
        let windows =
            fold.column_maps.iter().map(|map| windows(&map[targets.clone()], first_source)).collect();
        Self { fold, windows, sums: Vec::new() }
    }

    /// Adds `source`, whose carries are marked, to `target`. Each may have only the first of its stripe's orbits.
    pub(super) fn add(&mut self, source: &Counts<V>, target: &mut Counts<V>) {
        let is_wanted = |window: &Window<V>| window.source < source.columns.len();
        let windows: Vec<_> = self.windows.iter().map(|all| &all[..all.partition_point(is_wanted)]).collect();
        let (width, excess) = (target.columns.len().next_multiple_of(V::WORDS), target.excess());
        let (source_row_words, target_row_words) = (source.row_words(), target.row_words());
        self.sums.resize(width, 0);
        let (fold, sums) = (self.fold, &mut self.sums[..]);
        V::enabled(
            #[inline(always)]
            || {
                for (row, terms) in fold.terms[..target.rows].iter().enumerate() {
                    let cells = &mut target.words_mut()[row * target_row_words..][..width];
                    copy::<V>(cells, sums);
                    // A word has to outgrow its digit before it can wrap, and this remembers if any did.
                    let mut seen = V::splat(0);
                    for term in terms {
                        let from = &source.words()[usize::from(term.row) * source_row_words..];
                        for window in windows[usize::from(term.map)] {
                            let moved = V::load(&from[window.source..]).shuffle(window.shuffle);
                            let sum = V::load(&sums[window.target..]).add(moved);
                            sum.store(&mut sums[window.target..]);
                            seen = seen.or(sum);
                        }
                    }
                    if seen.and(excess).nonzero() == 0 {
                        copy::<V>(sums, cells);
                    } else {
                        add_with_carries(fold, row, source, target);
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn copy<V: Vector>(from: &[u16], to: &mut [u16]) {
    for (from, to) in from.chunks_exact(V::WORDS).zip(to.chunks_exact_mut(V::WORDS)) {
        V::load(from).store(to);
    }
}

#[cold]
#[inline(never)]
fn add_with_carries<V: Vector>(fold: &Fold, row: usize, source: &Counts<V>, target: &mut Counts<V>) {
    for column in target.columns.clone() {
        target.add([row, column], fold.sources(row, column).map(|cell| source.get(cell)).sum());
    }
}

/// Covers the sources of each vector of `map` with as few windows as can be.
fn windows<V: Vector>(map: &[u16], first_source: usize) -> Vec<Window<V>> {
    let mut windows = Vec::new();
    for (target, sources) in (0..).step_by(V::WORDS).zip(map.chunks(V::WORDS)) {
        let mut left = [NO_SOURCE; MAX_WORDS];
        left[..sources.len()].copy_from_slice(sources);
        while let Some(start) = left.iter().copied().min().filter(|&start| start != NO_SOURCE) {
            let mut picks = [u16::MAX; MAX_WORDS];
            for (source, pick) in left.iter_mut().zip(&mut picks) {
                if usize::from(*source - start) < V::WORDS {
                    (*pick, *source) = (*source - start, NO_SOURCE);
                }
            }
            let shuffle = V::enabled(
                #[inline(always)]
                || V::prepare_shuffle(V::load(&picks)),
            );
            windows.push(Window { source: usize::from(start) - first_source, target, shuffle });
        }
    }
    windows
}
