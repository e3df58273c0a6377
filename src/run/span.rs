//! When each task ran.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::Step;

/// Reading the processor's clock takes a system call, which would slow short tasks by several percent.
/// So it is read at most this often, and the time lost since goes to the task that then ends.
const READING_INTERVAL: Duration = Duration::from_micros(500);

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
    /// The piece, and the step within it, at which the task began.
    pub(crate) piece: usize,
    pub(crate) step: Step,
    /// How many slices it counted. A thief can take over only between two.
    pub(crate) slices: u32,
}

impl Span {
    /// The time from its start to its end.
    pub fn duration(&self) -> Duration {
        self.end - self.start
    }
}

/// A span that has not ended.
pub(super) struct Stopwatch {
    origin: Instant,
    started: Instant,
    piece: usize,
    step: Step,
}

/// Both of a thread's clocks, at one moment.
#[derive(Clone, Copy)]
struct Reading {
    wall: Instant,
    processor: Duration,
}

thread_local! {
    static LAST_READING: Cell<Option<Reading>> = const { Cell::new(None) };
}

// A busy system likes to switch threads at that system call. So each reading lies inside its span, where the
// wait shows as time lost.
impl Stopwatch {
    /// Times a task that begins at this `step` of this `piece`. Times are taken from `origin`.
    pub(super) fn start(origin: Instant, piece: usize, step: Step) -> Self {
        let started = Instant::now();
        if is_reading_due(started) {
            LAST_READING.set(thread_processor_time().map(|processor| Reading { wall: started, processor }));
        }
        Self { origin, started, piece, step }
    }

    pub(super) fn stop(self, worker: usize, is_stolen: bool, slices: u32) -> Span {
        let Self { origin, started, piece, step } = self;
        let (mut ended, mut lost) = (Instant::now(), Duration::ZERO);
        if is_reading_due(ended)
            && let Some(processor) = thread_processor_time()
        {
            ended = Instant::now();
            if let Some(last) = LAST_READING.replace(Some(Reading { wall: ended, processor })) {
                lost = (ended - last.wall).saturating_sub(processor - last.processor);
            }
        }
        let (start, end) = (started - origin, ended - origin);
        let processor_time = (end - start).saturating_sub(lost);
        Span { worker, start, end, processor_time, is_stolen, piece, step, slices }
    }
}

fn is_reading_due(now: Instant) -> bool {
    LAST_READING.get().is_none_or(|last| now - last.wall >= READING_INTERVAL)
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
