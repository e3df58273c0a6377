//! The one owner of a running job's threads, reports and reasons to stop.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::reporter::{Reporter, TICK};
use super::{Cancel, Notice, Pool, Progress, Settings, lock};
use crate::error::{Error, Result};

const NEVER: u64 = u64::MAX;

/// Clones are the same supervisor. It starts no thread before one is needed.
#[derive(Clone)]
pub(crate) struct Supervisor(Arc<State>);

struct State {
    started: Instant,
    threads: Option<usize>,
    cancel: Option<Cancel>,
    /// The nanoseconds after which the job gives up, or `NEVER`.
    timeout: AtomicU64,
    /// The pool that was last asked for.
    pool: Mutex<Option<Pool>>,
    /// Absent if nobody listens.
    reporter: Option<Reporter>,
}

impl Supervisor {
    /// Starts the clock of a job. Its owner ends it with [`Supervisor::finish`].
    pub(crate) fn start(settings: &Settings) -> Result<Self> {
        Pool::validate(settings.threads)?;
        Ok(Self(Arc::new(State {
            started: Instant::now(),
            threads: settings.threads,
            cancel: settings.cancel.clone(),
            timeout: AtomicU64::new(NEVER),
            pool: Mutex::new(None),
            reporter: Reporter::new(settings),
        })))
    }

    /// Runs `job` from start to finish.
    pub(crate) fn run<T>(settings: &Settings, job: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let supervisor = Self::start(settings)?;
        supervisor.finish(job(&supervisor))
    }

    /// Delivers the last notices, and tells the observer if the job is done.
    pub(crate) fn finish<T>(&self, outcome: Result<T>) -> Result<T> {
        if let Some(reporter) = &self.0.reporter {
            reporter.close(outcome.is_ok().then(|| Progress::at(1.0, self.started().elapsed())));
        }
        outcome
    }

    /// Makes the job give up once it has run for this long, or never.
    pub(crate) fn give_up_after(&self, timeout: Option<Duration>) {
        let nanoseconds = timeout.and_then(|timeout| timeout.as_nanos().try_into().ok());
        self.0.timeout.store(nanoseconds.unwrap_or(NEVER), Ordering::Relaxed);
    }

    pub(crate) fn started(&self) -> Instant {
        self.0.started
    }

    /// Fails once the job should stop.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        let State { cancel, timeout, reporter, started, .. } = &*self.0;
        if cancel.as_ref().is_some_and(Cancel::is_cancelled)
            || reporter.as_ref().is_some_and(Reporter::has_panicked)
        {
            return Err(Error::Cancelled);
        }
        let timeout = Some(timeout.load(Ordering::Relaxed)).filter(|&timeout| timeout != NEVER);
        match timeout.map(Duration::from_nanos) {
            Some(timeout) if started.elapsed() >= timeout => Err(Error::GaveUp(format!(
                "timed out after {timeout:?}; the board may still have a solution"
            ))),
            _ => Ok(()),
        }
    }

    /// The number of threads that the caller chose, if any.
    pub(crate) fn chosen_threads(&self) -> Option<usize> {
        self.0.threads
    }

    /// The number of threads that the job may have. By default this starts rayon's global pool.
    pub(crate) fn threads(&self) -> Result<usize> {
        self.0.threads.map_or_else(|| Ok(Pool::callers()?.workers()), Ok)
    }

    /// All of the job's threads.
    pub(crate) fn pool(&self) -> Result<Pool> {
        self.pool_of(self.threads()?)
    }

    /// So many threads: the caller's own, if they are the right number and no others were chosen.
    pub(crate) fn pool_of(&self, threads: usize) -> Result<Pool> {
        if self.0.threads.is_none() && threads == self.threads()? {
            return Pool::callers();
        }
        let mut kept = lock(&self.0.pool);
        match &*kept {
            Some(pool) if pool.workers() == threads => Ok(pool.clone()),
            _ => Ok(kept.insert(Pool::own(threads)?).clone()),
        }
    }

    pub(crate) fn is_observed(&self) -> bool {
        self.0.reporter.as_ref().is_some_and(Reporter::has_observer)
    }

    /// Says what share of the job is done. This never waits, and is cheap enough for every millisecond.
    pub(crate) fn report_share(&self, done: f64) {
        if self.is_observed() {
            self.report(Progress::at(done, self.started().elapsed()));
        }
    }

    /// Like [`Supervisor::report_share`], for a share that says little about the time left.
    pub(crate) fn report_unprojected(&self, done: f64) {
        if self.is_observed() {
            self.report(Progress { remaining: None, ..Progress::at(done, self.started().elapsed()) });
        }
    }

    /// Like [`Supervisor::report_share`], for a job that projects its own time.
    pub(crate) fn report(&self, progress: Progress) {
        self.0.reporter.iter().for_each(|reporter| reporter.post(progress));
    }

    /// Passes `notice` on, without waiting for it to be heard.
    pub(crate) fn notify(&self, notice: Notice) {
        if let Some(reporter) = &self.0.reporter {
            reporter.notify(notice);
        }
    }
}

/// Runs `work`, while another thread calls `tick` ten times a second.
pub(crate) fn with_ticks<T>(mut tick: impl FnMut() + Send, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let ticker = move || {
            while ended.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
                tick();
            }
        };
        thread::Builder::new().spawn_scoped(scope, ticker).map_err(Error::io("start a thread"))?;
        let _running = running;
        work()
    })
}
