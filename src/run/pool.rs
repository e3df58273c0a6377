//! The threads that a job runs on.

use std::error::Error as _;
use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};

/// The most threads that a job may ask for.
pub const MAX_THREADS: usize = 4096;

/// The number of cores that this process may use, within its affinity mask and cgroup quota.
pub fn default_threads() -> usize {
    num_cpus::get().min(MAX_THREADS)
}

#[derive(Clone)]
pub(crate) enum Pool {
    /// The calling thread alone.
    Inline,
    /// The rayon pool that the caller is running in, or else the global one.
    Callers,
    Own(Arc<rayon::ThreadPool>),
}

impl Pool {
    /// Fails for a thread count that can never be honoured. Starts nothing.
    pub(crate) fn validate(threads: Option<usize>) -> Result<()> {
        match threads {
            Some(0) => Err(Error::Invalid("the number of threads must be at least 1".into())),
            Some(threads) if threads > MAX_THREADS => {
                Err(Error::TooLarge(format!("{threads} threads is past the limit of {MAX_THREADS}")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn own(threads: usize) -> Result<Self> {
        if threads == 1 {
            return Ok(Self::Inline);
        }
        match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
            Ok(pool) => Ok(Self::Own(pool.into())),
            Err(error) => Err(Error::TooLarge(format!("cannot start {threads} threads: {error}"))),
        }
    }

    pub(super) fn callers() -> Result<Self> {
        static GLOBAL_FAILURE: OnceLock<Option<String>> = OnceLock::new();
        if rayon::current_thread_index().is_none() {
            // Rayon would start its global pool by itself, but panic if it could not. An error with no
            // source says only that the pool is running already.
            let start = || Some(rayon::ThreadPoolBuilder::new().build_global().err()?.source()?.to_string());
            if let Some(reason) = GLOBAL_FAILURE.get_or_init(start) {
                return Err(Error::TooLarge(format!("cannot start a thread for each core: {reason}")));
            }
        }
        Ok(if rayon::current_num_threads() == 1 { Self::Inline } else { Self::Callers })
    }

    pub(crate) fn workers(&self) -> usize {
        match self {
            Self::Inline => 1,
            Self::Callers => rayon::current_num_threads(),
            Self::Own(pool) => pool.current_num_threads(),
        }
    }

    /// The number of the thread that calls this from inside [`Pool::run`].
    pub(super) fn current_worker(&self) -> usize {
        if matches!(self, Self::Inline) { 0 } else { rayon::current_thread_index().unwrap_or(0) }
    }

    /// Calls `work` with each number below `count`, and waits for all of the calls.
    ///
    /// In a caller's busy pool the calls may run one after another, so none may wait for another to start.
    pub(super) fn run(&self, count: usize, work: impl Fn(usize) + Sync) {
        let work = &work;
        self.scope(|scope| match scope {
            Some(scope) => (0..count).for_each(|number| scope.spawn(move |_| work(number))),
            None => (0..count).for_each(work),
        });
    }

    /// Runs `work` on the calling thread, with a scope that spawns into the pool if it has threads.
    pub(super) fn scope<'scope, T>(&self, work: impl FnOnce(Option<&rayon::Scope<'scope>>) -> T) -> T {
        match self {
            Self::Inline => work(None),
            Self::Callers => rayon::in_place_scope(|scope| work(Some(scope))),
            Self::Own(pool) => pool.in_place_scope(|scope| work(Some(scope))),
        }
    }
}
