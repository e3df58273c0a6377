//! Skipping solutions by counting whole subtrees instead of listing them.

use crate::backtrack::Walk;
use crate::board::{OpenSquares, Square};
use crate::count::count_for;
use crate::error::Result;
use crate::run::Supervisor;
use crate::simd::Instructions;

/// So few solutions are listed sooner than they are counted.
const WORTH_JUMPING: u128 = 256;

/// Moves `walk` past the subtrees that hold only skipped solutions, and returns how many are left to skip.
///
/// It starts at the smallest subtrees and climbs as each level runs out, so that a short jump on a large
/// board never counts a large subtree. Then it descends into the one that holds the target.
/// `report` hears the share of the skipped solutions that it has come across.
pub(super) fn jump(
    walk: &mut Walk,
    mut skip: u128,
    board: &OpenSquares,
    instructions: Instructions,
    supervisor: &Supervisor,
    report: impl Fn(f64) + Sync,
) -> Result<u128> {
    let all = skip as f64;
    while walk.open() {}
    while let Some(root) = walk.upcoming().filter(|_| skip >= WORTH_JUMPING) {
        let mut subtree = *board;
        (0..).zip(root.path()).for_each(|(row, &column)| subtree.fix(Square::new(row, column.into())));
        let report_found = |found: u128| report(1.0 - skip.saturating_sub(found) as f64 / all);
        report_found(0);
        let count = count_for(supervisor, &subtree, instructions, report_found)?;
        if count <= skip {
            skip -= count;
            walk.pass();
        } else if !walk.open() {
            break;
        }
    }
    Ok(skip)
}
