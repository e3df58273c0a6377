//! Choosing how to count a puzzle: by which method, and in which of its eight images.
//!
//! The choice rests on samples that are the same on every machine, so shards agree. The images are looked at
//! in an order of their own, so a puzzle is the same job however it is turned.

use super::CountMethod;
use super::method::checkerboard_start;
use crate::backtrack::{Backtrack, Tightest};
use crate::board::{IMAGES, OpenSquares};
use crate::checkerboard;
use crate::deduce::narrow;
use crate::simd::Simd;

/// With a choice in so few rows, any image is counted sooner than the best is found.
const FEW_ROWS: usize = 11;
/// The same for a count that is guessed to take less than this.
const FEW_SECONDS: f64 = 500e-6;
/// The partial boards sampled on each level: enough to take about 2% of the count's time, within these bounds.
const SAMPLE_A_SECOND: f64 = 1000.0;
const NARROWEST_SAMPLE: usize = 32;
const WIDEST_SAMPLE: usize = 2048;
/// Pricing all images for the checkerboard takes about this many times as long as starting one.
const PRICING_STARTS: f64 = 8.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub(super) method: CountMethod,
    pub(super) image: u8,
    seconds: f64,
}

/// The plan that should take least time, of those with the `required` method if there is one.
pub(super) fn plan(puzzle: &OpenSquares, required: Option<CountMethod>) -> Plan {
    let narrowed = narrow(puzzle);
    if narrowed.rows.iter().filter(|row| row.count_ones() > 1).count() <= FEW_ROWS {
        return Plan { method: required.unwrap_or(CountMethod::Backtrack), image: 0, seconds: 0.0 };
    }
    let mut images: Vec<_> = (0..IMAGES).map(|image| (narrowed.image(image), image)).collect();
    images.sort_by_key(|(board, _)| board.rows);
    images.dedup_by_key(|(board, _)| board.rows);
    let best = |method, images: &[(OpenSquares, u8)], seconds: &dyn Fn(&OpenSquares) -> f64| {
        quickest(images.iter().map(|&(ref board, image)| Plan { method, image, seconds: seconds(board) }))
    };

    let tree = Tightest::new(puzzle.n, Simd::Auto.instructions().expect("there are always some"));
    let constraint = |width| {
        let seconds = |board: &_| tree.sample(board, width).partial_boards * Tightest::PLACEMENT_SECONDS;
        best(CountMethod::Constraint, &images[..1], &seconds)
    };
    // Mirror images have the same tree.
    let unmirrored: Vec<_> =
        images.iter().copied().filter(|(board, _)| board.rows <= board.image(1).rows).collect();
    let backtrack =
        |width| best(CountMethod::Backtrack, &unmirrored, &|board| Backtrack::feared_seconds(board, width));
    let start = checkerboard_start(puzzle.n);
    let checkerboard =
        || best(CountMethod::Checkerboard, &images, &|board| start + checkerboard::expected_seconds(board));

    let rough = constraint(NARROWEST_SAMPLE);
    if required == Some(CountMethod::Constraint) || required.is_none() && rough.seconds < FEW_SECONDS {
        return rough;
    }
    let needs_colours = required == Some(CountMethod::Checkerboard);
    let by_colours = (needs_colours || rough.seconds > PRICING_STARTS * start).then(checkerboard);
    // The width does not depend on what is required, so naming the method that would be chosen changes nothing.
    let seconds = by_colours.map_or(rough.seconds, |plan| plan.seconds.min(rough.seconds));
    let width = ((seconds * SAMPLE_A_SECOND) as usize).clamp(NARROWEST_SAMPLE, WIDEST_SAMPLE);
    let constraint = if width > NARROWEST_SAMPLE { constraint(width) } else { rough };
    let plans = [constraint, backtrack(width)].into_iter().chain(by_colours);
    quickest(plans.filter(|plan| required.is_none_or(|method| method == plan.method)))
}

fn quickest(plans: impl Iterator<Item = Plan>) -> Plan {
    plans.min_by(|a, b| a.seconds.total_cmp(&b.seconds)).expect("each method that takes a puzzle has a plan")
}
