//! The check itself: options, then inputs, then a report.

use std::io::{self, Read};
use std::sync::Arc;

use super::flaw::Inspector;
use super::roster::{Mark, Roster};
use super::{Fault, MAX_NAMED_FAULTS, Report};
use crate::board::{MAX_SEARCH_SIZE, Puzzle};
use crate::error::{Error, Result};
use crate::list::{List, Solutions};
use crate::read::{Board, BoardReader};
use crate::run::Cancel;

/// Checks that boards are solutions, in any form that [`BoardReader`] reads.
///
/// Set the options, [`read`](Self::read) each input, and [`finish`](Self::finish).
///
/// ```
/// let report = queens::Check::new().all(true).read("mine", "1 3 0 2\n0 2 1 3\n".as_bytes())?.finish()?;
/// let faults: Vec<_> = report.faults.iter().map(ToString::to_string).collect();
/// assert_eq!(faults[0], "mine, board 2 (line 2): the queens at 1,2 and 2,1 share a diagonal");
/// assert_eq!(faults[1], "missing: 2 0 3 1");
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Check {
    size: Option<usize>,
    /// The puzzle that was given, or the empty board once the size is known.
    puzzle: Option<Puzzle>,
    all: bool,
    cancel: Cancel,
    inputs: Vec<Arc<str>>,
    first_empty_input: Option<Arc<str>>,
    inspector: Inspector,
    roster: Roster,
    report: Report,
}

impl Check {
    /// A check of each board on its own, with the size taken from the first.
    pub fn new() -> Self {
        Self::default()
    }

    /// The size that every board must have.
    pub fn size(self, n: impl Into<Option<usize>>) -> Self {
        Self { size: n.into(), ..self }.option_set()
    }

    /// Requires every board to keep this puzzle's fixed queens and blocked squares.
    pub fn puzzle(self, puzzle: Puzzle) -> Self {
        Self { puzzle: Some(puzzle), ..self }.option_set()
    }

    /// Requires every solution to be there exactly once, in any order.
    pub fn all(self, all: bool) -> Self {
        Self { all, ..self }.option_set()
    }

    /// Lets another thread stop the check.
    pub fn cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// Checks the boards of `input`, which the report will call `name`. Fails if it cannot be read.
    pub fn read(mut self, name: &str, input: impl Read) -> Result<Self> {
        let n = self.expected_size()?;
        let (cancel, index) = (self.cancel.clone(), self.inputs.len());
        self.inputs.push(name.into());
        let before = self.report.boards;
        for (board, number) in BoardReader::new().size(n).boards(Cancellable(input, &cancel)).zip(1..) {
            cancel.check()?;
            let board = board?;
            self.add(&board, Mark { input: index, board: number, line: board.line() })?;
        }
        if self.report.boards == before {
            self.first_empty_input.get_or_insert(name.into());
        }
        Ok(self)
    }

    /// Ends the check. An input with no board is an error, unless all of no solutions were asked for.
    pub fn finish(mut self) -> Result<Report> {
        self.expected_size()?;
        let no_board = |name: &str, mend| Err(Error::Invalid(format!("{name} holds no board; {mend}")));
        let name = self.first_empty_input.as_deref().or(self.inputs.is_empty().then_some("the input"));
        let Some(puzzle) = &self.puzzle else {
            let mend =
                if self.all { "give the size if it has no solutions" } else { "there is nothing to check" };
            return no_board(name.unwrap_or_default(), mend);
        };
        if let Some(name) = name
            && (!self.all || self.listing(puzzle)?.next().is_some())
        {
            return no_board(name, "there is nothing to check");
        }
        self.report.n = puzzle.size();
        if self.all {
            let listing = self.listing(puzzle)?;
            self.roster.compare(listing, &self.inputs, &mut self.report);
        }
        // A cancelled listing ends early, which would pass for having nothing missing.
        self.cancel.check().map(|()| self.report)
    }

    /// Options apply to every input, so setting one starts the check afresh.
    fn option_set(self) -> Self {
        Self { size: self.size, puzzle: self.puzzle, all: self.all, cancel: self.cancel, ..Self::default() }
    }

    fn expected_size(&mut self) -> Result<Option<usize>> {
        match (self.size, self.puzzle.as_ref().map(Puzzle::size)) {
            (Some(n), Some(other)) if n != other => {
                Err(Error::Invalid(format!("the puzzle has n = {other}, but n = {n} is expected")))
            }
            (Some(n), _) | (_, Some(n)) => self.adopt_size(n).map(|()| Some(n)),
            (None, None) => Ok(None),
        }
    }

    fn adopt_size(&mut self, n: usize) -> Result<()> {
        if self.all && n > MAX_SEARCH_SIZE {
            let job = format!("checking that all solutions of n = {n} are there");
            return Err(Error::TooLarge(format!("{job} is past the limit of n = {MAX_SEARCH_SIZE}")));
        }
        if self.puzzle.is_none() {
            self.puzzle = Some(Puzzle::new(n)?);
        }
        Ok(())
    }

    fn add(&mut self, board: &Board, mark: Mark) -> Result<()> {
        self.adopt_size(board.size())?;
        self.report.boards += 1;
        match self.inspector.flaw(board, self.puzzle.as_ref())? {
            None if self.all => self.roster.add(board, mark)?,
            None => {}
            Some(flaw) => {
                self.report.wrong += 1;
                if self.report.faults.len() < MAX_NAMED_FAULTS {
                    self.report.faults.push(Fault::Wrong { board: mark.origin(&self.inputs), flaw });
                }
            }
        }
        Ok(())
    }

    fn listing(&self, puzzle: &Puzzle) -> Result<Solutions> {
        List::new(puzzle.clone()).cancel(self.cancel.clone()).iter()
    }
}

/// Fails a read once cancelled, since one board may take many seconds to arrive.
struct Cancellable<'a, R>(R, &'a Cancel);

impl<R: Read> Read for Cancellable<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.check().map_err(io::Error::other)?;
        self.0.read(buffer)
    }
}
