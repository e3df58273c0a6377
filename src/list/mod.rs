//! Listing solutions in canonical order.

mod batch;
mod iterator;
mod jump;
mod text;

use std::io::Write;
use std::ops::ControlFlow;
use std::time::Duration;

pub use iterator::Solutions;

use crate::backtrack::{Prefix, TAIL_ROWS, Walk, validate_split};
use crate::board::{Format, OpenSquares, Puzzle, require_symmetry, svg};
use crate::error::{Error, Result};
use crate::run::{Pool, Progress, Queued, Settings, Supervisor, in_order, setters};
use crate::simd::{Instructions, Simd};
use batch::{Batches, Found, Window};
use text::{Printer, Text};

/// The solutions on an empty n by n board, in canonical order. [`List`] has the options.
pub fn solutions(n: usize) -> Result<Solutions> {
    List::new(Puzzle::new(n)?).iter()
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
    window: Window,
}

/// What [`List::write`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listed {
    /// The number of boards written.
    pub boards: u128,
    /// The number of threads used.
    pub threads: usize,
    /// The vector instructions used.
    pub simd: Simd,
}

/// A batch's solutions, and their text if a worker made it.
struct Printed {
    found: Found,
    text: Option<Text>,
}

impl Queued for Printed {
    fn bytes(&self) -> usize {
        self.found.bytes() + self.text.as_ref().map_or(0, Text::capacity)
    }
}

/// A listing that is under way.
struct Listing {
    search: batch::Listing,
    pool: Pool,
    batches: Batches,
    window: Window,
    meter: Meter,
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
            window: Window::default(),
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

    /// The solutions, found a batch at a time as they are asked for. Cancelling ends them early.
    pub fn iter(&self) -> Result<Solutions> {
        let supervisor = Supervisor::start(&self.settings)?;
        match self.start(batch::MOST_SUBTREES, &supervisor) {
            Ok(listing) => Ok(Solutions::new(listing, true)),
            Err(error) => supervisor.finish(Err(error)),
        }
    }

    /// The solutions as a part of another job, with its threads, observer and reasons to stop.
    pub(crate) fn iter_for(&self, supervisor: &Supervisor) -> Result<Solutions> {
        Ok(Solutions::new(self.start(batch::MOST_SUBTREES, supervisor)?, false))
    }

    /// Writes the solutions to `out`, which needs no buffer. Memory stays bounded however slow it is.
    pub fn write(&self, format: Format, mut out: impl Write + Send) -> Result<Listed> {
        Supervisor::run(&self.settings, |supervisor| match format {
            Format::Svg => self.draw(&mut out, supervisor),
            _ => self.print(format, &mut out, supervisor),
        })
    }

    fn print(&self, format: Format, out: &mut dyn Write, supervisor: &Supervisor) -> Result<Listed> {
        let printer = Printer::new(format, self.board()?.n);
        let Listing { search, pool, batches, mut window, meter } =
            self.start(printer.subtrees_a_batch(), supervisor)?;
        let mut listed = Listed { boards: 0, threads: pool.workers(), simd: search.instructions.simd() };
        // Workers build the text only if all of it is wanted.
        let prints_all = window == Window::default();
        let mut write = |text: &[u8]| out.write_all(text).map_err(Error::io("write the boards"));

        write(format.opening())?;
        let mut outcome = Ok(());
        let new_worker = |_| {
            let (mut find, printer) = (search.worker(), &printer);
            move |batch| {
                let found = find(batch);
                Printed { text: prints_all.then(|| printer.print(&found, 0..found.len())), found }
            }
        };
        in_order(&pool, batches, new_worker, |Printed { text, found }| {
            let wanted = window.take(found.len());
            let text = text.unwrap_or_else(|| printer.print(&found, wanted.clone()));
            outcome = write(text.bytes(listed.boards == 0)).and_then(|()| meter.report(&found, window));
            listed.boards += wanted.len() as u128;
            printer.recycle(text);
            if outcome.is_err() || window.is_closed() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        outcome.and_then(|()| write(format.closing()))?;
        Ok(listed)
    }

    fn draw(&self, out: &mut dyn Write, supervisor: &Supervisor) -> Result<Listed> {
        let listing = self.start(batch::MOST_SUBTREES, supervisor)?;
        let (threads, simd) = (listing.pool.workers(), listing.search.instructions.simd());
        let boards: Vec<_> = Solutions::new(listing, false).take(svg::MAX_BOARDS + 1).collect();
        supervisor.check()?;
        if boards.len() > svg::MAX_BOARDS {
            let most = svg::MAX_BOARDS;
            return Err(Error::TooLarge(format!(
                "a picture holds at most {most} boards; set a limit of {most} or less"
            )));
        }
        svg::write(&self.puzzle, &boards, out).map_err(Error::io("write the boards"))?;
        Ok(Listed { boards: boards.len() as u128, threads, simd })
    }

    fn board(&self) -> Result<OpenSquares> {
        OpenSquares::new(&self.puzzle)
    }

    fn start(&self, subtrees_a_batch: usize, supervisor: &Supervisor) -> Result<Listing> {
        let (board, instructions): (_, Instructions) = (self.board()?, self.simd.instructions()?);
        validate_split(self.split_rows)?;
        if self.unique {
            require_symmetry(&self.puzzle)?;
        }
        // No guess is needed here: such a board takes milliseconds at most.
        let is_small = board.n <= TAIL_ROWS && supervisor.chosen_threads().is_none();
        let pool = if is_small { Pool::Inline } else { supervisor.pool()? };
        let split = self.split_rows.unwrap_or(if pool.workers() > 1 { 2 } else { 1 });
        let depth = split.max(board.n.saturating_sub(TAIL_ROWS)).min(board.n);

        // The first of a class has its top queen in the left half.
        let root = if self.unique { Prefix::root(&board).left_half(board.n) } else { Prefix::root(&board) };
        let (mut walk, mut window) = (Walk::new(&board, root, depth), self.window);
        // Jumping is taken to be all of the work if little is listed after it, and otherwise half.
        let jump_share = if window.limit.is_some_and(|limit| limit < window.skip) { 0.99 } else { 0.5 };
        if window.is_closed() {
            walk.pass();
        } else if !self.unique {
            // Subtrees grow and shrink on the way, so no time is projected.
            let report = |share: f64| supervisor.report_unprojected(share * jump_share);
            window.skip = jump::jump(&mut walk, window.skip, &board, instructions, supervisor, report)?;
        }
        let meter = Meter {
            supervisor: supervisor.clone(),
            before: if window.skip < self.window.skip { jump_share } else { 0.0 },
            start: if supervisor.is_observed() { supervisor.started().elapsed() } else { Duration::ZERO },
            from: walk.passed(),
            window,
        };
        let search = batch::Listing { board, instructions, unique: self.unique };
        Ok(Listing { search, pool, batches: Batches::new(walk, subtrees_a_batch), window, meter })
    }
}

/// Reports a listing's progress: through the tree or through the window, whichever will end first.
struct Meter {
    supervisor: Supervisor,
    /// The share of the job that the jump stood for, and when it ended.
    before: f64,
    start: Duration,
    /// The share of the tree that was jumped over.
    from: f64,
    /// The window after the jump.
    window: Window,
}

impl Meter {
    /// Also fails if the listing should stop.
    fn report(&self, found: &Found, now: Window) -> Result<()> {
        if self.supervisor.is_observed() {
            let of_tree = (found.passed - self.from) / (1.0 - self.from);
            let of_window =
                now.length().zip(self.window.length()).map_or(0.0, |(left, all)| 1.0 - left / all);
            let elapsed = self.supervisor.started().elapsed();
            let Progress { done, remaining, .. } = Progress::at(of_tree.max(of_window), elapsed - self.start);
            self.supervisor.report(Progress {
                done: self.before + (1.0 - self.before) * done,
                elapsed,
                remaining,
            });
        }
        self.supervisor.check()
    }
}
