//! A steady-state genetic algorithm over permutations.
//!
//! Each child has two parents, picked by tournament. It is the first parent with a stretch of rows taken
//! from the second, and then a mutation. It replaces the loser of another tournament, unless it is worse.

mod individual;

use individual::Individual;

use super::dice::Dice;
use super::field::Field;
use super::meter::Meter;
use crate::error::{Error, Result};

const POPULATION: usize = 32;
const TOURNAMENT: usize = 4;
/// For each free row: the children with no new best after which the population is replaced.
const PATIENCE: u64 = 500;
/// For each free row: the children after which the search gives up.
const LIMIT: u64 = 50_000;

pub(super) fn bytes(n: usize) -> u64 {
    (POPULATION as u64 + 2) * Individual::bytes(n)
}

pub(super) fn search(field: &Field, seed: u64, meter: &mut Meter) -> Result<Vec<u32>> {
    let mut dice = Dice::new(seed);
    let limit = LIMIT * field.free as u64;
    let mut children = 0;
    while children <= limit {
        let mut population = Population::random(field, &mut dice, meter)?;
        let mut restart_at = children + PATIENCE * field.free as u64;
        while population.best().clashes() > 0 && children <= restart_at.min(limit) {
            meter.spend(field.n)?;
            children += 1;
            if population.breed(field, &mut dice) {
                restart_at = children + PATIENCE * field.free as u64;
            }
        }
        if population.best().clashes() == 0 {
            return Ok(field.board_with(population.best().queens(field)));
        }
    }
    Err(Error::GaveUp(format!(
        "genetic gave up after {limit} children; the constraint method can settle whether there is a solution"
    )))
}

struct Population {
    members: Vec<Individual>,
    best: usize,
    /// Where the next child is made, so that breeding allocates nothing.
    child: Individual,
}

impl Population {
    fn random(field: &Field, dice: &mut Dice, meter: &mut Meter) -> Result<Self> {
        let members: Vec<_> =
            (0..POPULATION).map(|_| Individual::random(field, dice, meter)).collect::<Result<_>>()?;
        let best = (0..POPULATION).min_by_key(|&member| members[member].clashes()).unwrap_or(0);
        Ok(Self { child: members[0].clone(), members, best })
    }

    fn best(&self) -> &Individual {
        &self.members[self.best]
    }

    /// Makes one child, and returns whether it is the best so far.
    fn breed(&mut self, field: &Field, dice: &mut Dice) -> bool {
        let [(mother, _), (father, _), (_, loser)] = [(); 3].map(|()| self.tournament(dice));
        self.child.copy_from(&self.members[mother]);
        self.child.cross_with(&self.members[father], field, dice);
        self.child.mutate(field, dice);

        let is_best = self.child.clashes() < self.best().clashes();
        if self.child.clashes() <= self.members[loser].clashes() {
            std::mem::swap(&mut self.child, &mut self.members[loser]);
        }
        if is_best {
            self.best = loser;
        }
        is_best
    }

    /// The fittest and the least fit of a few members drawn at random.
    fn tournament(&self, dice: &mut Dice) -> (usize, usize) {
        let mut entrants = [(); TOURNAMENT].map(|()| dice.below(POPULATION));
        entrants.sort_by_key(|&member| self.members[member].clashes());
        (entrants[0], entrants[TOURNAMENT - 1])
    }
}
