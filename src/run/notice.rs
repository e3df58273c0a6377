//! What a job has to tell its user on the way.

use std::fmt;
use std::path::PathBuf;

use crate::error::Error;

/// Something about a count's checkpoint or threads that its user should hear.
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
    /// How much that file holds. This follows `Saved`, and `Resumed` if some pieces are only begun.
    #[non_exhaustive]
    Holds {
        /// The share of the count's work, from 0 to 1.
        done: f64,
        /// The pieces that are finished.
        finished: usize,
        /// The other pieces of which some work is kept.
        begun: usize,
    },
    /// A save failed. The count goes on, the last good file stands, and saving will be tried again.
    SaveFailed(Error),
    /// The automatic checkpoint cannot be used, and the count goes on without one.
    Unprotected(Error),
    /// Memory is short, so the job runs on fewer threads than it could have had.
    #[non_exhaustive]
    FewerThreads {
        /// The threads that fit.
        threads: usize,
        /// Those that it could have had.
        wanted: usize,
    },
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
            Self::Holds { finished: 0, begun: 0, .. } => f.write_str("it holds none of the work yet"),
            Self::Holds { done, finished, begun } => write!(
                f,
                "it holds {} of the work (pieces finished: {finished}, begun: {begun})",
                Percent(*done)
            ),
            Self::SaveFailed(error) => write!(f, "warning: {error}; the last good checkpoint is kept"),
            Self::Unprotected(error) => write!(f, "warning: {error}; counting without a checkpoint"),
            Self::FewerThreads { threads, wanted } => {
                write!(f, "using {threads} of {wanted} threads, since no more fit in memory")
            }
        }
    }
}

/// A share as a percentage, which never shows some work as none, or most of it as all.
pub(crate) struct Percent(pub(crate) f64);

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match 100.0 * self.0 {
            percent if percent <= 0.0 => f.write_str("0%"),
            percent @ ..0.1 => write!(f, "{percent:.*}%", 1 + (-percent.log10()).ceil() as usize),
            percent @ ..100.0 => write!(f, "{:.1}%", percent.min(99.9)),
            _ => f.write_str("100%"),
        }
    }
}
