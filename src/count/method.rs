//! Choosing the engines for a count.

use serde::{Deserialize, Serialize};

use super::device::{Device, Hardware};
use super::identity::{Rule, has_turns};
use super::plan::{Plan, plan};
use crate::backtrack::{self, Backtrack, Constraint, Turns};
use crate::board::{OpenSquares, Puzzle, require_symmetry};
use crate::checkerboard;
use crate::error::{Error, Result};
use crate::run::Job;
use crate::simd::{Instructions, Simd};

/// How solutions are counted. Every method gives the same count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display, strum::EnumString, strum::VariantArray, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum CountMethod {
    /// The method of the checkpoint, if there is one, or else the fastest for this puzzle.
    #[default]
    #[serde(skip_deserializing)]
    Auto,
    /// Counts the queens on black and on white squares apart, and never visits a solution.
    Checkerboard,
    /// Visits every solution, row by row.
    Backtrack,
    /// Visits every solution, filling next the row or column with the fewest open squares. For tight puzzles.
    Constraint,
    /// Like `Checkerboard`, and counts a colour once for all the places that it can slide to. Empty boards only.
    Slide,
}

impl CountMethod {
    /// Whether it counts the two colours apart, which is all that a card can do.
    fn parts_colours(self) -> bool {
        matches!(self, Self::Checkerboard | Self::Slide)
    }
}

/// The options that bear on which engines run.
#[derive(Clone, Debug, Default)]
pub(super) struct Choices {
    pub(super) method: CountMethod,
    pub(super) simd: Simd,
    pub(super) device: Device,
    pub(super) split_rows: Option<usize>,
    pub(super) unique: bool,
    /// Whether to reach each piece's value in another way than a count does.
    pub(super) is_recount: bool,
}

impl Choices {
    pub(super) fn validate(&self, puzzle: &Puzzle) -> Result<Instructions> {
        backtrack::validate_split(self.split_rows)?;
        if self.unique {
            require_symmetry(puzzle)?;
        }
        if self.method == CountMethod::Slide && !puzzle.is_empty() {
            return Err(Error::Invalid(
                "slide counts only empty boards; use auto for fixed queens or blocked squares".into(),
            ));
        }
        if self.is_on_cards() && self.required_method().is_some_and(|method| !method.parts_colours()) {
            return Err(Error::Invalid(
                "the GPU counts by slide or checkerboard only, not by backtracking or split rows".into(),
            ));
        }
        if !matches!(self.method, CountMethod::Auto | CountMethod::Backtrack) && self.split_rows.is_some() {
            return Err(Error::Invalid(
                "only backtracking splits rows; leave out the split or the method".into(),
            ));
        }
        self.simd.instructions()
    }

    /// The method that the options ask for or imply.
    fn required_method(&self) -> Option<CountMethod> {
        match self.method {
            CountMethod::Auto if self.split_rows.is_some() => Some(CountMethod::Backtrack),
            CountMethod::Auto => None,
            method => Some(method),
        }
    }

    fn is_on_cards(&self) -> bool {
        matches!(self.device, Device::Gpu(_))
    }

    /// Whether a count with these options can go on with a job that was begun by `method`.
    pub(super) fn allows(&self, method: CountMethod) -> bool {
        self.required_method().is_none_or(|required| required == method)
            && (method.parts_colours() || !self.is_on_cards())
    }

    /// The method and the rule for a job that begins now. A checkpoint may have `settled` the method.
    pub(super) fn plan(&self, board: &OpenSquares, settled: Option<CountMethod>) -> (CountMethod, Rule) {
        if board.is_symmetric {
            return (settled.unwrap_or_else(|| self.method_for(board)), Rule::default());
        }
        let on_cards = self.is_on_cards().then_some(CountMethod::Checkerboard);
        let Plan { method, image, .. } = plan(board, settled.or(self.required_method()).or(on_cards));
        (method, Rule::with_image(image))
    }

    fn method_for(&self, board: &OpenSquares) -> CountMethod {
        self.required_method()
            .unwrap_or_else(|| if self.is_on_cards() { by_colours(board.n) } else { faster(board) })
    }

    /// The pieces into which `method` and `rule` cut `board`. Every engine is made here.
    pub(super) fn job(
        &self,
        method: CountMethod,
        rule: &Rule,
        board: &OpenSquares,
        hardware: &Hardware,
    ) -> Result<Job> {
        let board = &rule.apply(board)?;
        if method == CountMethod::Slide && !board.is_symmetric {
            return Err(Error::Invalid("its job is a puzzle, which slide cannot have counted".into()));
        }
        let Hardware { instructions, ref cards, threads } = *hardware;
        // A board with one square or none has no colours to part.
        let job = match method {
            _ if method.parts_colours() && board.n >= 2 => {
                let slides = method == CountMethod::Slide;
                let (workers, adds_pin) = (threads.unwrap_or(1), self.is_recount);
                checkerboard::job(
                    board,
                    checkerboard::Options { slides, instructions, cards, workers, adds_pin },
                )?
            }
            CountMethod::Constraint if self.is_recount => {
                Job::new(Constraint::new(board, instructions).turned())
            }
            CountMethod::Constraint => Job::new(Constraint::new(board, instructions)),
            _ => {
                let engine = Backtrack::new(board, instructions, self.split_rows);
                Job::new(if self.is_recount { engine.split_otherwise() } else { engine })
            }
        };
        Ok(if has_turns(board.n, self.unique) { job.then(Turns::new(board.n)) } else { job })
    }
}

/// For an empty board, the method that should take least time. Shards on different machines must agree, so nothing is timed.
pub(crate) fn faster(board: &OpenSquares) -> CountMethod {
    if by_colours(board.n) == CountMethod::Slide {
        return CountMethod::Slide;
    }
    let start = checkerboard_start(board.n);
    let backtrack = backtrack::expected_seconds(board);
    if start < backtrack && start + checkerboard::expected_seconds(board) < backtrack {
        return CountMethod::Checkerboard;
    }
    CountMethod::Backtrack
}

/// The faster of the two methods that part the colours of an empty board, on every machine and device.
fn by_colours(n: usize) -> CountMethod {
    /// The smallest even board and the smallest odd one on which slides were faster.
    const SLIDES_FROM: [usize; 2] = [20, 23];

    if n >= SLIDES_FROM[n % 2] { CountMethod::Slide } else { CountMethod::Checkerboard }
}

/// The checkerboard's buffers and tables of sets take this long, however little there is to count.
pub(super) fn checkerboard_start(n: usize) -> f64 {
    300e-6 + 30e-9 * f64::from(1 << n.div_ceil(2))
}
