//! Counting solutions: choosing an engine, and running it with progress, shards and checkpoints.

mod device;
mod estimate;
mod identity;
mod merge;
mod method;
mod resume;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub use device::Device;
pub use estimate::Estimate;
pub use merge::{Merged, merge};
pub use method::CountMethod;
pub(crate) use method::faster;

use crate::board::{OpenSquares, Puzzle};
use crate::error::{Error, Result};
use crate::memory;
use crate::run::{
    Cancel, Job, Ledger, Notice, Pool, Progress, Record, Run, Saver, Settings, Shard, Span, Store, Values,
    lock, setters, with_ticks,
};
use crate::simd::{Instructions, Simd};
use device::Hardware;
use method::Choices;
use resume::Keeping;

/// A job guessed to take less than this many seconds is done sooner than threads can help.
const SMALL_JOB: f64 = 300e-6;

/// The number of solutions on an empty n by n board. [`Count`] has the options.
pub fn count(n: usize) -> Result<u128> {
    let (Tally::Total(total) | Tally::Partial(_, total)) = Count::new(Puzzle::new(n)?).run()?.tally;
    Ok(total)
}

/// A count of solutions.
///
/// ```
/// use queens::{Count, CountMethod, Puzzle};
///
/// let puzzle = Puzzle::new(10)?.with_queens([(0, 3)])?;
/// let counted = Count::new(puzzle).method(CountMethod::Checkerboard).threads(2).run()?;
/// assert_eq!(counted.total(), Some(93));
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Count {
    puzzle: Puzzle,
    settings: Settings,
    choices: Choices,
    shard: Option<Shard>,
    keeping: Keeping,
    fresh: bool,
    listener: Option<Arc<dyn Fn(Notice) + Send + Sync>>,
    keeps_timeline: bool,
}

/// What a count came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tally {
    /// The number of solutions.
    Total(u128),
    /// The sum of one shard's pieces, which means nothing until [`merge`] has them all.
    Partial(Shard, u128),
}

/// A finished count, and how it was run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Counted {
    /// The result.
    pub tally: Tally,
    /// What it ran on.
    pub setup: Setup,
    /// Whether some of the work came from a checkpoint.
    pub resumed: bool,
    /// The time that this run took.
    pub elapsed: Duration,
    pub(crate) timeline: Vec<Span>,
    autosave: Option<Store>,
}

/// What a count runs on, with nothing left at `Auto`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setup {
    /// The counting method.
    pub method: CountMethod,
    /// The number of threads.
    pub threads: usize,
    /// The vector instructions.
    pub simd: Simd,
    /// The processor or the cards.
    pub device: Device,
}

impl Counted {
    /// The number of solutions, unless only a shard was counted.
    pub fn total(&self) -> Option<u128> {
        if let Tally::Total(total) = self.tally { Some(total) } else { None }
    }

    /// Removes the file of [`Count::autosave`], if there is one. Call it once the result is safe.
    pub fn remove_autosave(self) -> Result<()> {
        self.autosave.map_or(Ok(()), Store::remove)
    }
}

impl Count {
    /// Counts every solution of `puzzle`.
    pub fn new(puzzle: Puzzle) -> Self {
        let (settings, choices, shard, keeping, fresh, listener, keeps_timeline) = Default::default();
        Self { puzzle, settings, choices, shard, keeping, fresh, listener, keeps_timeline }
    }

    setters!();

    /// Chooses the method.
    pub fn method(mut self, method: CountMethod) -> Self {
        self.choices.method = method;
        self
    }

    /// Chooses the vector instructions.
    pub fn simd(mut self, simd: Simd) -> Self {
        self.choices.simd = simd;
        self
    }

    /// Chooses between the processor and NVIDIA cards.
    pub fn device(mut self, device: Device) -> Self {
        self.choices.device = device;
        self
    }

    /// Selects backtracking, with this many rows fixed in each subtree. The default is 2, or more where
    /// there are many threads.
    pub fn split_rows(mut self, rows: impl Into<Option<usize>>) -> Self {
        self.choices.split_rows = rows.into();
        self
    }

    /// Counts solutions that are turns or reflections of each other once. The board must be empty.
    pub fn unique(mut self, unique: bool) -> Self {
        self.choices.unique = unique;
        self
    }

    /// Counts only this part of the job. To run, it needs a [`Count::checkpoint`] for [`merge`] to read.
    pub fn shard(self, shard: impl Into<Option<Shard>>) -> Self {
        Self { shard: shard.into(), ..self }
    }

    /// Resumes from the file at `path` if it exists, and saves to it every few seconds.
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Self {
        Self { keeping: Keeping::Named(path.into()), ..self }
    }

    /// Like [`Count::checkpoint`], with a file in `folder` that is named after the job and first written
    /// after `delay`. If that cannot be done, the count goes on and gives a [`Notice`].
    pub fn autosave(self, folder: impl Into<PathBuf>, delay: Duration) -> Self {
        Self { keeping: Keeping::Automatic(folder.into(), delay), ..self }
    }

    /// Starts again instead of resuming. Only a valid checkpoint of the same job is replaced.
    pub fn fresh(self, fresh: bool) -> Self {
        Self { fresh, ..self }
    }

    /// Calls `listener` when the count resumes, or has trouble saving.
    pub fn notices(self, listener: impl Fn(Notice) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// Runs the count.
    pub fn run(&self) -> Result<Counted> {
        let started = Instant::now();
        let (board, hardware) = self.open()?;
        if self.shard.is_some() && !matches!(self.keeping, Keeping::Named(_)) {
            return Err(Error::Invalid("a shard needs a checkpoint file, which is what gets merged".into()));
        }
        let (identity, destination, earlier) = self.find_checkpoint(&board)?;
        let job = self.choices.job(identity.method, &board, &hardware)?;
        let (shard, pieces) = (self.shard.unwrap_or(Shard::WHOLE), self.pieces(&job));
        let finished = self.resume(&destination, earlier, &job, &pieces)?;
        let pending: Vec<_> = pieces.iter().copied().filter(|piece| !finished.contains_key(piece)).collect();

        let is_small = job.cost(&pending) < SMALL_JOB;
        let (pool, setup) = self.prepare(&job, identity.method, &hardware, is_small)?;
        let (resumed, mut ledger) = (!finished.is_empty(), Ledger::new(started, finished));
        ledger.spans = self.keeps_timeline.then(Mutex::default);

        let (job_pieces, shard_pieces) = (job.pieces.len(), pieces.len());
        let record =
            Record { job: identity.clone(), shard, job_pieces, shard_pieces, finished: Values::new() };
        let notify = |notice| self.notify(notice);
        let mut saver = Saver::new(destination, record, &notify);
        match self.keeping {
            Keeping::Named(_) => saver.save(&ledger.values)?,
            _ => saver.save_or_warn(&ledger.values),
        }

        let compute = || job.compute(&pending, &Run::new(&pool, &self.settings.cancel, &ledger));
        let outcome = if is_small || (saver.is_idle() && self.settings.observer.is_none()) {
            compute()
        } else {
            let (all, left) = (job.cost(&pieces), job.cost(&pending));
            let tick = || {
                let (before, spent) = (1.0 - left / all, *lock(&ledger.spent) / all);
                self.settings.report(Progress::new(before, spent, started.elapsed()));
                saver.tick(&ledger.values);
            };
            with_ticks(tick, compute)
        };
        let store = saver.finish(&ledger.values, outcome.is_ok());
        outcome?;

        let values = lock(&ledger.values);
        let tally = match self.shard {
            Some(shard) => Tally::Partial(shard, identity::sum(&values, pieces.len())?),
            None => Tally::Total(identity.total(&values, pieces.len())?),
        };
        let timeline = ledger.spans.iter().flat_map(|spans| std::mem::take(&mut *lock(spans))).collect();
        let autosave = store.filter(|_| matches!(self.keeping, Keeping::Automatic(..)));
        Ok(Counted { tally, setup, resumed, elapsed: started.elapsed(), timeline, autosave })
    }

    /// Also records when each task ran.
    pub(crate) fn with_timeline(self) -> Self {
        Self { keeps_timeline: true, ..self }
    }

    /// Checks the options, and opens the device.
    fn open(&self) -> Result<(OpenSquares, Hardware)> {
        Pool::validate(self.settings.threads)?;
        let (board, instructions) = (OpenSquares::new(&self.puzzle)?, self.choices.validate(&self.puzzle)?);
        Ok((board, Hardware::open(&self.choices.device, instructions, self.settings.threads)?))
    }

    /// The pieces of `job` that this count is to do.
    fn pieces(&self, job: &Job) -> Vec<usize> {
        self.shard.map_or_else(|| (0..job.pieces.len()).collect(), |shard| shard.select(&job.pieces))
    }

    fn prepare(
        &self,
        job: &Job,
        method: CountMethod,
        hardware: &Hardware,
        is_small: bool,
    ) -> Result<(Pool, Setup)> {
        let pool = Pool::unless_small(hardware.threads, is_small)?;
        let (n, threads) = (self.puzzle.size(), pool.workers());
        memory::require(job.memory(threads), || format!("counting n = {n} on {threads} threads"))?;
        Ok((pool, Setup { method, threads, simd: hardware.instructions.simd(), device: hardware.device() }))
    }

    fn notify(&self, notice: Notice) {
        if let Some(listener) = &self.listener {
            listener(notice);
        }
    }
}

/// The solutions of `board`, by whichever method is faster, on a pool that is already there.
pub(crate) fn count_on(
    board: &OpenSquares,
    instructions: Instructions,
    pool: &Pool,
    cancel: &Cancel,
) -> Result<u128> {
    let job =
        Choices::default().job(faster(board), board, &Hardware::open(&Device::Cpu, instructions, None)?)?;
    let pieces: Vec<_> = (0..job.pieces.len()).collect();
    let pool = if job.cost(&pieces) < SMALL_JOB { &Pool::Inline } else { pool };
    memory::require(job.memory(pool.workers()), || "counting the skipped solutions".into())?;
    let ledger = Ledger::new(Instant::now(), Values::new());
    job.compute(&pieces, &Run::new(pool, cancel, &ledger))?;
    identity::sum(&lock(&ledger.values), pieces.len())
}
