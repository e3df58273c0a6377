//! Whether every free row can have a column of its own, leaving diagonals aside.
//!
//! Twenty rows confined to nineteen columns are plainly hopeless, yet a search would try every order of them.

use super::{Opening, Spend};
use crate::error::Result;

/// Grows a matching row by row, along the shortest augmenting paths.
pub(super) fn exists(opening: &impl Opening, spend: Spend) -> Result<bool> {
    let mut spare_columns: Vec<usize> = (0..opening.free()).collect();
    // The column of each row matched so far.
    let mut columns = Vec::with_capacity(opening.free());
    // The rows reached, each with the place in this list of the row that wants its column.
    let mut reached: Vec<(usize, usize)> = Vec::new();
    let mut unreached = Vec::new();
    for new_row in 0..opening.free() {
        reached.clear();
        reached.push((new_row, 0));
        let mut at = 0;
        let spare = loop {
            let Some(&(row, _)) = reached.get(at) else { return Ok(false) };
            let allows = |column: usize| opening.allows(opening.crossing(row, column));
            let spare = spare_columns.iter().position(|&column| allows(column));
            spend(1 + spare.unwrap_or(spare_columns.len()))?;
            if let Some(spare) = spare {
                break spare_columns.swap_remove(spare);
            }
            if at == 0 {
                unreached.clear();
                unreached.extend(0..new_row);
            }
            spend(unreached.len())?;
            reached
                .extend(unreached.extract_if(.., |other| allows(columns[*other])).map(|other| (other, at)));
            at += 1;
        };

        // Each row on the path takes a column and hands its own to the row before.
        let mut handed = spare;
        while at > 0 {
            let (row, wanted_by) = reached[at];
            handed = std::mem::replace(&mut columns[row], handed);
            at = wanted_by;
        }
        columns.push(handed);
    }
    Ok(true)
}
