//! The first solution in canonical order, from the engine that lists them all.

use super::meter::Meter;
use crate::board::Puzzle;
use crate::error::Result;
use crate::list::List;

pub(super) fn search(puzzle: &Puzzle, meter: &Meter) -> Result<Option<Vec<u32>>> {
    let found = List::new(puzzle.clone()).limit(1).iter_for(&meter.supervisor)?.next();
    if found.is_none() {
        // A listing that was stopped also ends with nothing, and that is no proof.
        meter.check()?;
    }
    Ok(found.map(|solution| solution.columns().to_vec()))
}
