//! Writing notes and the bar on a thread of their own, since stderr may stall for as long as it likes: Ctrl-S,
//! a frozen connection or a full pipe. Others wait for that thread only while it is getting somewhere.

use std::fmt::Display;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use queens::Progress;

use super::bar::{Job, Painter};
use super::pipes::stderr_is_full;

const FIRST_DRAW: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);
/// A write has stalled if it takes this long while the system says that stderr is full, or else this long.
const PATIENCE_IF_FULL: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_secs(3);

/// Stderr: notes, and below them the progress of one job.
#[derive(Clone)]
pub(super) struct Bar(Arc<Desk>);

struct Desk {
    quiet: bool,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    notes: Vec<String>,
    job: Option<Job>,
    /// Whether something else has the terminal.
    is_aside: bool,
    is_drawn: bool,
    has_thread: bool,
    /// When the write that is under way began.
    busy_since: Option<Instant>,
}

/// Takes the bar down when dropped.
pub(super) struct Shown<'a>(&'a Bar);

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        self.0.clear();
    }
}

impl Bar {
    pub(super) fn new(quiet: bool) -> Self {
        Self(Arc::new(Desk { quiet, state: Mutex::default(), changed: Condvar::new() }))
    }

    /// Shows a job's progress if it runs long. Until the first update, that is the elapsed time alone.
    #[must_use]
    pub(super) fn show(&self, label: impl Into<String>) -> Shown<'_> {
        if !self.0.quiet {
            let mut state = self.0.state();
            state.job = Some(Job { label: label.into(), started: Instant::now(), progress: None });
            self.start_thread(&mut state);
        }
        Shown(self)
    }

    /// An observer for the library's builders.
    pub(super) fn observer(&self) -> impl Fn(Progress) + Send + Sync + 'static {
        let desk = self.0.clone();
        move |progress| desk.state().job.iter_mut().for_each(|job| job.progress = Some(progress))
    }

    /// Runs `print` after the notes so far, with the bar out of the way.
    pub(super) fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.state().is_aside = true;
        self.0.settle(State::has_stalled);
        let printed = print();
        self.0.state().is_aside = false;
        printed
    }

    /// Prints a line on stderr.
    pub(super) fn note(&self, line: impl Display) {
        let mut state = self.0.state();
        state.notes.push(line.to_string());
        self.start_thread(&mut state);
        drop(state);
        self.0.settle(State::has_stalled);
    }

    pub(super) fn clear(&self) {
        self.0.state().job = None;
        self.0.settle(State::has_stalled);
    }

    /// Waits for the notes so far, however long that takes.
    pub(super) fn flush(&self) {
        self.0.settle(|_| false);
    }

    fn start_thread(&self, state: &mut State) {
        let desk = self.0.clone();
        state.has_thread =
            state.has_thread || thread::Builder::new().spawn(move || desk.write_forever()).is_ok();
        // If no thread can be had, the job runs without a bar.
        if !state.has_thread {
            Painter::default().paint(&std::mem::take(&mut state.notes), None);
        }
    }
}

impl State {
    fn shown_job(&self) -> Option<&Job> {
        self.job.as_ref().filter(|job| !self.is_aside && job.started.elapsed() >= FIRST_DRAW)
    }

    /// Whether there is something to write before the next redraw.
    fn is_urgent(&self) -> bool {
        !self.notes.is_empty() || (self.is_drawn && self.shown_job().is_none())
    }

    fn has_stalled(&self) -> bool {
        let busy = self.busy_since.map_or(Duration::ZERO, |since| since.elapsed());
        busy > PATIENCE || (busy > PATIENCE_IF_FULL && stderr_is_full())
    }
}

impl Desk {
    fn write_forever(&self) {
        let (mut painter, mut state) = (Painter::default(), self.state());
        loop {
            let waited = self.changed.wait_timeout_while(state, REDRAW, |state| !state.is_urgent());
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
            let (notes, job) = (std::mem::take(&mut state.notes), state.shown_job().cloned());
            state.busy_since = Some(Instant::now());
            drop(state);
            let is_drawn = painter.paint(&notes, job.as_ref());
            state = self.state();
            (state.busy_since, state.is_drawn) = (None, is_drawn);
            self.changed.notify_all();
        }
    }

    /// Waits until all is written, or it is time to give up.
    fn settle(&self, gives_up: impl Fn(&State) -> bool) {
        let mut state = self.state();
        while (state.is_urgent() || state.busy_since.is_some()) && !gives_up(&state) {
            self.changed.notify_all();
            state = self.changed.wait_timeout(state, REDRAW / 4).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
