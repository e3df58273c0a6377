//! Timing the counts of a plan.

use std::ops::Range;
use std::time::Duration;

use super::measurement::is_disturbed;
use super::plan::{Plan, Stage};
use super::{Measurement, Scale, Series, Study, Subtrees};
use crate::backtrack;
use crate::board::Puzzle;
use crate::count::{Count, CountMethod};
use crate::error::{Error, Result};
use crate::run::{Schedule, Supervisor};

/// Above this size, walking the plain search tree would take far longer than a checkerboard experiment.
const LARGEST_EXTRA_WALK: usize = 17;
/// A count that is guessed to take fewer seconds is timed without the thread that would report on it.
const WORTH_REPORTING: f64 = 0.2;

pub(super) struct Runner<'a> {
    scale: &'a Scale,
    plan: &'a Plan,
    supervisor: &'a Supervisor,
    /// The guessed seconds of all counts, and of those so far.
    total: f64,
    done: f64,
}

/// One count to time.
#[derive(Clone)]
struct Trial {
    threads: usize,
    split_rows: Option<usize>,
    schedule: Schedule,
    /// Which of its stage's shares it counts, for weak scaling.
    shares: Option<Range<usize>>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(scale: &'a Scale, plan: &'a Plan, supervisor: &'a Supervisor) -> Self {
        let mut runner = Self { scale, plan, supervisor, total: 0.0, done: 0.0 };
        for stage in &plan.stages {
            let cost = |trials: Vec<Trial>| trials.iter().map(|trial| runner.cost(stage, trial)).sum::<f64>();
            runner.total += cost(runner.warm_ups(stage)) + scale.repeats as f64 * cost(runner.round(stage));
        }
        runner
    }

    pub(super) fn run(mut self, mut record: impl FnMut(&Measurement) -> Result<()>) -> Result<Study> {
        let mut series = Vec::new();
        for stage in &self.plan.stages {
            series.extend(self.run_stage(stage, &mut record)?);
        }
        Ok(Study { machine: self.plan.machine.clone(), series })
    }

    fn run_stage(
        &mut self,
        stage: &Stage,
        record: &mut impl FnMut(&Measurement) -> Result<()>,
    ) -> Result<Vec<Series>> {
        let shares = stage.shares.as_ref().map_or(0, Vec::len);
        let (mut sums, mut share_times) = (vec![0; shares.max(1)], vec![Duration::ZERO; shares]);
        for trial in self.warm_ups(stage) {
            let run = self.measure(stage, &trial, 0)?;
            match trial.shares {
                None => sums[0] = run.count,
                Some(Range { start, .. }) => {
                    (sums[start], share_times[start]) = (run.count, run.processor_time())
                }
            }
        }
        let (round, thread_counts) = (self.round(stage), self.plan.threads.len());
        let mut all = self.empty_series(stage, sums.iter().sum(), share_times)?;
        for repeat in 1..=self.scale.repeats {
            for (number, trial) in round.iter().enumerate() {
                let run = self.measure(stage, trial, repeat)?;
                let expected: u128 = sums[trial.shares.clone().unwrap_or(0..1)].iter().sum();
                if run.count != expected {
                    let reason = format!("n = {} gave both {expected} and {}", run.n, run.count);
                    return Err(Error::SelfCheck(reason));
                }
                record(&run)?;
                all[number / thread_counts].runs.push(run);
            }
        }
        if stage.shares.is_none() {
            all.chunks_mut(self.plan.schedules.len()).for_each(share_subtrees);
        }
        Ok(all)
    }

    /// The whole count, or else each share of it alone. The first share runs twice, since a cold time would
    /// make it look larger than the others.
    fn warm_ups(&self, stage: &Stage) -> Vec<Trial> {
        let (threads, split_rows) = (self.plan.most_threads(), stage.splits[0]);
        let trial = |schedule, shares| Trial { threads, split_rows, schedule, shares };
        match stage.shares {
            None => vec![trial(Schedule::Steal, None)],
            // Stealing would add to the work of a share, which these runs are to compare.
            Some(_) => [0]
                .into_iter()
                .chain(0..threads)
                .map(|share| trial(Schedule::Queue, Some(share..share + 1)))
                .collect(),
        }
    }

    /// One repeat: a series after another, each on every number of threads.
    fn round(&self, stage: &Stage) -> Vec<Trial> {
        let trials = self.variants(stage).flat_map(|(split_rows, schedule)| {
            self.plan.threads.iter().map(move |&threads| Trial {
                threads,
                split_rows,
                schedule,
                shares: stage.shares.as_ref().map(|_| 0..threads),
            })
        });
        trials.collect()
    }

    /// The split and the schedule of each series.
    fn variants(&self, stage: &Stage) -> impl Iterator<Item = (Option<usize>, Schedule)> {
        stage
            .splits
            .iter()
            .flat_map(|&split| self.plan.schedules.iter().map(move |&schedule| (split, schedule)))
    }

    fn empty_series(
        &self,
        stage: &Stage,
        solutions: u128,
        share_times: Vec<Duration>,
    ) -> Result<Vec<Series>> {
        let (partial_boards, machine) = (self.partial_boards(stage)?, &self.plan.machine);
        let series = self.variants(stage).map(|(split_rows, schedule)| Series {
            n: stage.board.n,
            method: stage.method,
            split_rows,
            schedule,
            solutions,
            partial_boards,
            share_times: share_times.clone(),
            physical_cores: machine.physical_cores,
            logical_cores: machine.logical_cores,
            runs: Vec::new(),
            subtrees: None,
        });
        Ok(series.collect())
    }

    fn partial_boards(&self, stage: &Stage) -> Result<Option<u128>> {
        let is_wanted = self.scale.compares_sizes()
            && (stage.method == CountMethod::Backtrack || stage.board.n <= LARGEST_EXTRA_WALK);
        let walk = || backtrack::partial_boards(&stage.board, self.plan.instructions, self.supervisor);
        is_wanted.then(walk).transpose()
    }

    /// A guess at the seconds of `trial`.
    fn cost(&self, stage: &Stage, trial: &Trial) -> f64 {
        let share =
            trial.shares.as_ref().map_or(1.0, |shares| shares.len() as f64 / self.plan.most_threads() as f64);
        stage.cost * share / trial.threads.min(self.plan.machine.logical_cores) as f64
    }

    fn measure(&mut self, stage: &Stage, trial: &Trial, repeat: usize) -> Result<Measurement> {
        self.supervisor.check()?;
        let (supervisor, cost) = (self.supervisor.clone(), self.cost(stage, trial));
        let (before, total) = (self.done, self.total);
        let report = move |inner: f64| supervisor.report_share((before + cost * inner) / total);
        report(0.0);

        let (n, method, &Trial { threads, split_rows, schedule, .. }) = (stage.board.n, stage.method, trial);
        let pieces = stage.shares.as_ref().zip(trial.shares.clone()).map(|(shares, taken)| {
            let mut pieces = shares[taken].concat();
            pieces.sort_unstable();
            pieces
        });
        let mut count = Count::new(Puzzle::new(n)?)
            .method(method)
            .simd(self.scale.simd)
            .threads(threads)
            .split_rows(split_rows)
            .schedule(schedule)
            .only(pieces)
            .cancel(self.scale.settings.cancel.clone().unwrap_or_default())
            .timeline(true);
        if stage.cost >= WORTH_REPORTING {
            count = count.progress(move |inner| report(inner.done));
        }
        let counted = count.run()?;
        self.done += cost;

        let (time, count, mut timeline) =
            (counted.elapsed, counted.total().unwrap_or_default(), counted.timeline);
        timeline.sort_by_key(|span| (span.worker, span.start));
        // Threads beyond the cores wait for each other, which is no disturbance.
        let is_disturbed =
            threads <= self.plan.machine.logical_cores && is_disturbed(&timeline, method, threads);
        let shares = stage.shares.as_ref().map(Vec::len);
        Ok(Measurement {
            n,
            method,
            threads,
            split_rows,
            schedule,
            shares,
            repeat,
            time,
            count,
            timeline,
            is_disturbed,
        })
    }
}

/// One thread runs alike under every schedule. So the series of one split pool those runs, and agree on its subtrees.
fn share_subtrees(split: &mut [Series]) {
    let subtrees = Subtrees::of(split.iter().flat_map(|series| series.runs_on(1)).collect());
    for series in split {
        series.subtrees = subtrees.as_ref().map(|subtrees| subtrees.under(series.schedule));
    }
}
