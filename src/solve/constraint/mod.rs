//! Complete search with forward checking, on the row or column with the fewest open squares.
//!
//! `branch` is the search, `rounds` shares it over threads, and `masks` and `tallies` are the boards that
//! it runs on: one for speed, and one for size.

mod board;
mod branch;
mod masks;
mod rounds;
mod tallies;
#[cfg(test)]
mod tests;

use masks::Masks;
use rounds::Rounds;
use tallies::Tallies;

use super::dice::Dice;
use super::field::Field;
use super::meter::Meter;
use crate::board::Puzzle;
use crate::deduce::refutation;
use crate::error::Result;
use crate::memory;

/// How the search stands after a round.
pub(super) enum Round {
    /// A board, or the proof that there is none.
    Settled(Option<Vec<u32>>),
    /// `work` is about how many squares could have been looked at in the round's time.
    Unsettled { work: u64 },
}

/// A search that goes on one round at a time.
pub(super) trait Resumable {
    fn round(&mut self) -> Result<Round>;

    fn finish(&mut self) -> Result<Option<Vec<u32>>> {
        loop {
            if let Round::Settled(board) = self.round()? {
                return Ok(board);
            }
        }
    }
}

/// A search that was over before it began.
struct Refuted;

impl Resumable for Refuted {
    fn round(&mut self) -> Result<Round> {
        Ok(Round::Settled(None))
    }
}

/// The memory for the branches, and for a board at the root and on each of `workers`.
pub(super) fn bytes(puzzle: &Puzzle, workers: usize) -> u64 {
    let (n, free) = (puzzle.size() as u64, puzzle.size().saturating_sub(puzzle.queens().len()) as u64);
    let choices = free * rounds::most_branches(free as usize) as u64;
    4 * n + 48 * choices + (workers as u64 + 1) * (n + 80 * free)
}

/// Returns a board, or `None` as a proof.
pub(super) fn search(field: &Field, seed: u64, meter: &Meter) -> Result<Option<Vec<u32>>> {
    start(field, seed, meter)?.finish()
}

pub(super) fn start<'a>(field: &'a Field, seed: u64, meter: &Meter) -> Result<Box<dyn Resumable + 'a>> {
    memory::require(bytes(field.puzzle, 1), || {
        format!("solving n = {} with the constraint method", field.n)
    })?;
    let (dice, mut meter) = (&mut Dice::new(seed), meter.clone());
    if !field.puzzle.is_empty() && refutation(field, &mut |work| meter.spend(work))?.is_some() {
        return Ok(Box::new(Refuted));
    }
    Ok(match field.n {
        0..=32 => Box::new(Rounds::new(field, Masks::<u32, 32>::new(field, dice), meter)),
        33..=64 => Box::new(Rounds::new(field, Masks::<u64, 64>::new(field, dice), meter)),
        65..=128 => Box::new(Rounds::new(field, Masks::<u128, 128>::new(field, dice), meter)),
        _ => Box::new(Rounds::new(field, Tallies::new(field, dice, &mut meter)?, meter)),
    })
}
