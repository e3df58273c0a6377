//! What makes two counts the same job, and how its pieces give its total.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::CountMethod;
use crate::board::{IMAGES, OpenSquares, Puzzle, Square};
use crate::deduce::narrow;
use crate::error::{Error, Result};
use crate::run::{Subject, Values};

/// Everything that a job's pieces and their values depend on. Checkpoints hold it as it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Identity {
    pub(super) n: usize,
    pub(super) method: CountMethod,
    pub(super) unique: bool,
    queens: Vec<String>,
    blocked: Vec<String>,
}

/// The choices by which a method cut a job into pieces. A count adopts those of its checkpoint, so that a
/// later release may choose otherwise. A new field must be left out of the file where it has its default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    /// Which of the method's ways to cut a board this is. Each method has had only one.
    version: u32,
    /// For a puzzle, the image of it that is counted after the first step. Format 1 took it as it was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    image: Option<u8>,
}

/// The rule of format 1.
impl Default for Rule {
    fn default() -> Self {
        Self { version: 1, image: None }
    }
}

impl Rule {
    pub(super) fn with_image(image: u8) -> Self {
        Self { image: Some(image), ..Self::default() }
    }

    /// The board that is cut into pieces.
    pub(super) fn apply(&self, board: &OpenSquares) -> Result<OpenSquares> {
        self.require_known()?;
        Ok(self.image.map_or(*board, |image| narrow(board).image(image)))
    }

    pub(super) fn require_known(&self) -> Result<()> {
        if self.version == Self::default().version && self.image < Some(IMAGES) {
            return Ok(());
        }
        Err(Error::Invalid("its job was cut by a later release; upgrade queens".into()))
    }
}

impl Subject for Identity {
    type Rule = Rule;
}

impl Identity {
    pub(super) fn new(puzzle: &Puzzle, method: CountMethod, unique: bool) -> Self {
        let names = |squares: &[Square]| squares.iter().map(Square::to_string).collect();
        Self {
            n: puzzle.size(),
            method,
            unique,
            queens: names(puzzle.queens()),
            blocked: names(puzzle.blocked()),
        }
    }

    pub(super) fn with_method(&self, method: CountMethod) -> Self {
        Self { method, ..self.clone() }
    }

    /// Fails for a file that names squares or a size that no puzzle has.
    pub(super) fn puzzle(&self) -> Result<Puzzle> {
        let square = |name: &String| {
            let numbers =
                name.split_once(',').and_then(|(row, column)| row.parse().ok().zip(column.parse().ok()));
            numbers.map(Square::from).ok_or_else(|| Error::Invalid(format!("{name:?} is not a square")))
        };
        let squares = |names: &[String]| names.iter().map(square).collect::<Result<Vec<_>>>();
        Puzzle::new(self.n)?.with_queens(squares(&self.queens)?)?.with_blocked(squares(&self.blocked)?)
    }

    /// The job's answer, from the `sum` of all of its pieces.
    pub(super) fn total(&self, sum: u128) -> Result<u128> {
        if !has_turns(self.n, self.unique) {
            return Ok(sum);
        }
        if !sum.is_multiple_of(8) {
            return Err(Error::SelfCheck("the pieces do not add up to whole symmetry classes".into()));
        }
        Ok(sum / 8)
    }
}

/// Whether a job's pieces include the turns, and so add up to eight times its answer.
/// Below n = 2 the only solution is a class of its own.
pub(super) fn has_turns(n: usize, unique: bool) -> bool {
    unique && n >= 2
}

/// The sum of the `values` of `pieces`, which must all be there.
pub(super) fn sum(values: &Values, pieces: &[usize]) -> Result<u128> {
    pieces.iter().try_fold(0u128, |sum, piece| {
        let value =
            values.get(piece).ok_or_else(|| Error::SelfCheck(format!("piece {piece} was not counted")))?;
        let too_large = || Error::SelfCheck("the pieces add up to more than any board allows".into());
        sum.checked_add(*value).ok_or_else(too_large)
    })
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "n = {}, {}", self.n, self.method)?;
        for (squares, kind) in [(&self.queens, "queens"), (&self.blocked, "blocks")] {
            match &squares[..] {
                [] => {}
                [_, _, _, _, ..] => write!(f, ", {} {kind}", squares.len())?,
                few => write!(f, ", {kind} at {}", few.join(" ").escape_debug())?,
            }
        }
        f.write_str(if self.unique { ", unique" } else { "" })
    }
}
