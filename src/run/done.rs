//! The pieces that are finished, and the steps that are done in the others.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::record::decimal;
use super::{Part, Piece, Step};

/// The value of each finished piece. Q(32) is below 32!, which is below 2^118.
pub(crate) type Values = BTreeMap<usize, u128>;

/// The sum of the steps of a piece from `from`, and before `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Subtotal {
    #[serde(with = "decimal")]
    from: Step,
    #[serde(with = "decimal")]
    to: Step,
    #[serde(with = "decimal")]
    value: u128,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Done {
    pub(crate) finished: Values,
    /// For each piece that is begun but not finished, subtotals in order, with gaps between them.
    pub(crate) begun: BTreeMap<usize, Vec<Subtotal>>,
}

impl Done {
    pub(crate) fn is_empty(&self) -> bool {
        self.finished.is_empty() && self.begun.is_empty()
    }

    /// Records the `value` of a part that was not done, of a piece with so many `steps`.
    pub(super) fn add(&mut self, part: &Part, value: u128, steps: Step) {
        debug_assert!(!self.finished.contains_key(&part.piece) && !part.steps.is_empty());
        let mut joined = Subtotal { from: part.steps.start, to: part.steps.end, value };
        let mut others = self.begun.remove(&part.piece).unwrap_or_default();
        others.retain(|other| {
            debug_assert!(other.to <= part.steps.start || part.steps.end <= other.from);
            let touches = other.to == joined.from || other.from == joined.to;
            if touches {
                joined.from = joined.from.min(other.from);
                joined.to = joined.to.max(other.to);
                // Only a forged file gets this far, and the total is then refused.
                joined.value = joined.value.saturating_add(other.value);
            }
            !touches
        });
        if (joined.from, joined.to) == (0, steps) {
            self.finished.insert(part.piece, joined.value);
        } else {
            others.insert(others.partition_point(|other| other.from < joined.from), joined);
            self.begun.insert(part.piece, others);
        }
    }

    /// Adds what `other` has and this lacks. Of a piece that both have begun, the one with more steps stays.
    pub(crate) fn absorb(&mut self, other: Self) {
        let steps = |subtotals: &[Subtotal]| subtotals.iter().map(|each| each.to - each.from).sum::<Step>();
        for (piece, value) in other.finished {
            self.finished.entry(piece).or_insert(value);
            self.begun.remove(&piece);
        }
        for (piece, theirs) in other.begun {
            let ours = self.begun.get(&piece).map_or(0, |ours| steps(ours));
            if !self.finished.contains_key(&piece) && steps(&theirs) > ours {
                self.begun.insert(piece, theirs);
            }
        }
    }

    /// The steps that are done in a piece that is not finished.
    pub(super) fn begun_steps(&self, piece: usize) -> impl Iterator<Item = Range<Step>> {
        self.begun.get(&piece).into_iter().flatten().map(|subtotal| subtotal.from..subtotal.to)
    }

    /// What is left of the `wanted` pieces, in order.
    pub(super) fn pending(&self, wanted: &[usize], pieces: &[Piece]) -> Vec<Part> {
        let mut pending = Vec::with_capacity(wanted.len());
        for &piece in wanted.iter().filter(|piece| !self.finished.contains_key(piece)) {
            let (mut start, end) = (0, pieces[piece].steps);
            for done in self.begun_steps(piece).chain(std::iter::once(end..end)) {
                pending.extend((start < done.start).then_some(Part { piece, steps: start..done.start }));
                start = done.end;
            }
        }
        pending
    }

    /// The pieces that are finished or begun.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = usize> {
        self.finished.keys().chain(self.begun.keys()).copied()
    }

    /// Whether the subtotals are in order and apart, and none is of a finished piece.
    pub(super) fn is_consistent(&self) -> bool {
        self.begun.iter().all(|(piece, subtotals)| {
            let ends = subtotals.iter().flat_map(|subtotal| [subtotal.from, subtotal.to]);
            !self.finished.contains_key(piece) && ends.is_sorted_by(|a, b| a < b)
        })
    }

    /// Whether all of this could have come from `pieces`.
    pub(crate) fn fits(&self, pieces: &[Piece]) -> bool {
        self.pieces().all(|piece| piece < pieces.len())
            && self.begun.keys().all(|&piece| {
                let all = 0..pieces[piece].steps;
                self.begun_steps(piece).all(|steps| steps.end <= all.end && steps != all)
            })
    }
}
