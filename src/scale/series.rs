//! What the runs of one board size, split and schedule come to.

use std::fmt;
use std::time::Duration;

use super::metrics::{amdahl, gustafson, karp_flatt, median, scaled_serial_fraction};
use super::{Measurement, Subtrees};
use crate::count::CountMethod;
use crate::run::Schedule;

/// Below this, starting threads and the clock's noise hide the work.
const TOO_SHORT: Duration = Duration::from_millis(20);
/// Shares count as equal while their mean time is within this much of the first one's.
const SHARE_TOLERANCE: f64 = 0.1;

/// The runs of one board size, split and schedule.
#[derive(Clone, Debug)]
pub struct Series {
    /// The board size.
    pub n: usize,
    /// The method, which is never `Auto`.
    pub method: CountMethod,
    /// The rows fixed in each subtree, for backtracking.
    pub split_rows: Option<usize>,
    /// How the tasks got to the threads.
    pub schedule: Schedule,
    /// The number of solutions, on which every run agreed.
    pub solutions: u128,
    /// The nodes of the plain search tree, with the empty board, where sizes are compared.
    pub partial_boards: Option<u128>,
    /// For weak scaling, the processor time of each share when it was counted alone. Otherwise it is empty.
    pub share_times: Vec<Duration>,
    pub(super) physical_cores: usize,
    pub(super) logical_cores: usize,
    pub(super) runs: Vec<Measurement>,
    pub(super) subtrees: Option<Subtrees>,
}

/// The runs of a series with one number of threads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The number of threads.
    pub threads: usize,
    /// The median time.
    pub median: Duration,
    /// The shortest time.
    pub shortest: Duration,
    /// The longest time.
    pub longest: Duration,
    /// The longest time less the shortest, as a share of the median.
    pub spread: f64,
    /// One thread's median over this one, if one thread was timed. For weak scaling it is the scaled
    /// speed-up: that, times the threads.
    pub speed_up: Option<f64>,
    /// The serial fraction that would explain the speed-up on more than one thread: Karp and Flatt's, or for
    /// weak scaling Gustafson's.
    pub serial_fraction: Option<f64>,
    /// The share of the workers' time that went into tasks.
    pub busy: f64,
    /// The [`Measurement::imbalance`] of the median run.
    pub imbalance: f64,
    /// The steals of the median run.
    pub steals: usize,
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
    /// Half of the runs or more were [disturbed](Measurement::is_disturbed).
    Disturbed,
    /// The one-thread runs were disturbed, and the speed-up is worked out from them.
    DisturbedBaseline,
    /// In weak scaling, the work for each of these threads is over 10% more or less than the single thread's.
    UnequalShares,
}

impl Series {
    /// Its schedule and split, such as `steal, 2-row split`.
    pub fn name(&self) -> String {
        self.runs[0].series_name()
    }

    /// Whether the work grows with the threads.
    pub fn is_weak(&self) -> bool {
        !self.share_times.is_empty()
    }

    /// Every run, in the order that they were made.
    pub fn runs(&self) -> &[Measurement] {
        &self.runs
    }

    /// The run on so many threads that took the median time, or the slower of the middle two.
    pub fn median_run(&self, threads: usize) -> Option<&Measurement> {
        let mut runs: Vec<_> = self.runs_on(threads).collect();
        runs.sort_by_key(|run| run.time);
        runs.get(runs.len() / 2).copied()
    }

    /// One for each number of threads, from the fewest.
    pub fn timings(&self) -> Vec<Timing> {
        let first_round = self.runs.iter().take_while(|run| run.repeat == 1);
        first_round.filter_map(|run| self.timing(run.threads)).collect()
    }

    /// The serial fraction of Amdahl's law that best fits the timings on several threads that have no caveat.
    /// It takes two of those, and is not for weak scaling.
    pub fn amdahl(&self) -> Option<f64> {
        amdahl(self.trusted_speed_ups()).filter(|_| !self.is_weak())
    }

    /// Like [`Series::amdahl`], for Gustafson's law and weak scaling.
    pub fn gustafson(&self) -> Option<f64> {
        gustafson(self.trusted_speed_ups()).filter(|_| self.is_weak())
    }

    /// Each task's median time on one thread, if one thread counted the whole job.
    pub fn subtrees(&self) -> Option<Subtrees> {
        self.subtrees.clone()
    }

    pub(super) fn runs_on(&self, threads: usize) -> impl Iterator<Item = &Measurement> {
        self.runs.iter().filter(move |run| run.threads == threads)
    }

    fn trusted_speed_ups(&self) -> impl Iterator<Item = (usize, f64)> {
        let trusted = self.timings().into_iter().filter(|timing| timing.caveat.is_none());
        trusted.filter_map(|timing| Some((timing.threads, timing.speed_up?)))
    }

    fn timing(&self, threads: usize) -> Option<Timing> {
        let times = |threads| self.runs_on(threads).map(|run| run.time);
        let (middle, typical) = (median(times(threads).collect()), self.median_run(threads)?);
        let (shortest, longest) = (times(threads).min()?, times(threads).max()?);
        let shares = if self.is_weak() { threads as f64 } else { 1.0 };
        let speed_up = times(1).next().map(|_| shares * median(times(1).collect()).div_duration_f64(middle));
        let explain = if self.is_weak() { scaled_serial_fraction } else { karp_flatt };
        let work: Duration = self.runs_on(threads).map(Measurement::work).sum();
        Some(Timing {
            threads,
            median: middle,
            shortest,
            longest,
            spread: (longest - shortest).div_duration_f64(middle),
            speed_up,
            serial_fraction: speed_up.and_then(|speed_up| explain(threads, speed_up)),
            busy: work.div_duration_f64(times(threads).sum()) / threads as f64,
            imbalance: typical.imbalance(),
            steals: typical.steals(),
            caveat: self.caveat(threads, middle),
        })
    }

    /// The gravest, if there are several.
    fn caveat(&self, threads: usize, median: Duration) -> Option<Caveat> {
        let caveats = [
            (threads > self.logical_cores, Caveat::MoreThreadsThanCores),
            (median < TOO_SHORT, Caveat::TooShort),
            (self.is_disturbed(threads), Caveat::Disturbed),
            (self.is_disturbed(1), Caveat::DisturbedBaseline),
            (self.has_unequal_shares(threads), Caveat::UnequalShares),
            (threads > self.physical_cores, Caveat::SharedCores),
        ];
        caveats.into_iter().find_map(|(holds, caveat)| holds.then_some(caveat))
    }

    /// While most runs are undisturbed, the median lies among them.
    fn is_disturbed(&self, threads: usize) -> bool {
        let disturbed = self.runs_on(threads).filter(|run| run.is_disturbed).count();
        disturbed > 0 && 2 * disturbed >= self.runs_on(threads).count()
    }

    fn has_unequal_shares(&self, threads: usize) -> bool {
        let Some(alone) = self.share_times.get(..threads) else { return false };
        let mean = alone.iter().sum::<Duration>() / threads as u32;
        // Shares that prepare something in common are less work together. More work may be the hardware's
        // doing, which is what the experiment is to show.
        let together = |threads| {
            median(self.runs_on(threads).map(Measurement::processor_time).collect()) / threads as u32
        };
        mean.abs_diff(alone[0]) > alone[0].mul_f64(SHARE_TOLERANCE)
            || together(threads) < together(1).mul_f64(1.0 - SHARE_TOLERANCE)
    }
}

impl Timing {
    /// The speed-up for each thread.
    pub fn efficiency(&self) -> Option<f64> {
        self.speed_up.map(|speed_up| speed_up / self.threads as f64)
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MoreThreadsThanCores => "more threads than cores",
            Self::SharedCores => "more threads than physical cores",
            Self::TooShort => "too short to trust",
            Self::Disturbed => "disturbed",
            Self::DisturbedBaseline => "one thread was disturbed",
            Self::UnequalShares => "unequal shares",
        })
    }
}
