//! The first solution in canonical order, from the engine that lists them all.

use super::meter::Meter;
use crate::board::Puzzle;
use crate::error::Result;
use crate::list::List;
use crate::run::{Cancel, with_ticks};

/// A board up to this size is searched before a thread could start.
const SMALL: usize = 10;

pub(super) fn search(puzzle: &Puzzle, threads: Option<usize>, meter: &Meter) -> Result<Option<Vec<u32>>> {
    let first = |threads, cancel| -> Result<_> {
        Ok(List::new(puzzle.clone()).threads(threads).cancel(cancel).limit(1).iter()?.next())
    };
    let found = match meter.only_cancel() {
        _ if puzzle.size() <= SMALL => first(Some(1), Cancel::new()),
        Some(cancel) => first(threads, cancel),
        None => {
            let stop = Cancel::new();
            with_ticks(|| meter.check().unwrap_or_else(|_| stop.cancel()), || first(threads, stop.clone()))
        }
    }?;
    if found.is_none() {
        // A listing that was stopped also ends with nothing, and that is no proof.
        meter.check()?;
    }
    Ok(found.map(|solution| solution.columns().to_vec()))
}
