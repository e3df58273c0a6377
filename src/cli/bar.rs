//! What progress looks like: a bar on a terminal, plain lines in a log.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use queens::Progress;

pub(super) use super::stderr::Shown;

const LOG_LINE: Duration = Duration::from_secs(30);
/// A log hears at once of a job that has this much time left.
const LONG_JOB: Duration = Duration::from_secs(24 * 3600);
const STEPS: f64 = 1000.0;

#[derive(Clone)]
pub(super) struct Job {
    pub(super) label: String,
    pub(super) started: Instant,
    pub(super) progress: Option<Progress>,
}

#[derive(Default)]
pub(super) struct Painter {
    /// Absent until the first draw, and always in a log.
    drawn: Option<ProgressBar>,
    /// When the log last got a line.
    logged: Option<Instant>,
}

impl Painter {
    /// Writes `notes`, and then the progress of `job` if there is one. Returns whether a bar is on the screen.
    pub(super) fn paint(&mut self, notes: &[String], job: Option<&Job>) -> bool {
        if let Some(drawn) = self.drawn.take_if(|_| job.is_none() || !notes.is_empty()) {
            drawn.finish_and_clear();
        }
        notes.iter().for_each(say);
        match job {
            Some(job) if ProgressDrawTarget::stderr().is_hidden() => self.log(job),
            Some(job) => self.draw(job),
            None => {}
        }
        self.drawn.is_some()
    }

    fn log(&mut self, job: &Job) {
        let last = self.logged.filter(|&logged| logged > job.started);
        let is_long =
            job.progress.and_then(|progress| progress.remaining).is_some_and(|left| left > LONG_JOB);
        if last.unwrap_or(job.started).elapsed() >= LOG_LINE || (is_long && last.is_none()) {
            self.logged = Some(Instant::now());
            say(format_args!("{}: {}", job.label, job.status()));
        }
    }

    fn draw(&mut self, job: &Job) {
        let template = match job.share() {
            Some(_) => "{prefix:.bold} [{bar:24.cyan}] {wide_msg}",
            None => "{prefix:.bold} {spinner} {wide_msg}",
        };
        let drawn = self.drawn.get_or_insert_with(|| ProgressBar::new(STEPS as u64));
        drawn
            .set_style(ProgressStyle::with_template(template).expect("both are valid").progress_chars("=> "));
        drawn.set_prefix(job.label.clone());
        drawn.set_position((job.share().unwrap_or(0.0) * STEPS) as u64);
        drawn.set_message(job.status());
        // From the end of the line an echoed ^C would wrap, and clearing would then miss the bar.
        let _ = io::stderr().write_all(b"\r");
    }
}

impl Job {
    /// A search cannot say how far it has come, and reports none.
    fn share(&self) -> Option<f64> {
        self.progress.map(|progress| progress.done).filter(|&done| done > 0.0)
    }

    fn status(&self) -> String {
        let share = self.share().map_or(String::new(), |done| format!("{:.1}%, ", done * 100.0));
        let left = self.progress.and_then(|progress| progress.remaining);
        let left = left.map_or(String::new(), |left| format!(", {} left", duration(left)));
        format!("{share}{} elapsed{left}", duration(self.started.elapsed()))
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
