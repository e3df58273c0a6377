//! What makes two counts the same job, and how its pieces give its total.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::CountMethod;
use crate::board::{Puzzle, Square};
use crate::error::{Error, Result};
use crate::run::Values;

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

    /// The job's answer, from the values of all of its `pieces`.
    pub(super) fn total(&self, values: &Values, pieces: usize) -> Result<u128> {
        let sum = sum(values, pieces)?;
        if !has_turns(self.n, self.unique) {
            return Ok(sum);
        }
        if sum % 8 != 0 {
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

/// The sum of `values`, of which there must be `pieces`.
pub(super) fn sum(values: &Values, pieces: usize) -> Result<u128> {
    if values.len() != pieces {
        return Err(Error::SelfCheck(format!("{} of {pieces} pieces were counted", values.len())));
    }
    let sum = values.values().try_fold(0u128, |sum, &value| sum.checked_add(value));
    sum.ok_or_else(|| Error::SelfCheck("the pieces add up to more than any board allows".into()))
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
