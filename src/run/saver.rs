//! When a running job's progress is saved, and what happens if it cannot be.

use std::fmt;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Record, Store, Values, lock};
use crate::error::{Error, Result};

const INTERVAL: Duration = Duration::from_secs(3);

/// Something about a count's checkpoint that its user should hear.
#[derive(Debug)]
#[non_exhaustive]
pub enum Notice {
    /// The count goes on from a checkpoint, or finds it finished.
    Resumed {
        /// The checkpoint.
        path: PathBuf,
        /// The pieces that it holds.
        finished: usize,
        /// The pieces that it will hold in the end.
        pieces: usize,
    },
    /// The count was stopped, and its progress is in this file.
    Saved(PathBuf),
    /// A save failed. The count goes on, the last good file stands, and saving will be tried again.
    SaveFailed(Error),
    /// The automatic checkpoint cannot be used, and the count goes on without one.
    Unprotected(Error),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resumed { path, finished, pieces } if finished == pieces => {
                write!(f, "{} is already finished; this is its result", path.display())
            }
            Self::Resumed { path, finished, pieces } => {
                write!(f, "resuming from {}: {finished} of {pieces} pieces are done", path.display())
            }
            Self::Saved(path) => {
                write!(f, "progress is saved in {}; the same command resumes it", path.display())
            }
            Self::SaveFailed(error) => write!(f, "warning: {error}; the last good checkpoint is kept"),
            Self::Unprotected(error) => write!(f, "warning: {error}; counting without a checkpoint"),
        }
    }
}

/// Where a job's progress goes.
pub(crate) enum Destination {
    Nowhere,
    /// A file that is claimed only once the job has run for this long.
    Later(PathBuf, Duration),
    Held(Store),
}

pub(crate) struct Saver<'a, J> {
    destination: Destination,
    record: Record<J>,
    /// When the last save was tried, and how many pieces the file holds.
    tried: Instant,
    saved: Option<usize>,
    is_failing: bool,
    notify: &'a (dyn Fn(Notice) + Sync),
}

impl<'a, J: Serialize + DeserializeOwned + PartialEq> Saver<'a, J> {
    pub(crate) fn new(
        destination: Destination,
        record: Record<J>,
        notify: &'a (dyn Fn(Notice) + Sync),
    ) -> Self {
        Self { destination, record, tried: Instant::now(), saved: None, is_failing: false, notify }
    }

    pub(crate) fn is_idle(&self) -> bool {
        matches!(self.destination, Destination::Nowhere)
    }

    /// Saves what the file lacks, if a file is held.
    pub(crate) fn save(&mut self, values: &Mutex<Values>) -> Result<()> {
        let Destination::Held(store) = &self.destination else { return Ok(()) };
        self.record.finished.extend(lock(values).iter());
        if self.saved != Some(self.record.finished.len()) {
            self.tried = Instant::now();
            store.save(&self.record)?;
            self.saved = Some(self.record.finished.len());
        }
        Ok(())
    }

    /// Saves if it is time to.
    pub(crate) fn tick(&mut self, values: &Mutex<Values>) {
        if let Destination::Later(path, delay) = &self.destination
            && self.tried.elapsed() >= *delay
        {
            self.destination = self.claim(path.clone()).map(Destination::Held).unwrap_or_else(|error| {
                (self.notify)(Notice::Unprotected(error));
                Destination::Nowhere
            });
            self.save_or_warn(values);
        } else if self.tried.elapsed() >= INTERVAL {
            self.save_or_warn(values);
        }
    }

    /// Saves for the last time, and hands back the file if one is held.
    pub(crate) fn finish(mut self, values: &Mutex<Values>, is_complete: bool) -> Option<Store> {
        self.is_failing = false;
        self.save_or_warn(values);
        let Destination::Held(store) = self.destination else { return None };
        if !is_complete && !self.is_failing {
            (self.notify)(Notice::Saved(store.name.clone()));
        }
        Some(store)
    }

    /// Warns once for each spell of failures.
    pub(crate) fn save_or_warn(&mut self, values: &Mutex<Values>) {
        let outcome = self.save(values);
        let was_failing = std::mem::replace(&mut self.is_failing, outcome.is_err());
        if let (Err(error), false) = (outcome, was_failing) {
            (self.notify)(Notice::SaveFailed(error));
        }
    }

    fn claim(&mut self, path: PathBuf) -> Result<Store> {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder).map_err(Error::io(format!("create {}", folder.display())))?;
        }
        let store = Store::claim(&path)?;
        // Another run of this job may have come and gone since ours began. Its work is kept too.
        match store.load::<J>()? {
            Some(other) if other.job == self.record.job => self.record.finished.extend(other.finished),
            Some(_) => return Err(Error::Checkpoint { path, reason: "it belongs to another job".into() }),
            None => {}
        }
        Ok(store)
    }
}
