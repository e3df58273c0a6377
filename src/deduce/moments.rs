//! Whether the open diagonals can add up.
//!
//! Every free row and column gets one queen, so the sums of r + c, of c - r, and of their squares together
//! are known in advance. The queens' diagonals are all different, and may be unable to reach those sums.

use super::Opening;

/// The test looks at every square, so it is left out above this many free rows.
const LARGEST: usize = 1024;

pub(super) fn are_reachable(opening: &impl Opening) -> bool {
    let (n, free) = (opening.size(), opening.free());
    if free > LARGEST {
        return true;
    }
    let mut is_open = vec![false; 4 * n];
    for square in opening.open_squares() {
        square.diagonals(n).into_iter().for_each(|diagonal| is_open[diagonal] = true);
    }
    // Each kind of diagonal is measured from the one through the centre of the board.
    let centres = [n as i128 - 1, 3 * n as i128];
    let open = |kind: usize| {
        let diagonals = (2 * n * kind..2 * n * (kind + 1)).filter(|&diagonal| is_open[diagonal]);
        diagonals.map(move |diagonal| diagonal as i128 - centres[kind])
    };
    // Any pairing of the free rows with the free columns has the same sums as a solution.
    let paired = |kind: usize| {
        (0..free).map(move |line| opening.crossing(line, line).diagonals(n)[kind] as i128 - centres[kind])
    };
    let square = |offset: i128| offset * offset;

    let (mut least_squares, mut most_squares, mut squares) = (0, 0, 0);
    for kind in 0..2 {
        let (least, most) = extreme_sums(open(kind), free);
        if open(kind).count() < free || !(least..=most).contains(&paired(kind).sum()) {
            return false;
        }
        let (least, most) = extreme_sums(open(kind).map(square), free);
        least_squares += least;
        most_squares += most;
        squares += paired(kind).map(square).sum::<i128>();
    }
    (least_squares..=most_squares).contains(&squares)
}

/// The least and the greatest sum of `count` of the values.
fn extreme_sums(values: impl Iterator<Item = i128>, count: usize) -> (i128, i128) {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    (values.iter().take(count).sum(), values.iter().rev().take(count).sum())
}
