//! Where to part a piece: for a slice between two reports, for a thief, and for a sample.

use super::layout::Layout;
use crate::run::{Part, Probe, Step};

/// Units that cost less than this many seconds together are not worth parting, or handing to a thief.
const SHORTEST_SLICE: f64 = 0.5e-3;
/// Tiers share nothing, so a slice takes several only while it stays under this cost.
const BRIEF_SLICE: f64 = 0.05;

impl Layout {
    /// The step before which a slice of `part` ends. It parts a tier only to stay within `allowance`.
    pub(super) fn reach(&self, part: &Part, allowance: f64) -> usize {
        let (allowance, height) = (allowance.max(SHORTEST_SLICE), self.cut.height(part.piece));
        let (start, end, brief) =
            (part.steps.start as usize, part.steps.end as usize, allowance.min(BRIEF_SLICE));
        if self.pieces[part.piece].cost <= if end <= height { allowance } else { brief } {
            return end;
        }
        let mut spent = 0.0;
        let is_too_far = |&(step, cost): &(usize, f64)| {
            spent += cost;
            step > start && spent > if step % height == 0 { brief } else { allowance }
        };
        self.step_costs(part).find(is_too_far).map_or(end, |(step, _)| step)
    }

    /// The step at which the cost of `part` is halved best: one that begins a tier, if any is near enough.
    pub(super) fn middle(&self, part: &Part) -> Option<usize> {
        /// Two halves may be this uneven, as a share of the whole, for the sake of whole tiers.
        const NEAR: f64 = 0.2;

        let mut total = 0.0;
        let before = |(step, cost)| {
            total += cost;
            (step, total - cost)
        };
        let cuts: Vec<_> = self.step_costs(part).map(before).skip(1).collect();
        let unevenness = |&(step, before): &(usize, f64)| {
            (before / total - 0.5).abs() + if step % self.cut.height(part.piece) == 0 { 0.0 } else { NEAR }
        };
        let best = cuts.into_iter().min_by(|a, b| unevenness(a).total_cmp(&unevenness(b)));
        best.filter(|_| total >= 2.0 * SHORTEST_SLICE).map(|(step, _)| step)
    }

    /// A tile of the piece and a slice of one of its batches, picked with a chance in proportion to its cost.
    pub(super) fn sample(&self, Probe { piece, seed, longest }: Probe) -> (usize, Part) {
        /// Its multiples are spread evenly, and apart from those of the golden ratio that pick the pieces.
        const STRIDE: f64 = std::f64::consts::SQRT_2;

        let mut left = (0.5 + seed as f64 * STRIDE).fract() * self.pieces[piece].cost;
        let is_reached = |&(_, cost): &(usize, f64)| {
            left -= cost;
            left < 0.0
        };
        let step = self.step_costs(&Part { piece, steps: 0..self.pieces[piece].steps }).find(is_reached);
        let (step, height) = (step.map_or(0, |(step, _)| step), self.cut.height(piece));
        let tile = self.tiles_of(piece).find(|&tile| self.tiles[tile].rows.contains(&(step % height)));
        let tile = tile.expect("a band's tiles cover it");
        let (first_step, rows) = (step - step % height, &self.tiles[tile].rows);
        let mut rest = (first_step + rows.start) as Step..(first_step + rows.end) as Step;
        loop {
            let end = self.reach(&Part { piece, steps: rest.clone() }, longest);
            if step < end {
                return (tile, Part { piece, steps: rest.start..end as Step });
            }
            rest.start = end as Step;
        }
    }

    /// A sample is a tile's plans and a slice of one of its batches. Where even a short slice would bring that to
    /// more than `longest`, the piece of the same family that comes nearest to it is sampled instead.
    pub(super) fn stand_ins(&self, longest: f64) -> Vec<usize> {
        /// Fewer would spend too much of their time on sheets to be typical.
        const FEWEST_UNITS: f64 = 3.0;

        let sample_cost = |piece: usize| {
            let (tiles, tiers) = (self.tiles_of(piece), self.cut.odd_rows(piece).len());
            let planning: f64 = self.tiles[tiles.clone()].iter().map(|tile| tile.planning).sum();
            let batch = self.pieces[piece].cost / (tiers * tiles.len()) as f64;
            planning / tiles.len() as f64 + batch.min(FEWEST_UNITS * self.dearest_unit(piece))
        };
        let mut stand_ins: Vec<_> = (0..self.pieces.len()).collect();
        for family in stand_ins.chunk_by_mut(|&a, &b| self.pieces[a].family == self.pieces[b].family) {
            // A piece with next to nothing to do says nothing about the others.
            let mut by_cost: Vec<_> =
                family.iter().copied().filter(|&piece| self.pieces[piece].cost >= SHORTEST_SLICE).collect();
            by_cost.sort_by(|&a, &b| sample_cost(a).total_cmp(&sample_cost(b)));
            let affordable = by_cost.partition_point(|&piece| sample_cost(piece) <= longest);
            let Some(&nearest) = by_cost.get(affordable.saturating_sub(1)) else { continue };
            let longest = sample_cost(nearest).max(longest);
            family
                .iter_mut()
                .filter(|piece| sample_cost(**piece) > longest)
                .for_each(|piece| *piece = nearest);
        }
        stand_ins
    }
}
