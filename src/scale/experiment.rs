//! Running the counts of an experiment.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::{Machine, Series, Study};
use crate::backtrack::{self, Backtrack};
use crate::board::{OpenSquares, Puzzle};
use crate::checkerboard;
use crate::count::{Count, CountMethod, faster};
use crate::error::{Error, Result};
use crate::run::{Pool, Schedule, Settings, Span, Supervisor, default_threads, setters};
use crate::simd::{Instructions, Simd};

/// Every subtree's time is kept, so their number is bounded.
const MOST_SUBTREES: usize = 1_000_000;
const MOST_REPEATS: usize = 1000;
/// Above this size, walking the plain search tree would take far longer than a checkerboard experiment.
const LARGEST_EXTRA_WALK: usize = 17;

/// A scaling experiment. For one board size it compares threads and splits, and for several, the sizes.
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
    sizes: RangeInclusive<usize>,
    method: CountMethod,
    simd: Simd,
    thread_counts: Option<Vec<usize>>,
    splits: Option<Vec<usize>>,
    repeats: usize,
    settings: Settings,
}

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
    /// Which repeat this is, from 1.
    pub repeat: usize,
    /// The time from start to result, with that of starting the threads.
    pub time: Duration,
    /// The number of solutions.
    pub count: u128,
    /// What each worker ran, and when.
    pub timeline: Vec<Span>,
}

/// What is run for one board size.
struct Stage {
    board: OpenSquares,
    method: CountMethod,
    splits: Vec<Option<usize>>,
    /// A guess at one thread's seconds.
    cost: f64,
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

    /// How often each count is timed.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Checks the options without running anything, and describes the machine.
    pub fn machine(&self) -> Result<Machine> {
        self.stages().map(|(instructions, ..)| Machine::describe(instructions.simd()))
    }

    /// Runs the experiment, and hands each measurement to `record` as it is made.
    ///
    /// Each size is counted once to warm up. Repeats then go round all of its splits and threads, so that
    /// a slow spell of the machine is shared among them.
    pub fn run(&self, record: impl FnMut(&Measurement) -> Result<()>) -> Result<Study> {
        Supervisor::run(&self.settings, |supervisor| self.run_under(supervisor, record))
    }

    fn run_under(
        &self,
        supervisor: &Supervisor,
        mut record: impl FnMut(&Measurement) -> Result<()>,
    ) -> Result<Study> {
        let (instructions, threads, stages) = self.stages()?;
        let (most, machine) = (threads[threads.len() - 1], Machine::describe(instructions.simd()));
        let share = |stage: &Stage, threads: usize| stage.cost / threads.min(machine.logical_cores) as f64;
        let round = |stage: &Stage| threads.iter().map(|&threads| share(stage, threads)).sum::<f64>();
        let cost =
            |stage: &Stage| share(stage, most) + (self.repeats * stage.splits.len()) as f64 * round(stage);
        let (total, mut done) = (stages.iter().map(cost).sum::<f64>(), 0.0);
        // Stealing would hide what a split does to the balance.
        let schedule = if self.splits.is_some() { Schedule::Queue } else { Schedule::Steal };

        let mut measure = |stage: &Stage, threads, split_rows, repeat| {
            let (n, method, supervisor) = (stage.board.n, stage.method, supervisor.clone());
            supervisor.check()?;
            let (before, own) = (done, share(stage, threads) / total);
            let report = move |inner: f64| supervisor.report_share(before + own * inner);
            report(0.0);
            let count = Count::new(Puzzle::new(n)?)
                .method(method)
                .simd(self.simd)
                .threads(threads)
                .split_rows(split_rows)
                .schedule(schedule);
            let count = count.cancel(self.settings.cancel.clone().unwrap_or_default()).timeline(true);
            // A short count is timed without the thread that would report on it.
            let counted =
                if stage.cost < 0.2 { count } else { count.progress(move |inner| report(inner.done)) }
                    .run()?;
            done += own;
            let (time, count) = (counted.elapsed, counted.total().unwrap_or_default());
            Ok::<_, Error>(Measurement {
                n,
                method,
                threads,
                split_rows,
                repeat,
                time,
                count,
                timeline: counted.timeline,
            })
        };

        let mut all = Vec::new();
        for stage in &stages {
            let solutions = measure(stage, most, stage.splits[0], 0)?.count;
            let partial_boards = self.partial_boards(stage, instructions, supervisor)?;
            let start = all.len();
            all.extend(stage.splits.iter().map(|&split_rows| Series {
                n: stage.board.n,
                method: stage.method,
                split_rows,
                solutions,
                partial_boards,
                cores: [machine.physical_cores, machine.logical_cores],
                runs: Vec::new(),
            }));
            for repeat in 1..=self.repeats {
                for (series, &threads) in
                    (start..all.len()).flat_map(|series| threads.iter().map(move |threads| (series, threads)))
                {
                    let run = measure(stage, threads, all[series].split_rows, repeat)?;
                    if run.count != solutions {
                        return Err(Error::SelfCheck(format!(
                            "n = {} gave both {solutions} and {}",
                            run.n, run.count
                        )));
                    }
                    record(&run)?;
                    all[series].runs.push(run);
                }
            }
        }
        Ok(Study { machine, series: all })
    }

    fn compares_sizes(&self) -> bool {
        self.sizes.start() != self.sizes.end()
    }

    fn partial_boards(
        &self,
        stage: &Stage,
        instructions: Instructions,
        supervisor: &Supervisor,
    ) -> Result<Option<u128>> {
        let is_wanted = self.compares_sizes()
            && (stage.method == CountMethod::Backtrack || stage.board.n <= LARGEST_EXTRA_WALK);
        is_wanted.then(|| backtrack::partial_boards(&stage.board, instructions, supervisor)).transpose()
    }

    fn stages(&self) -> Result<(Instructions, Vec<usize>, Vec<Stage>)> {
        let invalid = |reason: String| Err(Error::Invalid(reason));
        if self.sizes.is_empty() {
            return invalid("the range of sizes is reversed".into());
        }
        if !(1..=MOST_REPEATS).contains(&self.repeats) {
            return invalid(format!("the number of repeats must be from 1 to {MOST_REPEATS}"));
        }
        if [&self.thread_counts, &self.splits].into_iter().flatten().any(Vec::is_empty) {
            return invalid("a list of threads or of splits is empty".into());
        }
        if self.splits.is_some() && !matches!(self.method, CountMethod::Auto | CountMethod::Backtrack) {
            return invalid("only backtracking splits rows; leave out the splits or the method".into());
        }
        self.splits.iter().flatten().try_for_each(|&rows| backtrack::validate_split(Some(rows)))?;
        self.thread_counts.iter().flatten().try_for_each(|&threads| Pool::validate(Some(threads)))?;

        let cores = default_threads();
        let doublings = std::iter::successors(Some(1), |threads| Some(2 * threads))
            .take_while(|&threads| threads < cores);
        let mut threads = match &self.thread_counts {
            Some(counts) => counts.clone(),
            None => doublings.filter(|_| !self.compares_sizes()).chain([cores]).collect(),
        };
        threads.extend((!self.compares_sizes()).then_some(1));
        threads.sort_unstable();
        threads.dedup();
        let (instructions, most) = (self.simd.instructions()?, threads[threads.len() - 1]);
        OpenSquares::new(&Puzzle::new(*self.sizes.end())?)?;
        let stages = self.sizes.clone().map(|n| self.stage(n, instructions, most)).collect::<Result<_>>()?;
        Ok((instructions, threads, stages))
    }

    fn stage(&self, n: usize, instructions: Instructions, most_threads: usize) -> Result<Stage> {
        let board = OpenSquares::new(&Puzzle::new(n)?)?;
        let method = match self.method {
            CountMethod::Auto if self.splits.is_none() => faster(&board),
            CountMethod::Auto => CountMethod::Backtrack,
            method => method,
        };
        if method != CountMethod::Backtrack {
            return Ok(Stage {
                board,
                method,
                splits: vec![None],
                cost: checkerboard::expected_seconds(&board) + 1e-4,
            });
        }
        let engine = Backtrack::new(&board, instructions, None);
        let mut splits = self.splits.clone().unwrap_or_else(|| vec![engine.default_split(most_threads)]);
        splits.iter_mut().for_each(|rows| *rows = n.max(1).min(*rows));
        splits.sort_unstable();
        splits.dedup();
        if let Some(rows) =
            splits.iter().find(|&&rows| engine.count_subtrees(rows, MOST_SUBTREES + 1) > MOST_SUBTREES)
        {
            return Err(Error::TooLarge(format!(
                "{rows} split rows at n = {n} are past the limit of {MOST_SUBTREES} timed subtrees"
            )));
        }
        Ok(Stage {
            board,
            method,
            splits: splits.into_iter().map(Some).collect(),
            cost: backtrack::expected_seconds(&board) + 1e-4,
        })
    }
}
