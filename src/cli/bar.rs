//! Progress on stderr: a bar on a terminal, plain lines in a log.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use queens::Progress;

const FIRST_DRAW: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);
const LOG_LINE: Duration = Duration::from_secs(30);
/// A job with this much time left says so in words, once the projection has had time to settle.
const LONG_JOB: Duration = Duration::from_secs(24 * 3600);
const SETTLED: Duration = Duration::from_secs(5);
const STEPS: f64 = 1000.0;

#[derive(Clone)]
pub(super) struct Bar {
    quiet: bool,
    job: Arc<Mutex<Option<Job>>>,
}

struct Job {
    label: String,
    started: Instant,
    progress: Option<Progress>,
    /// Absent until the first draw, and always in a log.
    drawn: Option<ProgressBar>,
    next_log_line: Duration,
    said_long: bool,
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
        Self { quiet, job: Arc::default() }
    }

    /// Shows a job's progress if it runs long. Until the first update, that is the elapsed time alone.
    #[must_use]
    pub(super) fn show(&self, label: impl Into<String>) -> Shown<'_> {
        if !self.quiet {
            let (label, started) = (label.into(), Instant::now());
            *self.job() = Some(Job {
                label,
                started,
                progress: None,
                drawn: None,
                next_log_line: LOG_LINE,
                said_long: false,
            });
            let bar = self.clone();
            // If no thread can be had, the job runs without a bar.
            let _ = thread::Builder::new().spawn(move || {
                thread::sleep(FIRST_DRAW);
                while bar.job().as_mut().filter(|job| job.started == started).map(Job::draw).is_some() {
                    thread::sleep(REDRAW);
                }
            });
        }
        Shown(self)
    }

    /// An observer for the library's builders.
    pub(super) fn observer(&self) -> impl Fn(Progress) + Send + Sync + 'static {
        let bar = self.clone();
        move |progress| bar.job().iter_mut().for_each(|job| job.progress = Some(progress))
    }

    /// Runs `print` with the bar out of the way.
    pub(super) fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        let drawn = self.job().as_ref().and_then(|job| job.drawn.clone());
        match drawn {
            Some(drawn) => drawn.suspend(print),
            None => print(),
        }
    }

    /// Prints a line on stderr.
    pub(super) fn note(&self, line: impl Display) {
        self.aside(|| say(line));
    }

    pub(super) fn clear(&self) {
        if let Some(drawn) = self.job().take().and_then(|job| job.drawn) {
            drawn.finish_and_clear();
        }
    }

    fn job(&self) -> MutexGuard<'_, Option<Job>> {
        self.job.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Job {
    fn draw(&mut self) {
        let elapsed = self.started.elapsed();
        let left = self.progress.and_then(|progress| progress.remaining);
        if let Some(left) = left.filter(|&left| left > LONG_JOB && elapsed > SETTLED && !self.said_long) {
            self.said_long = true;
            let line = format!("{}: at this rate it will take about {}", self.label, duration(left));
            self.drawn.clone().unwrap_or_else(ProgressBar::hidden).suspend(|| say(line));
        }

        let share =
            self.progress.map_or(String::new(), |progress| format!("{:.1}%, ", progress.done * 100.0));
        let left = left.map_or(String::new(), |left| format!(", {} left", duration(left)));
        let status = format!("{share}{} elapsed{left}", duration(elapsed));
        if ProgressDrawTarget::stderr().is_hidden() {
            if elapsed >= self.next_log_line {
                self.next_log_line = elapsed + LOG_LINE;
                say(format_args!("{}: {status}", self.label));
            }
            return;
        }
        let drawn = self.drawn.get_or_insert_with(|| {
            let template = match self.progress {
                Some(_) => "{prefix:.bold} [{bar:24.cyan}] {wide_msg}",
                None => "{prefix:.bold} {spinner} {wide_msg}",
            };
            let style = ProgressStyle::with_template(template).expect("the templates are valid");
            ProgressBar::new(STEPS as u64)
                .with_style(style.progress_chars("=> "))
                .with_prefix(self.label.clone())
        });
        drawn.set_position(self.progress.map_or(0, |progress| (progress.done * STEPS) as u64));
        drawn.set_message(status);
        // From the end of the line an echoed ^C would wrap, and clearing would then miss the bar.
        let _ = io::stderr().write_all(b"\r");
    }
}

/// A closed stderr must not stop the work, so a failure is ignored.
pub(super) fn say(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// A duration in the largest unit that keeps it readable.
pub(super) fn duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..1.0 => format!("{seconds:.2} s"),
        seconds @ ..10.0 => format!("{seconds:.1} s"),
        seconds @ ..120.0 => format!("{seconds:.0} s"),
        seconds @ ..7200.0 => format!("{:.1} min", seconds / 60.0),
        seconds @ ..172_800.0 => format!("{:.1} hours", seconds / 3600.0),
        seconds @ ..63_115_200.0 => format!("{:.1} days", seconds / 86_400.0),
        seconds => format!("{:.1} years", seconds / 31_557_600.0),
    }
}
