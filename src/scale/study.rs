//! What an experiment's measurements come to.

use std::fmt;
use std::time::Duration;

use super::metrics::{amdahl, karp_flatt, makespan, median};
use super::{Machine, Measurement};
use crate::count::CountMethod;

/// Below this, starting threads and the clock's noise hide the work.
const TOO_SHORT: Duration = Duration::from_millis(20);

/// The results of a [`Scale`](super::Scale).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Study {
    /// What it ran on.
    pub machine: Machine,
    /// One for each board size and split, in order.
    pub series: Vec<Series>,
}

/// The runs of one board size and split.
#[derive(Clone, Debug)]
pub struct Series {
    /// The board size.
    pub n: usize,
    /// The method, which is never `Auto`.
    pub method: CountMethod,
    /// The rows fixed in each subtree, for backtracking.
    pub split_rows: Option<usize>,
    /// The count that every run gave.
    pub solutions: u128,
    /// The nodes of the plain search tree, with the empty board, where sizes are compared.
    pub partial_boards: Option<u128>,
    /// Physical, then logical.
    pub(super) cores: [usize; 2],
    pub(super) runs: Vec<Measurement>,
}

/// The runs of a series with one number of threads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The number of threads.
    pub threads: usize,
    /// The median time.
    pub median: Duration,
    /// The longest time less the shortest, as a share of the median.
    pub spread: f64,
    /// One thread's median over this one, if one thread was timed.
    pub speed_up: Option<f64>,
    /// The Karp-Flatt serial fraction, for more than one thread.
    pub serial_fraction: Option<f64>,
    /// The share of the workers' time that went into tasks.
    pub busy: f64,
    /// A reason not to trust these figures.
    pub caveat: Option<Caveat>,
}

/// Why a timing says little about scaling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Caveat {
    /// There are more threads than logical cores.
    MoreThreadsThanCores,
    /// There are more threads than physical cores.
    SharedCores,
    /// The runs took under 20 ms.
    TooShort,
}

/// The times of a series' tasks on one thread, and what follows for more cores.
#[derive(Clone, Debug)]
pub struct Subtrees {
    times: Vec<Duration>,
    /// The time outside any task.
    serial: Duration,
}

/// One board size among several.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Growth<'a> {
    /// The size's runs.
    pub series: &'a Series,
    /// Those with one number of threads.
    pub timing: Timing,
    /// The median time over that of the size before.
    pub factor: Option<f64>,
}

impl Study {
    /// Whether the experiment compares board sizes, rather than threads and splits.
    pub fn compares_sizes(&self) -> bool {
        self.series.iter().any(|series| series.n != self.series[0].n)
    }

    /// For each split and number of threads, the sizes in order.
    pub fn growth(&self) -> Vec<Vec<Growth<'_>>> {
        let sizes: Vec<_> = self.series.chunk_by(|a, b| a.n == b.n).collect();
        let splits = sizes.iter().map(|size| size.len()).max().unwrap_or(0);
        let thread_counts = self.series.first().map_or(0, |series| series.timings().len());
        let curve = |split: usize, threads: usize| {
            let mut before = None;
            let steps = sizes.iter().map(|size| {
                // A small board has fewer splits, since they are clamped to its rows.
                let series = &size[split.min(size.len() - 1)];
                let timing = series.timings()[threads];
                let factor =
                    before.replace(timing.median).map(|before| timing.median.div_duration_f64(before));
                Growth { series, timing, factor }
            });
            steps.collect()
        };
        (0..splits).flat_map(|split| (0..thread_counts).map(move |threads| curve(split, threads))).collect()
    }
}

impl Series {
    /// One for each number of threads, from the fewest.
    pub fn timings(&self) -> Vec<Timing> {
        let first_round = self.runs.iter().take_while(|run| run.repeat == 1);
        first_round.map(|run| self.timing(run.threads)).collect()
    }

    /// The serial fraction of Amdahl's law that best fits the timings that have no caveat.
    pub fn amdahl(&self) -> Option<f64> {
        let trusted = self.timings().into_iter().filter(|timing| timing.caveat.is_none());
        amdahl(trusted.filter_map(|timing| Some((timing.threads, timing.speed_up?))))
    }

    /// Each task's median time on one thread, if one thread was timed.
    pub fn subtrees(&self) -> Option<Subtrees> {
        let tasks = self.runs_on(1).next()?.timeline.len();
        let time = |task: usize| {
            median(self.runs_on(1).map(|run| run.timeline[task].end - run.timeline[task].start).collect())
        };
        let serial = median(self.runs_on(1).map(|run| run.time.saturating_sub(run.work())).collect());
        Some(Subtrees { times: (0..tasks).map(time).collect(), serial })
    }

    pub(super) fn runs_on(&self, threads: usize) -> impl Iterator<Item = &Measurement> {
        self.runs.iter().filter(move |run| run.threads == threads)
    }

    fn timing(&self, threads: usize) -> Timing {
        let times = |threads| self.runs_on(threads).map(|run| run.time);
        let middle = median(times(threads).collect());
        let range = times(threads).max().unwrap_or_default() - times(threads).min().unwrap_or_default();
        let speed_up = times(1).next().map(|_| median(times(1).collect()).div_duration_f64(middle));
        let work: Duration = self.runs_on(threads).map(Measurement::work).sum();
        let caveats = [
            (threads > self.cores[1], Caveat::MoreThreadsThanCores),
            (middle < TOO_SHORT, Caveat::TooShort),
            (threads > self.cores[0], Caveat::SharedCores),
        ];
        Timing {
            threads,
            median: middle,
            spread: range.div_duration_f64(middle),
            speed_up,
            serial_fraction: speed_up.and_then(|speed_up| karp_flatt(threads, speed_up)),
            busy: work.div_duration_f64(times(threads).sum()) / threads as f64,
            caveat: caveats.into_iter().find_map(|(holds, caveat)| holds.then_some(caveat)),
        }
    }
}

impl Timing {
    /// The speed-up for each thread.
    pub fn efficiency(&self) -> Option<f64> {
        self.speed_up.map(|speed_up| speed_up / self.threads as f64)
    }
}

impl Measurement {
    /// The time that all workers together spent in tasks.
    pub fn work(&self) -> Duration {
        self.timeline.iter().map(|span| span.end - span.start).sum()
    }
}

impl Subtrees {
    /// The number of tasks.
    pub fn count(&self) -> usize {
        self.times.len()
    }

    /// Their total time.
    pub fn work(&self) -> Duration {
        self.times.iter().sum()
    }

    /// The time of the longest.
    pub fn longest(&self) -> Duration {
        self.times.iter().copied().max().unwrap_or_default()
    }

    /// The total work over the longest task: no number of cores can do better.
    pub fn best_speed_up(&self) -> f64 {
        self.work().div_duration_f64(self.longest()).max(1.0)
    }

    /// The fewest cores that come within 5% of what any number could do.
    pub fn useful_cores(&self) -> usize {
        let (best, counts) = (self.predict(self.count()), (1..=self.count()).collect::<Vec<_>>());
        1 + counts.partition_point(|&cores| self.predict(cores) < 0.95 * best)
    }

    /// The speed-up if the tasks, at these times, were handed in order to so many equal cores.
    pub fn predict(&self, cores: usize) -> f64 {
        (self.serial + self.work()).div_duration_f64(self.serial + makespan(&self.times, cores))
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MoreThreadsThanCores => "more threads than cores",
            Self::SharedCores => "more threads than physical cores",
            Self::TooShort => "too short to trust",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Span;

    /// A run of this many seconds, in which worker 0 did tasks of these lengths back to back.
    fn run(threads: usize, repeat: usize, seconds: u64, tasks: &[u64]) -> Measurement {
        let mut end = Duration::ZERO;
        let spans = tasks.iter().map(|&task| {
            let start = end;
            end += Duration::from_secs(task);
            Span { worker: 0, start, end, processor_time: end - start, is_stolen: false }
        });
        let (time, method) = (Duration::from_secs(seconds), CountMethod::Backtrack);
        Measurement {
            n: 8,
            method,
            threads,
            split_rows: Some(2),
            repeat,
            time,
            count: 92,
            timeline: spans.collect(),
        }
    }

    #[test]
    fn made_up_runs_give_the_expected_figures() {
        let round = |repeat, alone| {
            [run(1, repeat, alone, &[2, 2, 4]), run(2, repeat, 5, &[8]), run(8, repeat, 5, &[8])]
        };
        let runs = [round(1, 9), round(2, 14), round(3, 10)].concat();
        let method = CountMethod::Backtrack;
        let series = Series {
            n: 8,
            method,
            split_rows: Some(2),
            solutions: 92,
            partial_boards: None,
            cores: [2, 4],
            runs,
        };

        let [one, two, eight] = series.timings()[..] else { panic!("three numbers of threads were run") };
        assert_eq!((one.median.as_secs(), one.spread, one.serial_fraction), (10, 0.5, None));
        assert_eq!((two.speed_up, two.efficiency(), two.busy, two.caveat), (Some(2.0), Some(1.0), 0.8, None));
        assert_eq!((eight.efficiency(), eight.caveat), (Some(0.25), Some(Caveat::MoreThreadsThanCores)));
        assert_eq!(series.amdahl(), Some(0.0), "the eight threads are left out of the fit");

        let subtrees = series.subtrees().unwrap();
        assert_eq!((subtrees.count(), subtrees.best_speed_up(), subtrees.useful_cores()), (3, 2.0, 3));
        assert_eq!([1, 2, 1024].map(|cores| subtrees.predict(cores)), [1.0, 10.0 / 8.0, 10.0 / 6.0]);
    }
}
