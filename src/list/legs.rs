//! Listing a puzzle one leg at a time.
//!
//! Row by row, a search may spend years below a prefix that leaves no room in some tight line further down.
//! So a puzzle's canonical order is cut into *legs*, each of them some neighbouring subtrees, and each is
//! searched in the way that a sample finds quicker: row by row, or by its tightest lines and then sorted.
//!
//! Short legs give the first boards soon, but each settles the tight lines anew. So a leg may take about as
//! long as all before it, as far as its solutions fit in memory.

use std::time::Instant;

use super::batch::Finder;
use super::sorted::{Key, Runner, Sorted};
use crate::backtrack::{Prefix, Sample, TAIL_ROWS, Tightest, Walk};
use crate::board::OpenSquares;
use crate::deduce::narrow;
use crate::error::Result;

/// What each worker may spend on the first leg. Like all times here, it is on the scale of the samples' guesses.
const FIRST_SECONDS: f64 = 1e-3;
/// What it takes to sort a solution and to write the rows that it shares with no other.
const SORT_SECONDS: f64 = 60e-9;
/// What it takes to start and to drain the vector search of one subtree.
const SUBTREE_SECONDS: f64 = 150e-9;
/// The most solutions that a leg is meant to have. There is room for twice as many, at 24 bytes each.
const MOST_SOLUTIONS: f64 = 1e6;
/// Cutting a leg with so few solutions would only repeat its search.
const FEW_SOLUTIONS: f64 = 64.0;
const SAMPLE: usize = 32;
/// Row by row is never more than this many times quicker.
const GREATEST_GAIN: f64 = 32.0;

/// Some neighbouring subtrees, each with its share of the listing.
pub(super) struct Leg {
    pub(super) subtrees: Vec<(Prefix, f64)>,
    pub(super) way: Way,
}

pub(super) enum Way {
    ByRows,
    Sorted(Vec<Key>),
}

pub(super) enum Attempt {
    /// A leg, and the time that it is meant to take.
    Taken(Way, f64),
    /// About so many times too much for one leg.
    TooLong(f64),
}

impl Finder {
    /// Tries `siblings` as one leg of at most about `seconds`, and searches them unless that is to go by rows.
    pub(super) fn attempt(
        &self,
        siblings: &[Prefix],
        seconds: f64,
        runner: Runner,
        report: impl Fn(f64),
    ) -> Result<Attempt> {
        if siblings[0].depth() + TAIL_ROWS >= self.board.n {
            return Ok(Attempt::Taken(Way::ByRows, 0.0));
        }
        let board = self.board_through(siblings);
        let narrowed = narrow(&board);
        if narrowed.has_closed_line() {
            return Ok(Attempt::Taken(Way::Sorted(Vec::new()), 0.0));
        }
        let sample = Tightest::new(board.n, self.instructions).sample(&narrowed, SAMPLE);
        let solutions = sample.live[board.n];
        let sorting = sample.partial_boards * Tightest::PLACEMENT_SECONDS + solutions * SORT_SECONDS;
        let may_wait = solutions < FEW_SOLUTIONS;
        if sorting > GREATEST_GAIN * seconds && !may_wait {
            return Ok(Attempt::TooLong(sorting / GREATEST_GAIN / seconds));
        }
        let (sample, depth) = (Sample::new(&board, Prefix::root(&board), board.n, SAMPLE), self.depth(1));
        let by_rows = sample.feared_seconds(&board, depth, 0) + sample.live[depth] * SUBTREE_SECONDS;
        if by_rows < sorting {
            return Ok(if by_rows <= seconds {
                Attempt::Taken(Way::ByRows, by_rows)
            } else {
                Attempt::TooLong(by_rows / seconds)
            });
        }
        let excess = (sorting / seconds).max(solutions / MOST_SOLUTIONS);
        if excess > 1.0 && !may_wait {
            return Ok(Attempt::TooLong(excess));
        }
        // A sample may miss any number of solutions, so a long leg goes on only while they really are few.
        let is_long = excess > 1.0;
        let room = if is_long { FEW_SOLUTIONS } else { 2.0 * MOST_SOLUTIONS.min(seconds / SORT_SECONDS) };
        Ok(match self.sort(&narrowed, room as usize, runner, report)? {
            Sorted::All(keys) => Attempt::Taken(Way::Sorted(keys), sorting),
            Sorted::TooMany(times) => Attempt::TooLong(if is_long { excess } else { times }),
        })
    }

    /// The board whose solutions are those of `siblings`.
    fn board_through(&self, siblings: &[Prefix]) -> OpenSquares {
        let mut board = self.board;
        for row in 0..siblings[0].depth() {
            board.rows[row] = siblings.iter().fold(0, |open, sibling| open | 1 << sibling.path()[row]);
        }
        board
    }
}

/// The rest of a puzzle's listing.
pub(super) struct Legs {
    pub(super) walk: Walk,
    /// The time that the legs so far were meant to take, and that which was lost on attempts at longer ones.
    spent: f64,
}

impl Legs {
    pub(super) fn new(walk: Walk) -> Self {
        Self { walk, spent: 0.0 }
    }

    /// Passes the next leg, and returns it. `report` hears the share of the walk that is done.
    pub(super) fn next(&mut self, finder: &Finder, runner: Runner, report: impl Fn(f64)) -> Result<Leg> {
        let seconds = self.spent + FIRST_SECONDS * runner.pool.workers() as f64;
        let mut subtrees = self.walk.upcoming_siblings();
        loop {
            (runner.check)()?;
            let (siblings, shares): (Vec<_>, Vec<f64>) = subtrees.iter().copied().unzip();
            let report = |done: f64| report(self.walk.passed() + done * shares.iter().sum::<f64>());
            let started = Instant::now();
            match finder.attempt(&siblings, seconds, runner, report)? {
                Attempt::TooLong(excess) => {
                    self.spent += started.elapsed().as_secs_f64();
                    subtrees = self.shorten(subtrees, excess);
                }
                Attempt::Taken(way, seconds) => {
                    self.spent += seconds;
                    subtrees.iter().for_each(|_| _ = self.walk.pass());
                    return Ok(Leg { subtrees, way });
                }
            }
        }
    }

    /// The first of the upcoming `subtrees`, or of their descendants, that are shorter by `excess` or by half.
    fn shorten(&mut self, mut subtrees: Vec<(Prefix, f64)>, excess: f64) -> Vec<(Prefix, f64)> {
        let mut wanted = subtrees.len() as f64 / excess.max(2.0);
        while wanted < 1.0 && self.walk.open() {
            subtrees = self.walk.upcoming_siblings();
            wanted *= subtrees.len() as f64;
        }
        subtrees.truncate((wanted as usize).max(1));
        subtrees
    }
}
