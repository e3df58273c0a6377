//! The settings that every builder has.

use std::fmt;
use std::sync::Arc;

use super::{Cancel, Notice, Progress};

#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub(crate) threads: Option<usize>,
    pub(crate) cancel: Option<Cancel>,
    pub(crate) observer: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    pub(crate) listener: Option<Arc<dyn Fn(Notice) + Send + Sync>>,
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { threads, cancel, .. } = self;
        f.debug_struct("Settings").field("threads", threads).field("cancel", cancel).finish_non_exhaustive()
    }
}

/// Gives a builder with a `settings` field the methods that fill it.
macro_rules! setters {
    () => {
        /// Sets the number of threads. The default is the rayon pool that the caller is in, or else rayon's
        /// global pool. A job that proves small starts no threads.
        pub fn threads(mut self, threads: impl Into<Option<usize>>) -> Self {
            self.settings.threads = threads.into();
            self
        }

        $crate::run::setters!(without threads);
    };
    (without threads) => {
        /// Stops the job soon after `cancel` is triggered, with [`Error::Cancelled`](crate::Error::Cancelled).
        pub fn cancel(mut self, cancel: $crate::run::Cancel) -> Self {
            self.settings.cancel = Some(cancel);
            self
        }

        /// Calls `observer` up to ten times a second, from any thread. If the job succeeds, the last call has
        /// `done` at 1.
        ///
        /// No work or saving waits for it. The result does, unless a call has been stuck for a second.
        pub fn progress(mut self, observer: impl Fn($crate::run::Progress) + Send + Sync + 'static) -> Self {
            self.settings.observer = Some(std::sync::Arc::new(observer));
            self
        }
    };
}

pub(crate) use setters;
