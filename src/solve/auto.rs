//! Local search and complete search in turns.
//!
//! `repair` is quick on loose boards of any size, and `constraint` on tight ones, where it also gives the
//! proof. Racing them on two threads would let timing choose the board, so turns are measured in work.

use super::SolveMethod;
use super::constraint::{self, Round};
use super::field::Field;
use super::meter::Meter;
use super::repair::Repair;
use crate::error::{Error, Result};

/// Repair's first turn is this much work, and some for each free row. Loose boards need less.
const FIRST_TURN: u64 = 10_000;
const FIRST_TURN_A_ROW: u64 = 8;
/// Up to this many free rows the complete search is nearly always the quicker, and repair's share is cut.
const FEW_ROWS: usize = 64;
const CUT: u64 = 64;

/// Returns the board, or `None` as a proof, and the method that settled the matter.
pub(super) fn search(field: &Field, seed: u64, meter: &Meter) -> Result<(Option<Vec<u32>>, SolveMethod)> {
    let mut repair = Repair::new(field, seed, meter)?;
    let mut constraint = None;
    let mut turn = FIRST_TURN + FIRST_TURN_A_ROW * field.free as u64;
    while !repair.advance(turn)? {
        let constraint = match &mut constraint {
            Some(constraint) => constraint,
            None => match constraint::start(field, seed, meter) {
                // With no memory for the complete search, repair may still succeed alone.
                Err(Error::TooLarge(_)) if repair.advance(u64::MAX)? => break,
                started => constraint.insert(started?),
            },
        };
        match constraint.round()? {
            Round::Settled(board) => return Ok((board, SolveMethod::Constraint)),
            Round::Unsettled { work } if field.free <= FEW_ROWS => turn = work / CUT,
            Round::Unsettled { work } => turn = work,
        }
    }
    Ok((Some(repair.into_board()), SolveMethod::Repair))
}
