//! Min-conflicts local search.
//!
//! Every row holds a column of its own. Its queen either stands there, attacked by none, or waits. A step
//! stands a waiting queen on a square with the fewest attackers, and those attackers wait in turn.

mod greedy;
mod placement;

use placement::Placement;

use super::dice::{Dice, round_from};
use super::field::Field;
use super::meter::Meter;
use crate::board::Square;
use crate::deduce::Opening;
use crate::error::{Error, Result};

/// How many waiting rows a step tries to trade columns with before it disturbs a standing queen.
const PARTNERS: usize = 32;
/// One step in this many takes any allowed square, to get out of a local minimum.
const NOISE: usize = 200;
/// Finding the queen on a diagonal takes a pass over the board, so it is a last resort above this size.
const LARGE: usize = 4096;
/// The fixed cost of a step, in squares looked at.
const STEP_WORK: usize = 16;

pub(super) fn bytes(n: usize) -> u64 {
    5 * n as u64
}

pub(super) fn search(field: &Field, seed: u64, meter: &Meter) -> Result<Vec<u32>> {
    let mut repair = Repair::new(field, seed, meter)?;
    if repair.advance(u64::MAX)? {
        return Ok(repair.into_board());
    }
    Err(Error::GaveUp(format!(
        "repair gave up after looking at {} squares; the constraint method can settle whether there is a solution",
        work_limit(field)
    )))
}

fn work_limit(field: &Field) -> u64 {
    let free = field.free as u64;
    free.pow(2).saturating_mul(20_000).min(1_000_000_000) + 100 * free
}

pub(super) struct Repair<'a> {
    field: &'a Field<'a>,
    placement: Placement,
    dice: Dice,
    meter: Meter,
    gives_up_at: u64,
    /// The square last vacated, which may not be taken straight back.
    vacated: Option<Square>,
    fewest_waiting: usize,
    steps_since_fewest: usize,
}

impl<'a> Repair<'a> {
    pub(super) fn new(field: &'a Field, seed: u64, meter: &Meter) -> Result<Self> {
        let (mut dice, mut meter) = (Dice::new(seed), meter.clone());
        let placement = greedy::place(field, &mut dice, &mut meter)?;
        Ok(Self {
            field,
            placement,
            dice,
            gives_up_at: meter.spent() + work_limit(field),
            meter,
            vacated: None,
            fewest_waiting: usize::MAX,
            steps_since_fewest: 0,
        })
    }

    /// Searches for about `work` more, or until its limit. Returns whether the board is solved.
    pub(super) fn advance(&mut self, work: u64) -> Result<bool> {
        let until = self.meter.spent().saturating_add(work).min(self.gives_up_at);
        while !self.placement.waiting().is_empty() && self.meter.spent() < until {
            if self.is_stuck() {
                // The old board goes first, so that two are never held at once.
                self.placement = Placement::default();
                self.placement = greedy::place(self.field, &mut self.dice, &mut self.meter)?;
                self.fewest_waiting = usize::MAX;
            } else {
                let work = self.step();
                self.meter.spend(STEP_WORK + work)?;
            }
        }
        Ok(self.placement.waiting().is_empty())
    }

    pub(super) fn into_board(self) -> Vec<u32> {
        self.placement.into_columns()
    }

    fn is_stuck(&mut self) -> bool {
        self.steps_since_fewest += 1;
        if self.placement.waiting().len() < self.fewest_waiting {
            (self.fewest_waiting, self.steps_since_fewest) = (self.placement.waiting().len(), 0);
        }
        self.steps_since_fewest as u64 > (self.field.free as u64).pow(2) * 10
    }

    /// Moves one waiting queen, and returns the work done.
    fn step(&mut self) -> usize {
        let (field, placement, waiting) = (self.field, &self.placement, self.placement.waiting());
        let slot = self.dice.below(waiting.len());
        let row = waiting[slot];
        // Trading columns with another row opens two squares: one along this row, one along its column.
        let along_row = self.dice.one_in(2);
        let target = |other: u32| match along_row {
            true => Square::new(row, placement.column(other)),
            false => Square::new(other, placement.column(row)),
        };
        // Twice the attackers, so that a diagonal can lose a tie.
        let diagonal_cost = if field.free > LARGE { 3 } else { 2 };
        let cost = |other: u32| {
            2 * u32::from(placement.stands(other))
                + diagonal_cost * placement.diagonal_attackers(target(other))
        };
        let is_allowed = |other: u32| field.allows(target(other)) && Some(target(other)) != self.vacated;

        let mut work = 0;
        let mut partners = round_from(slot, waiting.len()).take(PARTNERS).map(|slot| waiting[slot]);
        let mut best = partners.find(|&other| {
            work += 1;
            cost(other) == 0 && is_allowed(other)
        });
        if best.is_none() {
            // A square with one attacker is as good as the scan can hope for, and large boards have many.
            let good_enough = if self.dice.one_in(NOISE) && field.free <= LARGE { u32::MAX } else { 2 };
            let mut least = u32::MAX;
            for other in round_from(self.dice.below(field.free), field.free).map(|at| field.free_row(at)) {
                work += 1;
                if cost(other) < least && is_allowed(other) {
                    (best, least) = (Some(other), cost(other));
                    if least <= good_enough {
                        break;
                    }
                }
            }
        }

        let Some((other, square)) = best.map(|other| (other, target(other))) else {
            self.vacated = None;
            return work;
        };
        self.vacated = self.placement.evict(other);
        if self.placement.diagonal_attackers(square) > 0 {
            work += field.free / 4;
            self.vacated = self.placement.evict_attackers(square);
        }
        self.placement.trade_columns(row, other);
        self.placement.stand(square.row, slot);
        work
    }
}
