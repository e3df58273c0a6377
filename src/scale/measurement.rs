//! One timed count, and what its timeline shows.

use std::time::Duration;

use crate::count::CountMethod;
use crate::run::{Schedule, Span};

/// A run is disturbed if its tasks were without a processor for more than this share of their time.
const MOST_LOST: f64 = 0.05;
/// The same where workers sleep while another builds the plans that they share, which looks no different.
const MOST_LOST_WITH_PLANS: f64 = 0.15;
/// A worker may lose this long to any system's own chores, however short the run.
const CHORES: Duration = Duration::from_millis(2);

/// One timed count.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Measurement {
    /// The board size.
    pub n: usize,
    /// The method, which is never `Auto`.
    pub method: CountMethod,
    /// The number of threads.
    pub threads: usize,
    /// The rows fixed in each subtree, for backtracking.
    pub split_rows: Option<usize>,
    /// How the tasks got to the threads.
    pub schedule: Schedule,
    /// For weak scaling, how many shares the whole job has. This run counted one for each thread.
    pub shares: Option<usize>,
    /// Which repeat this is, from 1.
    pub repeat: usize,
    /// The time from start to result, with that of starting the threads.
    pub time: Duration,
    /// The number of solutions. For only some shares it is their sum: see [`Measurement::total`].
    pub count: u128,
    /// What each worker ran, and when, by worker and then by time.
    pub timeline: Vec<Span>,
    /// Whether something else took the workers' processors, so that the time says little.
    pub is_disturbed: bool,
}

impl Measurement {
    /// The number of solutions, unless only some shares were counted.
    pub fn total(&self) -> Option<u128> {
        self.shares.is_none_or(|shares| shares == self.threads).then_some(self.count)
    }

    /// The time that all workers together spent in tasks.
    pub fn work(&self) -> Duration {
        self.timeline.iter().map(Span::duration).sum()
    }

    /// How much of that time they had a processor.
    pub fn processor_time(&self) -> Duration {
        self.timeline.iter().map(|span| span.processor_time).sum()
    }

    /// The time that each worker spent in tasks.
    pub fn busy_times(&self) -> Vec<Duration> {
        let mut times = vec![Duration::ZERO; self.threads];
        self.timeline.iter().for_each(|span| times[span.worker] += span.duration());
        times
    }

    /// How far the busiest worker's time is above the mean, as a share of the mean.
    pub fn imbalance(&self) -> f64 {
        let busiest = self.busy_times().into_iter().max().unwrap_or_default();
        ((busiest * self.threads as u32).div_duration_f64(self.work()) - 1.0).max(0.0)
    }

    /// How often a worker took over part of another's task.
    pub fn steals(&self) -> usize {
        self.timeline.iter().filter(|span| span.is_stolen).count()
    }

    /// Such as `steal, 2-row split`.
    pub(super) fn series_name(&self) -> String {
        let split = self.split_rows.map_or(String::new(), |rows| format!(", {rows}-row split"));
        format!("{}{split}", self.schedule)
    }
}

/// Compares the wall time of a run's tasks with their processor time.
pub(super) fn is_disturbed(timeline: &[Span], method: CountMethod, threads: usize) -> bool {
    let shares_plans = threads > 1 && matches!(method, CountMethod::Checkerboard | CountMethod::Slide);
    let work: Duration = timeline.iter().map(Span::duration).sum();
    let lost = work.saturating_sub(timeline.iter().map(|span| span.processor_time).sum());
    lost > work
        .mul_f64(if shares_plans { MOST_LOST_WITH_PLANS } else { MOST_LOST })
        .max(CHORES * threads as u32)
}
