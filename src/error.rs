//! The one error type of the library.

use std::io;
use std::path::PathBuf;

/// The result of a library call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Every message is one line that names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument is out of range, or two options do not go together.
    #[error("{0}")]
    Invalid(String),
    /// The job is past a stated limit, or would not fit in memory.
    #[error("{0}")]
    TooLarge(String),
    /// Text could not be read as boards.
    #[error("line {line}: {reason}")]
    Unreadable {
        /// The line at fault, from 1.
        line: u64,
        /// What is wrong there, and how to mend it.
        reason: String,
    },
    /// A checkpoint was refused, and left untouched.
    #[error("checkpoint {}: {reason}", path.display())]
    Checkpoint {
        /// The file.
        path: PathBuf,
        /// Why it cannot be used.
        reason: String,
    },
    /// The GPU is missing, too small, or failed.
    #[error("{0}")]
    Device(String),
    /// A read or a write failed.
    #[error("cannot {action}: {source}")]
    Io {
        /// What was being done, such as `write out.txt`.
        action: String,
        /// The system's reason.
        source: io::Error,
    },
    /// A search ran out of time or steps. This says nothing about whether a solution exists.
    #[error("{0}")]
    GaveUp(String),
    /// The job's [`Cancel`](crate::Cancel) was triggered.
    #[error("cancelled")]
    Cancelled,
    /// A result failed its own check: a fault in this library or in the hardware.
    #[error("self-check failed: {0}")]
    SelfCheck(String),
}

impl Error {
    /// Returns a function for `map_err` that says what was being done.
    pub fn io(action: impl Into<String>) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action: action.into(), source }
    }
}
