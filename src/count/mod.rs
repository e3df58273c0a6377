//! Counting solutions: choosing an engine, and running it with progress, shards and checkpoints.

mod audit;
mod campaign;
mod device;
mod estimate;
mod gaps;
mod identity;
mod merge;
mod method;
mod plan;
mod resume;
mod status;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use audit::{Audit, Audited, Recount};
pub use device::Device;
pub use estimate::Estimate;
pub use merge::{Gathered, Merged, merge, merge_into};
pub use method::CountMethod;
pub(crate) use method::faster;
pub use status::{Status, status};

use crate::board::{OpenSquares, Puzzle};
use crate::error::{Error, Result};
use crate::memory;
use crate::run::{
    Computation, Cut, Destination, Done, Job, Notice, Pool, Record, Run, Saver, Schedule, Settings, Shard,
    Span, Store, Supervisor, default_threads, setters, with_ticks,
};
use crate::simd::{Instructions, Simd};
use campaign::Campaign;
use device::Hardware;
use method::Choices;
use resume::{Keeping, Settled};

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
#[derive(Clone, Debug)]
#[must_use]
pub struct Count {
    puzzle: Puzzle,
    settings: Settings,
    choices: Choices,
    shard: Option<Shard>,
    only: Option<Vec<usize>>,
    keeping: Keeping,
    fresh: bool,
    skip_done: Vec<PathBuf>,
    schedule: Schedule,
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
    /// What each worker ran and when, if [`Count::timeline`] asked for it.
    pub timeline: Vec<Span>,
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
        Self {
            puzzle,
            settings: Settings::default(),
            choices: Choices::default(),
            shard: None,
            only: None,
            keeping: Keeping::Nowhere,
            fresh: false,
            skip_done: Vec::new(),
            schedule: Schedule::default(),
            keeps_timeline: false,
        }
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

    /// Chooses how tasks get to the threads. The others are there to compare with the default.
    pub fn schedule(self, schedule: Schedule) -> Self {
        Self { schedule, ..self }
    }

    /// Also records every task, in [`Counted::timeline`].
    pub fn timeline(self, keeps_timeline: bool) -> Self {
        Self { keeps_timeline, ..self }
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

    /// Counts only these pieces, which are sorted, so that the total is only their sum.
    pub(crate) fn only(self, pieces: Option<Vec<usize>>) -> Self {
        Self { only: pieces, ..self }
    }

    /// For each piece of the job, which of so many `shards` has it.
    pub(crate) fn owners(&self, shards: u32) -> Result<Vec<Shard>> {
        let (board, hardware) = self.open()?;
        let (method, rule) = self.choices.plan(&board, None);
        Ok(Shard::owners(shards, &self.choices.job(method, &rule, &board, &hardware)?.pieces))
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

    /// Leaves out the pieces that these checkpoints of the same job have finished, and adopts their method.
    ///
    /// The result includes those pieces. This count's own checkpoint does not, so [`merge`] needs both.
    pub fn skip_done(self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self { skip_done: paths.into_iter().map(|path| path.as_ref().into()).collect(), ..self }
    }

    /// Calls `listener`, from any thread, when the count resumes, stops, has trouble saving or leaves threads
    /// unused. No work or saving waits for it.
    pub fn notices(mut self, listener: impl Fn(Notice) + Send + Sync + 'static) -> Self {
        self.settings.listener = Some(Arc::new(listener));
        self
    }

    /// Runs the count. By default it uses as many of its threads as fit in memory.
    pub fn run(&self) -> Result<Counted> {
        Supervisor::run(&self.settings, |supervisor| self.run_under(supervisor))
    }

    fn run_under(&self, supervisor: &Supervisor) -> Result<Counted> {
        let (board, hardware) = self.open()?;
        if self.shard.is_some() && !matches!(self.keeping, Keeping::Named(_)) {
            return Err(Error::Invalid("a shard needs a checkpoint file, which is what gets merged".into()));
        }
        let skipped = self.read_skipped()?;
        let settled = self.settle(&board, skipped.as_ref(), supervisor)?;
        let job = self.choices.job(settled.identity.method, &settled.rule, &board, &hardware)?;
        let pieces = self.pieces(&job);
        let resumed_path = settled.verify(&job, &pieces)?;
        let Settled { identity, rule, destination, earlier } = settled;
        let (done, earlier_runs) = earlier.map(|earlier| (earlier.done, earlier.runs)).unwrap_or_default();
        let (resumed, finished, has_begun) =
            (!done.is_empty() || skipped.is_some(), done.finished.len(), !done.begun.is_empty());

        let wanted = not_skipped(&pieces, &job, skipped.as_ref(), &done)?;
        let mut computation = Computation::new(&job, &wanted, done, supervisor);
        (computation.schedule, computation.keeps_spans) = (self.schedule, self.keeps_timeline);
        let was_finished = resumed_path.is_some() && computation.is_finished();
        if let Some(path) = resumed_path {
            supervisor.notify(Notice::Resumed { path, finished, pieces: wanted.len() });
            if has_begun {
                supervisor.notify(computation.holdings());
            }
        }
        if hardware.threads.is_none_or(|threads| threads == 1) {
            computation.head_start()?;
        }
        let (pool, threads) = match computation.is_finished() {
            true => (Pool::Inline, hardware.threads.unwrap_or(1)),
            false => {
                let threads = threads_that_fit(board.n, &hardware, supervisor, computation.memory())?;
                (supervisor.pool_of(threads)?, threads)
            }
        };

        let describe = || {
            let shard = self.shard.unwrap_or(Shard::WHOLE);
            let simd = hardware.instructions.simd().to_string();
            let run = Run::new(hardware.name(), simd, threads, shard, supervisor.started().elapsed());
            let runs = earlier_runs.iter().cloned().chain([run]).collect();
            let cut = Cut::of(&job, rule.clone());
            Record {
                job: identity.clone(),
                cut,
                shard,
                shard_pieces: pieces.len(),
                runs,
                done: Done::default(),
            }
        };
        let store = match destination {
            Destination::Held(store) if was_finished => Some(store),
            destination => {
                let mut saver = Saver::new(destination, &computation, &describe);
                match self.keeping {
                    Keeping::Named(_) => saver.save()?,
                    _ => saver.save_or_warn(),
                }
                saver.watch(&pool)?
            }
        };

        let (mut done, timeline) = computation.into_results();
        skipped.into_iter().for_each(|skipped| done.absorb(skipped.done));
        let sum = identity::sum(&done.finished, &pieces)?;
        Ok(Counted {
            tally: match self.shard {
                Some(shard) => Tally::Partial(shard, sum),
                None => Tally::Total(identity.total(sum)?),
            },
            setup: hardware.setup(identity.method, threads),
            resumed,
            elapsed: supervisor.started().elapsed(),
            timeline,
            autosave: store.filter(|_| matches!(self.keeping, Keeping::Automatic(..))),
        })
    }

    /// Checks the options, and opens the device.
    fn open(&self) -> Result<(OpenSquares, Hardware)> {
        let (board, instructions) = (OpenSquares::new(&self.puzzle)?, self.choices.validate(&self.puzzle)?);
        Ok((board, Hardware::open(&self.choices.device, instructions, self.settings.threads)?))
    }

    /// The pieces of `job` that this count is to do.
    fn pieces(&self, job: &Job) -> Vec<usize> {
        match (&self.only, self.shard) {
            (Some(pieces), _) => pieces.clone(),
            (None, Some(shard)) => shard.select(&job.pieces),
            (None, None) => job.all_pieces(),
        }
    }
}

/// Those of `pieces` that a count has finished in its `own` checkpoint, or that no `skipped` one has.
fn not_skipped<'a>(
    pieces: &'a [usize],
    job: &Job,
    skipped: Option<&Campaign>,
    own: &Done,
) -> Result<Cow<'a, [usize]>> {
    let Some(skipped) = skipped else { return Ok(pieces.into()) };
    skipped.verify(job)?;
    let is_wanted =
        |piece: &usize| own.finished.contains_key(piece) || !skipped.done.finished.contains_key(piece);
    Ok(pieces.iter().copied().filter(is_wanted).collect())
}

/// The threads that the user chose for a board of size `n`, or else as many as their `bytes` leave room for.
fn threads_that_fit(
    n: usize,
    hardware: &Hardware,
    supervisor: &Supervisor,
    bytes: impl Fn(usize) -> u64,
) -> Result<usize> {
    let wanted = hardware.threads.map_or_else(|| supervisor.threads(), Ok)?;
    let fewest = supervisor.chosen_threads().unwrap_or(hardware.cards.len().max(1));
    let threads = memory::most_threads(fewest..=wanted, bytes, || format!("counting n = {n}"))?;
    if threads < wanted {
        supervisor.notify(Notice::FewerThreads { threads, wanted });
    }
    Ok(threads)
}

impl Hardware {
    fn setup(&self, method: CountMethod, threads: usize) -> Setup {
        Setup { method, threads, simd: self.instructions.simd(), device: self.device() }
    }
}

/// The solutions of `board`, by whichever method is faster, as a part of another job. If that takes long,
/// `found` hears from time to time how many there are so far.
pub(crate) fn count_for(
    supervisor: &Supervisor,
    board: &OpenSquares,
    instructions: Instructions,
    found: impl Fn(u128) + Sync,
) -> Result<u128> {
    let hardware = Hardware::open(&Device::Cpu, instructions, None)?;
    let (method, rule) = Choices::default().plan(board, None);
    let job = Choices::default().job(method, &rule, board, &hardware)?;
    let pieces = job.all_pieces();
    let computation = Computation::new(&job, &pieces, Done::default(), supervisor);
    computation.head_start()?;
    if !computation.is_finished() {
        // Threads beyond the cores would only take memory.
        let wanted = supervisor.threads()?.min(default_threads());
        let what = || "counting the skipped solutions".into();
        let pool = supervisor.pool_of(memory::most_threads(1..=wanted, computation.memory(), what)?)?;
        match supervisor.is_observed() {
            true => with_ticks(|| found(computation.sum_so_far()), || computation.finish_on(&pool))?,
            false => computation.finish_on(&pool)?,
        }
    }
    identity::sum(&computation.into_results().0.finished, &pieces)
}
