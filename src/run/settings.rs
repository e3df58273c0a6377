//! The settings that every builder has.

use super::{Cancel, Observer, Progress};

#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub(crate) threads: Option<usize>,
    pub(crate) cancel: Cancel,
    pub(crate) observer: Option<Observer>,
}

impl Settings {
    pub(crate) fn report(&self, progress: Progress) {
        self.observer.iter().for_each(|observer| observer(progress));
    }
}

/// Gives a builder with a `settings` field the methods that fill it.
macro_rules! setters {
    () => {
        /// Sets the number of threads. The default is the caller's rayon pool if there is one, and
        /// otherwise a thread for each core that this process may use; a small job starts none.
        pub fn threads(mut self, threads: impl Into<Option<usize>>) -> Self {
            self.settings.threads = threads.into();
            self
        }

        $crate::run::setters!(without threads);
    };
    (without threads) => {
        /// Stops the job soon after `cancel` is triggered.
        pub fn cancel(mut self, cancel: $crate::run::Cancel) -> Self {
            self.settings.cancel = cancel;
            self
        }

        /// Calls `observer` from time to time while the job runs, from any thread.
        pub fn progress(mut self, observer: impl Fn($crate::run::Progress) + Send + Sync + 'static) -> Self {
            self.settings.observer = Some(std::sync::Arc::new(observer));
            self
        }
    };
}

pub(crate) use setters;
