//! The first solution in canonical order, from the engine that lists them all.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::meter::Meter;
use crate::board::Puzzle;
use crate::error::{Error, Result};
use crate::list::List;
use crate::run::Cancel;

/// A board up to this size is searched before a thread could start.
const SMALL: usize = 10;
const POLL: Duration = Duration::from_millis(2);

pub(super) fn search(puzzle: &Puzzle, threads: Option<usize>, meter: &Meter) -> Result<Option<Vec<u32>>> {
    let first = |threads, cancel| -> Result<_> {
        Ok(List::new(puzzle.clone()).threads(threads).cancel(cancel).limit(1).iter()?.next())
    };
    let found = match meter.only_cancel() {
        _ if puzzle.size() <= SMALL => first(Some(1), Cancel::new()),
        Some(cancel) => first(threads, cancel),
        None => watched(meter, |cancel| first(threads, cancel))?,
    }?;
    if found.is_none() {
        // A listing that was stopped also ends with nothing, and that is no proof.
        meter.check()?;
    }
    Ok(found.map(|solution| solution.columns().to_vec()))
}

/// Runs `work` with a switch that a second thread throws when `meter` says to stop.
fn watched<T>(meter: &Meter, work: impl FnOnce(Cancel) -> T) -> Result<T> {
    let stop = &Cancel::new();
    thread::scope(|scope| {
        // Dropping the sender, on the way out of this closure, ends the watch.
        let (_working, ended) = mpsc::channel::<()>();
        let watch = move || {
            while meter.check().is_ok() && ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {}
            stop.cancel();
        };
        thread::Builder::new().spawn_scoped(scope, watch).map_err(Error::io("start a timer"))?;
        Ok(work(stop.clone()))
    })
}
