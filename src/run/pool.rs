//! The threads that a job runs on.

use crate::error::{Error, Result};

/// The most threads that a job may ask for.
pub const MAX_THREADS: usize = 4096;

/// The number of cores that this process may use, within its affinity mask and cgroup quota.
pub fn default_threads() -> usize {
    num_cpus::get().min(MAX_THREADS)
}

pub(crate) enum Pool {
    /// The calling thread alone.
    Inline,
    /// The rayon pool that the caller is running in.
    Callers,
    Own(rayon::ThreadPool),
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

    /// The number of workers that [`Pool::new`] would give.
    pub(crate) fn size(threads: Option<usize>) -> usize {
        threads.unwrap_or_else(|| match rayon::current_thread_index() {
            Some(_) => rayon::current_num_threads(),
            None => default_threads(),
        })
    }

    /// A pool of `threads`; by default the caller's rayon pool, or else one thread a core.
    pub(crate) fn new(threads: Option<usize>) -> Result<Self> {
        Self::validate(threads)?;
        if threads.is_none() && rayon::current_thread_index().is_some() {
            return Ok(Self::Callers);
        }
        match Self::size(threads) {
            1 => Ok(Self::Inline),
            threads => rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .map(Self::Own)
                .map_err(|error| Error::TooLarge(format!("cannot start {threads} threads: {error}"))),
        }
    }

    /// Like [`Pool::new`], but unless threads were asked for, a small job stays on the calling thread.
    pub(crate) fn unless_small(threads: Option<usize>, is_small: bool) -> Result<Self> {
        if is_small && threads.is_none() { Ok(Self::Inline) } else { Self::new(threads) }
    }

    pub(crate) fn workers(&self) -> usize {
        match self {
            Self::Inline => 1,
            Self::Callers => rayon::current_num_threads(),
            Self::Own(pool) => pool.current_num_threads(),
        }
    }

    /// Calls `work` once for each worker's number, and waits for all of the calls.
    ///
    /// In a caller's busy pool the calls may run one after another, so none may wait for another to start.
    pub(crate) fn run(&self, work: impl Fn(usize) + Sync) {
        let (work, workers) = (&work, self.workers());
        let spread =
            || rayon::scope(|scope| (0..workers).for_each(|worker| scope.spawn(move |_| work(worker))));
        match self {
            Self::Inline => work(0),
            Self::Callers => spread(),
            Self::Own(pool) => pool.install(spread),
        }
    }
}
