//! When each task ran.

use std::time::{Duration, Instant};

/// One task that one worker ran, up to its end or to a steal from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// The worker, from 0.
    pub worker: usize,
    /// When the task began, from the start of the count.
    pub start: Duration,
    /// When it ended.
    pub end: Duration,
    /// How much of that time the worker had a processor. Outside Unix, all of it is assumed.
    pub processor_time: Duration,
    /// Whether it was part of another worker's task.
    pub is_stolen: bool,
}

/// A span that has not ended.
pub(super) struct Stopwatch {
    origin: Instant,
    start: Duration,
    processor_time: Option<Duration>,
}

impl Stopwatch {
    /// Times are taken from `origin`.
    pub(super) fn start(origin: Instant) -> Self {
        Self { origin, start: origin.elapsed(), processor_time: thread_processor_time() }
    }

    pub(super) fn stop(self, worker: usize, is_stolen: bool) -> Span {
        let used = thread_processor_time().zip(self.processor_time).map(|(now, before)| now - before);
        let (start, end) = (self.start, self.origin.elapsed());
        Span { worker, start, end, processor_time: used.unwrap_or(end - start), is_stolen }
    }
}

#[cfg(unix)]
fn thread_processor_time() -> Option<Duration> {
    // SAFETY: all zeroes is a valid `timespec`, and the call only fills it in.
    unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        let is_known = libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) == 0;
        is_known.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
}

#[cfg(not(unix))]
fn thread_processor_time() -> Option<Duration> {
    None
}
