//! The check itself: options, then inputs, then a report.

use std::fmt;
use std::io::{self, Read};
use std::sync::Arc;

use super::flaw::Inspector;
use super::roster::{Mark, Roster};
use super::{Fault, MAX_NAMED_FAULTS, PassedOver, Report, WrongTotal};
use crate::board::{Base, MAX_SEARCH_SIZE, Puzzle};
use crate::error::{Error, Result};
use crate::list::List;
use crate::read::{Board, BoardReader, Symbols};
use crate::run::{Settings, Supervisor, setters};

/// Checks that boards are solutions, in any form that [`BoardReader`] reads.
///
/// Set the options, [`read`](Self::read) each input, and [`finish`](Self::finish). Options apply to every
/// input, so one that is set after a read makes the next call fail.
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
    reader: BoardReader,
    has_late_option: bool,
    settings: Settings,
    /// The bytes in all inputs, if that is known, and those that were read.
    expected_bytes: Option<u64>,
    bytes: u64,
    inputs: Vec<Arc<str>>,
    first_empty_input: Option<Arc<str>>,
    /// The totals that are not the number of boards above them, with that of solutions still to be filled in.
    totals: Vec<WrongTotal>,
    lists_from_zero: u64,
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

    /// What lists and pairs count from. By default the first 0 or n of each input shows it.
    pub fn base(self, base: impl Into<Option<Base>>) -> Self {
        Self { reader: self.reader.base(base), ..self }.option_set()
    }

    /// Names the queen of a grid. By default it is `Q`, or else the one mark that stands once in each row.
    pub fn symbols(self, symbols: impl Into<Option<Symbols>>) -> Self {
        Self { reader: self.reader.symbols(symbols), ..self }.option_set()
    }

    /// The length of all inputs together, which lets progress show the share that has been read.
    pub fn expected_bytes(self, bytes: impl Into<Option<u64>>) -> Self {
        Self { expected_bytes: bytes.into(), ..self }
    }

    setters!();

    /// Checks the boards of `input`, which the report will call `name`. Fails if it cannot be read.
    pub fn read(mut self, name: &str, input: impl Read) -> Result<Self> {
        let n = self.expected_size()?;
        let (index, name) = (self.inputs.len(), Arc::<str>::from(name));
        self.inputs.push(name.clone());
        let supervisor = Supervisor::start(&self.settings)?;
        // Under `all` the listing follows, and may take any time.
        let expected = self.expected_bytes.filter(|_| !self.all);
        let mut input = Watched { input, supervisor: &supervisor, bytes: self.bytes, expected };
        let mut boards = self.reader.size(n).boards(&mut input);
        for (board, number) in boards.by_ref().zip(1..) {
            supervisor.check()?;
            let board = board?;
            self.add(&board, Mark { input: index, board: number, line: board.line() })?;
        }

        let text = boards.sequence();
        self.lists_from_zero += text.lists_from_zero;
        if text.count == 0 {
            self.first_empty_input.get_or_insert(name.clone());
            text.size().map_or(Ok(()), |n| self.adopt_size(n))?;
        }
        if let Some((line, stated)) = text.lone.filter(|&(_, total)| total != text.count.into()) {
            self.totals.push(WrongTotal { input: name.clone(), line, stated, solutions: 0 });
        }
        if let Some((line, first)) = text.first_passed_over.clone() {
            let new = PassedOver { lines: 0, input: name, line, text: first };
            self.report.passed_over.get_or_insert(new).lines += text.lines_passed_over;
        }
        self.bytes = input.bytes;
        Ok(self)
    }

    /// Ends the check. An input with no board is an error, unless all of no solutions were asked for.
    pub fn finish(self) -> Result<Report> {
        Supervisor::run(&self.settings.clone(), |supervisor| self.conclude(supervisor))
    }

    fn conclude(mut self, supervisor: &Supervisor) -> Result<Report> {
        self.expected_size()?;
        let passed = self.report.passed_over.as_ref().map_or(String::new(), |passed| format!(" ({passed})"));
        let no_board =
            |name: &str, mend| Err(Error::Invalid(format!("{name} holds no board; {mend}{passed}")));
        let name = self.first_empty_input.as_deref().or(self.inputs.is_empty().then_some("the input"));
        let Some(puzzle) = &self.puzzle else {
            let mend =
                if self.all { "give the size if it has no solutions" } else { "there is nothing to check" };
            return no_board(name.unwrap_or_default(), mend);
        };
        if let Some(name) = name
            && (!self.all || List::new(puzzle.clone()).iter_for(supervisor)?.next().is_some())
        {
            return no_board(name, "there is nothing to check");
        }
        self.report.n = puzzle.size();
        self.report.all_start_with_zero = self.lists_from_zero == self.report.boards.max(1);
        if self.all {
            let listing = List::new(puzzle.clone()).iter_for(supervisor)?;
            self.roster.compare(listing, &self.inputs, &mut self.report);
            self.report.wrong_total = self.wrong_total();
        }
        // A cancelled listing ends early, which would pass for having nothing missing.
        supervisor.check().map(|()| self.report)
    }

    /// The first total that is not the number of solutions, if that is known.
    fn wrong_total(&self) -> Option<WrongTotal> {
        let Report { boards, wrong, repeated, more_missing, ref faults, .. } = self.report;
        let missing = faults.iter().filter(|fault| matches!(fault, Fault::Missing(_))).count() as u64;
        let solutions = boards - wrong - repeated + missing;
        let total = self.totals.iter().find(|total| !more_missing && total.stated != solutions.into())?;
        Some(WrongTotal { solutions, ..total.clone() })
    }

    fn option_set(self) -> Self {
        Self { has_late_option: !self.inputs.is_empty(), ..self }
    }

    fn expected_size(&mut self) -> Result<Option<usize>> {
        if self.has_late_option {
            return Err(Error::Invalid(
                "a check's options must be set before its first input is read".into(),
            ));
        }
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
}

impl fmt::Debug for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Check")
            .field("inputs", &self.inputs)
            .field("report", &self.report)
            .finish_non_exhaustive()
    }
}

/// Reports each read, and fails it once the job should stop, since one board may take many seconds to arrive.
struct Watched<'a, R> {
    input: R,
    supervisor: &'a Supervisor,
    bytes: u64,
    expected: Option<u64>,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.supervisor.check().map_err(io::Error::other)?;
        match self.expected {
            Some(expected) if self.bytes >= expected => {}
            Some(expected) => self.supervisor.report_share(self.bytes as f64 / expected as f64),
            None => self.supervisor.report_unprojected(0.0),
        }
        self.input.read(buffer).inspect(|&length| self.bytes += length as u64)
    }
}
