//! Listing solutions in canonical order.

mod array;
mod batch;
mod iterator;
mod jump;
mod legs;
mod length;
mod meter;
mod parallel;
mod sorted;
mod stretch;
mod text;
mod write;

use std::ops::Range;

pub use iterator::Solutions;
pub use parallel::ParSolutions;
pub use write::Listed;

use crate::backtrack::{Prefix, TAIL_ROWS, Walk, validate_split};
use crate::board::{Base, OpenSquares, Puzzle, Solution, require_symmetry};
use crate::deduce::narrow;
use crate::error::{Error, Result};
use crate::run::{Pool, Settings, Shard, Supervisor, setters};
use crate::simd::Simd;
use batch::{Batches, Finder, MOST_SUBTREES, Window};
use jump::Jump;
use meter::Meter;
use sorted::Runner;

/// The solutions on an empty n by n board, in canonical order. [`List`] has the options.
pub fn solutions(n: usize) -> Result<Solutions> {
    List::new(Puzzle::new(n)?).iter()
}

/// The solutions on an empty n by n board, as a rayon iterator. [`List::par_iter`] has the options.
///
/// ```
/// use rayon::prelude::*;
///
/// let cornered = queens::par_solutions(10)?.filter(|board| board.columns()[0] == 0).count();
/// assert_eq!(cornered, 64);
/// # Ok::<(), queens::Error>(())
/// ```
pub fn par_solutions(n: usize) -> Result<ParSolutions> {
    List::new(Puzzle::new(n)?).par_iter()
}

/// A listing of solutions, in canonical order: by the column of each row's queen, top row first.
///
/// ```
/// use queens::{Format, List, Puzzle};
///
/// let mut text = Vec::new();
/// List::new(Puzzle::new(6)?).skip(1).limit(2).write(Format::Columns, &mut text)?;
/// assert_eq!(text, b"2 5 1 4 0 3\n3 0 4 1 5 2\n");
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct List {
    puzzle: Puzzle,
    settings: Settings,
    simd: Simd,
    split_rows: Option<usize>,
    unique: bool,
    shard: Option<Shard>,
    window: Window,
    base: Base,
}

/// A listing that is under way.
struct Listing {
    finder: Finder,
    pool: Pool,
    batches: Batches,
    window: Window,
    meter: Meter,
}

impl Listing {
    /// Makes sure that there are batches, unless the listing is over, and returns whether there are.
    fn refill(&mut self) -> Result<bool> {
        let Self { finder, pool, batches, window, meter } = self;
        if !window.is_closed() {
            let runner = Runner { pool, check: &|| meter.supervisor.check() };
            batches.refill(finder, runner, |passed| meter.report(passed, *window))?;
        }
        Ok(!window.is_closed() && !batches.is_finished())
    }
}

impl List {
    /// Lists every solution of `puzzle`.
    pub fn new(puzzle: Puzzle) -> Self {
        Self {
            puzzle,
            settings: Settings::default(),
            simd: Simd::default(),
            split_rows: None,
            unique: false,
            shard: None,
            window: Window::default(),
            base: Base::Zero,
        }
    }

    setters!();

    /// Chooses the vector instructions.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Fixes this many rows in each subtree, or more where a subtree's solutions might not fit in memory.
    pub fn split_rows(self, rows: impl Into<Option<usize>>) -> Self {
        Self { split_rows: rows.into(), ..self }
    }

    /// Lists only the first solution of each symmetry class. The board must be empty.
    pub fn unique(self, unique: bool) -> Self {
        Self { unique, ..self }
    }

    /// Lists only this stretch of the canonical order. The K shards, in order, are the whole listing, and take
    /// about equally long. [`List::skip`] and [`List::limit`] count within the shard.
    ///
    /// Where they are cut depends only on the puzzle, [`List::unique`], K and the version of this library.
    pub fn shard(self, shard: impl Into<Option<Shard>>) -> Self {
        Self { shard: shard.into(), ..self }
    }

    /// Leaves out the first `skip` solutions. Except under [`List::unique`], it counts its way past them.
    pub fn skip(mut self, skip: u128) -> Self {
        self.window.skip = skip;
        self
    }

    /// Stops after `limit` solutions.
    pub fn limit(mut self, limit: impl Into<Option<u128>>) -> Self {
        self.window.limit = limit.into();
        self
    }

    /// What columns count from when they are written as numbers. A [`Solution`] always counts from 0.
    pub fn base(self, base: Base) -> Self {
        Self { base, ..self }
    }

    /// The solutions, found a batch at a time as they are asked for.
    ///
    /// Cancelling ends them early, which only [`Solutions::finish`] tells. With a [`List::cancel`], prefer
    /// [`List::try_iter`].
    pub fn iter(&self) -> Result<Solutions> {
        let supervisor = Supervisor::start(&self.settings)?;
        match self.start(MOST_SUBTREES, &supervisor, 0.0..1.0) {
            Ok(listing) => Ok(Solutions::new(listing, true)),
            Err(error) => supervisor.finish(Err(error)),
        }
    }

    /// Like [`List::iter`], but a listing that is cancelled ends with [`Error::Cancelled`].
    pub fn try_iter(&self) -> Result<impl Iterator<Item = Result<Solution>> + use<>> {
        let mut unended = Some(self.iter()?);
        Ok(std::iter::from_fn(move || match unended.as_mut()?.next() {
            Some(solution) => Some(Ok(solution)),
            None => unended.take()?.finish().err().map(Err),
        }))
    }

    /// The solutions as a rayon iterator, which runs in the pool that it is used in.
    ///
    /// It fails if a skip, a limit, threads, a cancel or an observer was set: those are rayon's to do, as with
    /// `take_any`, `install`, `try_for_each` and `inspect`.
    pub fn par_iter(&self) -> Result<ParSolutions> {
        /// Enough to share out even a small board, for callers who do much with each solution.
        const SPLIT_ROWS: usize = 3;

        let Settings { threads, cancel, observer, .. } = &self.settings;
        if self.window != Window::default() || threads.is_some() || cancel.is_some() || observer.is_some() {
            return Err(Error::Invalid(
                "a parallel iterator takes no skip, limit, threads, cancel or progress; rayon has its own"
                    .into(),
            ));
        }
        let finder = self.finder()?;
        let roots = self.subtrees(&finder).into_iter().map(|(root, _)| root).collect();
        Ok(ParSolutions { finder, roots, depth: finder.depth(self.split_rows.unwrap_or(SPLIT_ROWS)) })
    }

    /// The solutions as a part of another job, with its threads, observer and reasons to stop.
    pub(crate) fn iter_for(&self, supervisor: &Supervisor) -> Result<Solutions> {
        Ok(Solutions::new(self.start(MOST_SUBTREES, supervisor, 0.0..1.0)?, false))
    }

    /// Fails for options that cannot be honoured.
    fn finder(&self) -> Result<Finder> {
        let (board, instructions) = (OpenSquares::new(&self.puzzle)?, self.simd.instructions()?);
        validate_split(self.split_rows)?;
        if self.unique {
            require_symmetry(&self.puzzle)?;
        }
        Ok(Finder { board: narrow(&board), instructions, unique: self.unique })
    }

    /// The subtrees that hold the listing, in canonical order, each with its share of the work.
    fn subtrees(&self, finder: &Finder) -> Vec<(Prefix, f64)> {
        match self.shard {
            _ if self.window.is_closed() => Vec::new(),
            Some(shard) => stretch::stretch(finder, shard),
            None => vec![(finder.root(), 1.0)],
        }
    }

    /// Jumps over what is skipped. `shares` are those of the job that are done before and after this listing.
    fn start(
        &self,
        subtrees_a_batch: usize,
        supervisor: &Supervisor,
        mut shares: Range<f64>,
    ) -> Result<Listing> {
        let finder = self.finder()?;
        let Finder { board, instructions, unique } = finder;
        // No guess is needed here: such a board takes milliseconds at most.
        let is_small = board.n <= TAIL_ROWS && supervisor.chosen_threads().is_none();
        let pool = if is_small { Pool::Inline } else { supervisor.pool()? };
        let depth = finder.depth(self.split_rows.unwrap_or(if pool.workers() > 1 { 2 } else { 1 }));

        let (mut walk, mut window) = (Walk::over(&board, self.subtrees(&finder), depth), self.window);
        if !unique {
            // Jumping is taken to be all of the work if little is listed after it, and otherwise half.
            let part = if window.limit.is_some_and(|limit| limit < window.skip) { 0.99 } else { 0.5 };
            let share = shares.start + part * (shares.end - shares.start);
            window.skip =
                Jump { board: &board, instructions, supervisor, share }.over(&mut walk, window.skip)?;
            if window.skip < self.window.skip {
                shares.start = share;
            }
        }
        let meter = Meter::start(supervisor, shares, walk.passed(), window);
        Ok(Listing { finder, pool, batches: Batches::new(&finder, walk, subtrees_a_batch), window, meter })
    }
}
