//! The options of a search, and the way from a puzzle to a checked board.

use std::io::Write;
use std::time::Duration;

use super::answer::{self, Answer};
use super::construct::Formula;
use super::field::Field;
use super::meter::Meter;
use super::{SolveMethod, auto, backtrack, constraint, genetic, repair};
use crate::board::{Attacks, Base, Encoding, Format, OpenSquares, Puzzle, Solution};
use crate::deduce::{Deduction, first_step};
use crate::error::{Error, Result};
use crate::memory;
use crate::run::{Settings, Supervisor, setters};

/// The largest board that is written in a format that grows with the square of n.
const LARGEST_DRAWN: usize = 10_000;
/// The shares of the job that are taken to be done once a board is found by a search, and once it is checked.
const SEARCHED: f64 = 0.5;
const CHECKED: f64 = 0.6;
/// With more free rows than this, the first step would take longer than repairing a loose puzzle. The
/// constraint search, which gets the others, makes the same deductions.
const MOST_DEDUCED: usize = 128;

/// One solution of the empty n by n board, or `None` for n = 2 and 3.
///
/// ```
/// assert_eq!(queens::solve(4)?.unwrap().columns(), [1, 3, 0, 2]);
/// # Ok::<(), queens::Error>(())
/// ```
pub fn solve(n: usize) -> Result<Option<Solution>> {
    Solve::new(Puzzle::new(n)?).run()
}

/// A search for one solution of a puzzle.
///
/// The board depends only on the puzzle, the method and the seed, and is checked before it is handed over.
///
/// ```
/// use queens::{Puzzle, Solve};
///
/// let puzzle = Puzzle::new(1000)?.with_queens([(0, 500)])?;
/// let solution = Solve::new(puzzle).seed(7).run()?.unwrap();
/// assert_eq!(solution.columns()[0], 500);
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Solve {
    puzzle: Puzzle,
    method: SolveMethod,
    seed: Option<u64>,
    timeout: Option<Duration>,
    base: Base,
    settings: Settings,
}

/// What [`Solve::write`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// This method, which is never `Auto`, found a board.
    Solved(SolveMethod),
    /// There is no solution, for this reason.
    Impossible(String),
}

/// A board with the method that found it, or the reason that there is none.
type Finding = Result<(Answer, SolveMethod), String>;

impl Solve {
    /// A search with the default options.
    pub fn new(puzzle: Puzzle) -> Self {
        Self {
            puzzle,
            method: SolveMethod::Auto,
            seed: None,
            timeout: None,
            base: Base::Zero,
            settings: Settings::default(),
        }
    }

    setters!();

    /// Chooses the method. The default is [`SolveMethod::Auto`].
    pub fn method(self, method: SolveMethod) -> Self {
        Self { method, ..self }
    }

    /// Varies the board that is found. With no seed, a search uses seed 0.
    pub fn seed(self, seed: impl Into<Option<u64>>) -> Self {
        Self { seed: seed.into(), ..self }
    }

    /// Fails with [`Error::GaveUp`] if finding and checking the board takes this long.
    pub fn timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self { timeout: timeout.into(), ..self }
    }

    /// What columns count from when they are written as numbers. A [`Solution`] always counts from 0.
    pub fn base(self, base: Base) -> Self {
        Self { base, ..self }
    }

    /// Finds a solution. `None` is a proof that there is none: a search that gives up is an error.
    pub fn run(&self) -> Result<Option<Solution>> {
        let n = self.puzzle.size();
        Supervisor::run(&self.settings, |supervisor| {
            Ok(self.find(4 * n as u64, supervisor)?.ok().map(|(answer, _)| answer.into_solution(n)))
        })
    }

    /// Finds a solution, and writes a list of that one board, or an empty list if there is none.
    ///
    /// A constructed board is written without being stored. Above n = 10,000 the format must be
    /// [numeric](Format::is_numeric).
    ///
    /// ```
    /// use queens::{Format, Puzzle, Solve};
    ///
    /// let mut text = Vec::new();
    /// Solve::new(Puzzle::new(6)?).write(Format::Columns, &mut text)?;
    /// assert_eq!(text, b"1 3 5 0 2 4\n");
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn write(&self, format: Format, mut out: impl Write) -> Result<Verdict> {
        if !format.is_numeric() && self.puzzle.size() > LARGEST_DRAWN {
            return Err(Error::TooLarge(format!(
                "the {format} format takes n up to {LARGEST_DRAWN}; use columns, csv or npy"
            )));
        }
        Supervisor::run(&self.settings, |supervisor| {
            let (answer, verdict) = match self.find(0, supervisor)? {
                Ok((answer, method)) => (Some(answer), Verdict::Solved(method)),
                Err(reason) => (None, Verdict::Impossible(reason)),
            };
            // A board that was found in time is written, however long that takes.
            supervisor.give_up_after(None);
            let encoding = Encoding { format, n: self.puzzle.size(), base: self.base };
            answer::write(answer, &self.puzzle, encoding, &Meter::new(supervisor, CHECKED..1.0), &mut out)?;
            Ok(verdict)
        })
    }

    /// `kept_bytes` is the memory that the caller will need to store a constructed board.
    fn find(&self, kept_bytes: u64, supervisor: &Supervisor) -> Result<Finding> {
        let (puzzle, n, method) = (&self.puzzle, self.puzzle.size(), self.chosen_method()?);
        let search_bytes = match method {
            SolveMethod::Construct | SolveMethod::Backtrack => kept_bytes,
            SolveMethod::Auto | SolveMethod::Repair => Field::bytes(puzzle) + repair::bytes(n),
            SolveMethod::Constraint => Field::bytes(puzzle) + constraint::bytes(puzzle, 1),
            SolveMethod::Genetic => Field::bytes(puzzle) + genetic::bytes(n),
        };
        memory::require(search_bytes + Attacks::bytes(n), || {
            format!("solving n = {n} with the {method} method")
        })?;

        supervisor.give_up_after(self.timeout);
        supervisor.check()?;
        let searched = if method == SolveMethod::Construct { 0.0 } else { SEARCHED };
        let finding = self.search(method, &mut Meter::new(supervisor, 0.0..searched))?;
        if let Ok((answer, _)) = &finding {
            answer.check(puzzle, &Meter::new(supervisor, searched..CHECKED))?;
        }
        Ok(finding)
    }

    /// Fails for options that cannot be honoured, even on a puzzle that would need no search.
    fn chosen_method(&self) -> Result<SolveMethod> {
        match self.method {
            SolveMethod::Auto if self.puzzle.is_empty() && self.seed.is_none() => Ok(SolveMethod::Construct),
            SolveMethod::Construct if !self.puzzle.is_empty() => Err(Error::Invalid(
                "construct solves only empty boards; use auto for fixed queens or blocked squares".into(),
            )),
            method @ (SolveMethod::Construct | SolveMethod::Backtrack) if self.seed.is_some() => {
                Err(Error::Invalid(format!("{method} makes no random choices; drop the seed, or use auto")))
            }
            SolveMethod::Backtrack => OpenSquares::new(&self.puzzle).map(|_| SolveMethod::Backtrack),
            method => Ok(method),
        }
    }

    fn search(&self, method: SolveMethod, meter: &mut Meter) -> Result<Finding> {
        let puzzle = &self.puzzle;
        if method == SolveMethod::Construct {
            let answer = Formula::new(puzzle.size()).map(|formula| (Answer::Formula(formula), method));
            return Ok(answer.ok_or_else(|| "boards of size 2 and 3 have none".into()));
        }
        if let Some(reason) = puzzle.contradiction() {
            return Ok(Err(reason));
        }
        let field = Field::new(puzzle, meter)?;
        if let Some(reason) = field.dead_line(meter)? {
            return Ok(Err(reason));
        }
        if !puzzle.is_empty() && field.free <= MOST_DEDUCED {
            match first_step(&field, &mut |work| meter.spend(work))? {
                Deduction::Impossible(reason) => return Ok(Err(reason.into())),
                Deduction::Forced(queens) if queens.is_empty() => {}
                Deduction::Forced(queens) => {
                    return self.search_field(
                        &Field::new(&puzzle.clone().with_queens(queens)?, meter)?,
                        method,
                        meter,
                    );
                }
            }
        }
        self.search_field(&field, method, meter)
    }

    fn search_field(&self, field: &Field, method: SolveMethod, meter: &mut Meter) -> Result<Finding> {
        let seed = self.seed.unwrap_or(0);
        let (columns, method) = match method {
            SolveMethod::Backtrack => (backtrack::search(field.puzzle, meter)?, method),
            SolveMethod::Constraint => (constraint::search(field, seed, meter)?, method),
            SolveMethod::Repair => (Some(repair::search(field, seed, meter)?), method),
            SolveMethod::Genetic => (Some(genetic::search(field, seed, meter)?), method),
            _ => auto::search(field, seed, meter)?,
        };
        let answer = columns.map(|columns| (Answer::Columns(columns), method));
        Ok(answer.ok_or_else(|| "a complete search ruled out every placement".into()))
    }
}
