//! Cutting the canonical order into stretches of equal work, one for each shard.
//!
//! The whole tree is the span from 0 to K. A subtree's span is dealt out to its children in proportion to a
//! guess at their work, and shard I is the subtrees that lie from I to I + 1. Only a subtree that lies across
//! an end of the shard is opened, so a shard finds its own stretch in milliseconds, with no word from the others.
//! They agree because the guess depends on nothing but the puzzle.

use std::ops::Range;

use super::batch::Finder;
use crate::backtrack::{Prefix, Survey};
use crate::run::Shard;

/// A subtree with less than this share of a shard's work is not cut: it goes to the shard in which it starts.
const FINEST_CUT: f64 = 0.05;
/// The prefixes followed in a guess at a subtree that is a shard's work or more. It is then good to a few percent.
const WIDEST_SAMPLE: usize = 512;
/// The same for a subtree so small that an error in it matters little.
const NARROWEST_SAMPLE: usize = 16;
/// Sorting and writing a solution takes about as long as visiting this many partial boards.
const SOLUTION_COST: f64 = 30.0;

/// The subtrees that make up `shard`, in canonical order, each with its share of the shard's work.
pub(super) fn stretch(finder: &Finder, shard: Shard) -> Vec<(Prefix, f64)> {
    let shard_at = |place: f64| (place as u32).min(shard.count() - 1);
    let (mut ahead, mut subtrees) = (vec![(finder.root(), 0.0..f64::from(shard.count()))], Vec::new());
    while let Some((prefix, span)) = ahead.pop() {
        let (first, last, share) = (shard_at(span.start), shard_at(span.end), span.end - span.start);
        if !(first..=last).contains(&shard.index()) {
            continue;
        }
        if first < last && share > FINEST_CUT && prefix.depth() < finder.board.n {
            ahead.extend(deal(finder, prefix, span).into_iter().rev());
        } else if first == shard.index() {
            subtrees.push((prefix, share));
        }
    }
    subtrees
}

/// The children of `parent`, each with its part of `span`.
fn deal(finder: &Finder, parent: Prefix, span: Range<f64>) -> Vec<(Prefix, Range<f64>)> {
    let share = (span.end - span.start) / parent.children(&finder.board).count() as f64;
    let width = ((share * WIDEST_SAMPLE as f64) as usize).clamp(NARROWEST_SAMPLE, WIDEST_SAMPLE);
    let work = |child: &Prefix| {
        let survey =
            finder.board_below(child).map(|board| Survey::new(&board, *child, width, finder.instructions));
        survey.map_or(1.0, |survey| survey.partial_boards + SOLUTION_COST * survey.solutions)
    };
    let children: Vec<_> = parent.children(&finder.board).map(|child| (child, work(&child))).collect();
    let scale = (span.end - span.start) / children.iter().map(|(_, work)| work).sum::<f64>();
    let mut end = span.start;
    let parts = children.into_iter().map(|(child, work)| {
        let start = end;
        // Rounding must not carry a child past its parent, where no shard would look for it.
        end = (start + work * scale).min(span.end);
        (child, start..end)
    });
    parts.collect()
}
