//! Running a job without the GIL, while the calling thread attends to Ctrl-C and the progress callback.
//!
//! Each call starts a pool and ends it. So no thread is there to be lost in a `fork`, as those of rayon's
//! global pool would be, and calls from several Python threads do not queue behind one another.

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::{PyMemoryError, PyRuntimeError};
use pyo3::prelude::*;
use queens::{Cancel, MAX_THREADS, Progress};

use crate::arguments::{Puzzle, whole};
use crate::errors::raise;

/// Any job on a board of this size is over in a few milliseconds, so it runs on the calling thread.
const LARGEST_INSTANT: usize = 12;
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
/// The library asks before it takes much memory, but takes up to about this much on trust.
const SPARE_BYTES: usize = 32 << 20;

type Observer = Box<dyn Fn(Progress) + Send + Sync>;

pub(crate) struct Runner {
    is_instant: bool,
    threads: Option<usize>,
    callback: Option<Py<PyAny>>,
    cancel: Cancel,
    /// The bits of the share that is done.
    done: Arc<AtomicU64>,
}

impl Runner {
    pub(crate) fn new(
        puzzle: &Puzzle,
        threads: Option<Bound<'_, PyAny>>,
        callback: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let threads = threads.map(|threads| whole("threads", &threads, 1..=MAX_THREADS)).transpose()?;
        let is_instant = puzzle.inner.size() <= LARGEST_INSTANT;
        Ok(Self { is_instant, threads, callback, cancel: Cancel::new(), done: Arc::default() })
    }

    /// For the job's builder. With none, the job uses the pool that [`Runner::run`] puts it in.
    pub(crate) fn job_threads(&self) -> Option<usize> {
        self.is_instant.then_some(1)
    }

    pub(crate) fn cancel(&self) -> Cancel {
        self.cancel.clone()
    }

    /// Makes ready for another job, after one that may have been cancelled.
    pub(crate) fn renew(&mut self) {
        self.cancel = Cancel::new();
    }

    /// Gives `job` an observer, by its method `progress`. That costs a thread, so only if there is a callback.
    pub(crate) fn observe<Job>(&self, job: Job, progress: fn(Job, Observer) -> Job) -> Job {
        if self.callback.is_none() {
            return job;
        }
        let done = self.done.clone();
        // Floats from 0 up are in the order of their bits.
        progress(job, Box::new(move |now| _ = done.fetch_max(now.done.to_bits(), Ordering::Relaxed)))
    }

    /// Runs `job`. An exception from a signal handler or the callback cancels it, and is passed on.
    pub(crate) fn run<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce() -> queens::Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| if self.is_instant { job().map_err(raise) } else { self.run_in_pool(job) })
    }

    pub(crate) fn report_done(&self, py: Python<'_>) -> PyResult<()> {
        self.report(py, 1.0)
    }

    fn run_in_pool<T: Send>(&self, job: impl FnOnce() -> queens::Result<T> + Send) -> PyResult<T> {
        let (running, ended) = mpsc::channel::<()>();
        let mut outcome = Err(queens::Error::Cancelled);
        let attend = |pool: &rayon::ThreadPool| {
            require_spare_memory()?;
            pool.in_place_scope(|scope| {
                scope.spawn(|_| {
                    let _running = running;
                    outcome = job();
                });
                while ended.recv_timeout(BETWEEN_LOOKS) == Err(RecvTimeoutError::Timeout) {
                    Python::attach(|py| self.look(py))?;
                }
                PyResult::Ok(())
            })
        };
        // To rayon, 0 means its default.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0));
        pool.build_scoped(rayon::ThreadBuilder::run, attend)
            .map_err(|error| PyRuntimeError::new_err(format!("cannot start the threads: {error}")))??;
        outcome.map_err(raise)
    }

    /// Runs the signal handlers and the callback, and cancels the job if either raises.
    pub(crate) fn look(&self, py: Python<'_>) -> PyResult<()> {
        let done = f64::from_bits(self.done.load(Ordering::Relaxed));
        py.check_signals().and_then(|()| self.report(py, done)).inspect_err(|_| self.cancel.cancel())
    }

    fn report(&self, py: Python<'_>, done: f64) -> PyResult<()> {
        self.callback.iter().try_for_each(|callback| callback.call1(py, (done,)).map(drop))
    }
}

/// Under a limit on the address space, an allocation that failed later would abort the interpreter.
fn require_spare_memory() -> PyResult<()> {
    black_box(&mut Vec::<u8>::new()).try_reserve_exact(SPARE_BYTES).map_err(|_| {
        PyMemoryError::new_err("too little memory is left to start; raise the limit, or use fewer threads")
    })
}
