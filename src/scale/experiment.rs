//! The options of an experiment.

use std::ops::RangeInclusive;

use super::plan::Plan;
use super::runner::Runner;
use super::{Machine, Measurement, Study};
use crate::count::CountMethod;
use crate::error::Result;
use crate::run::{Schedule, Settings, Supervisor, setters};
use crate::simd::Simd;

/// A scaling experiment. For one board size it compares threads, splits and schedules, and for
/// several, the sizes.
///
/// ```
/// let study = queens::Scale::new(10..=10).thread_counts([2]).repeats(1).run(|_| Ok(()))?;
/// let threads: Vec<_> = study.series[0].timings().iter().map(|timing| timing.threads).collect();
/// assert_eq!(threads, [1, 2]);
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Scale {
    pub(super) sizes: RangeInclusive<usize>,
    pub(super) method: CountMethod,
    pub(super) simd: Simd,
    pub(super) thread_counts: Option<Vec<usize>>,
    pub(super) splits: Option<Vec<usize>>,
    pub(super) schedules: Option<Vec<Schedule>>,
    pub(super) is_weak: bool,
    pub(super) repeats: usize,
    pub(super) settings: Settings,
}

impl Scale {
    /// An experiment on these board sizes, by backtracking, with five repeats.
    pub fn new(sizes: RangeInclusive<usize>) -> Self {
        Self {
            sizes,
            method: CountMethod::Backtrack,
            simd: Simd::default(),
            thread_counts: None,
            splits: None,
            schedules: None,
            is_weak: false,
            repeats: 5,
            settings: Settings::default(),
        }
    }

    setters!(without threads);

    /// Chooses the method.
    pub fn method(self, method: CountMethod) -> Self {
        Self { method, ..self }
    }

    /// Chooses the vector instructions.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// The numbers of threads to compare. One size always gets 1 too, and by default 2, 4 and so on up to
    /// the number of cores. Several sizes get that number alone by default.
    pub fn thread_counts(self, counts: impl IntoIterator<Item = usize>) -> Self {
        Self { thread_counts: Some(counts.into_iter().collect()), ..self }
    }

    /// The splits to compare. The default is the one that a count would choose for the most threads.
    pub fn splits(self, rows: impl IntoIterator<Item = usize>) -> Self {
        Self { splits: Some(rows.into_iter().collect()), ..self }
    }

    /// The schedules to compare. The default is `Steal`, or `Queue` where splits are given, since stealing
    /// would hide what a split does to the balance.
    pub fn schedules(self, schedules: impl IntoIterator<Item = Schedule>) -> Self {
        Self { schedules: Some(schedules.into_iter().collect()), ..self }
    }

    /// Makes the work grow with the threads. The count of one board size is cut into an equal share for each
    /// of the most threads, and p threads count p of those.
    pub fn weak(self, is_weak: bool) -> Self {
        Self { is_weak, ..self }
    }

    /// How often each count is timed.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Checks the options without running anything, and describes the machine.
    pub fn machine(&self) -> Result<Machine> {
        Plan::new(self).map(|plan| plan.machine)
    }

    /// Runs the experiment, and hands each measurement to `record` as it is made.
    ///
    /// Each size is counted once to warm up. Repeats then go round all of its splits, schedules and threads,
    /// so that a slow spell of the machine is shared among them.
    pub fn run(&self, record: impl FnMut(&Measurement) -> Result<()>) -> Result<Study> {
        Supervisor::run(&self.settings, |supervisor| {
            Runner::new(self, &Plan::new(self)?, supervisor).run(record)
        })
    }

    pub(super) fn compares_sizes(&self) -> bool {
        self.sizes.start() != self.sizes.end()
    }
}
