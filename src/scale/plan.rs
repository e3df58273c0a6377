//! Checking an experiment's options, and settling what it will run.

use super::{Machine, Scale};
use crate::backtrack::{self, Backtrack};
use crate::board::{OpenSquares, Puzzle};
use crate::checkerboard;
use crate::count::{Count, CountMethod, faster};
use crate::error::{Error, Result};
use crate::run::{Pool, Schedule, default_threads};
use crate::simd::Instructions;

/// Every subtree's time is kept, so their number is bounded.
const MOST_SUBTREES: usize = 1_000_000;
const MOST_REPEATS: usize = 1000;

pub(super) struct Plan {
    pub(super) machine: Machine,
    pub(super) instructions: Instructions,
    /// From the fewest.
    pub(super) threads: Vec<usize>,
    pub(super) schedules: Vec<Schedule>,
    pub(super) stages: Vec<Stage>,
}

/// What is run for one board size.
pub(super) struct Stage {
    pub(super) board: OpenSquares,
    pub(super) method: CountMethod,
    pub(super) splits: Vec<Option<usize>>,
    /// A guess at one thread's seconds.
    pub(super) cost: f64,
    /// For weak scaling, the pieces of each share.
    pub(super) shares: Option<Vec<Vec<usize>>>,
}

impl Plan {
    pub(super) fn new(scale: &Scale) -> Result<Self> {
        validate(scale)?;
        let (instructions, threads) = (scale.simd.instructions()?, thread_counts(scale));
        let stage = |n| Stage::new(scale, n, instructions, threads[threads.len() - 1]);
        let stages = scale.sizes.clone().map(stage).collect::<Result<_>>()?;
        let machine = Machine::describe(instructions.simd());
        Ok(Self { machine, instructions, threads, schedules: schedules(scale), stages })
    }

    pub(super) fn most_threads(&self) -> usize {
        self.threads[self.threads.len() - 1]
    }
}

fn validate(scale: &Scale) -> Result<()> {
    let invalid = |reason: &str| Err(Error::Invalid(reason.into()));
    if scale.sizes.is_empty() {
        return invalid("the range of sizes is reversed");
    }
    if !(1..=MOST_REPEATS).contains(&scale.repeats) {
        return invalid(&format!("the number of repeats must be from 1 to {MOST_REPEATS}"));
    }
    if [&scale.thread_counts, &scale.splits].into_iter().flatten().any(Vec::is_empty)
        || scale.schedules.as_ref().is_some_and(Vec::is_empty)
    {
        return invalid("a list of threads, splits or schedules is empty");
    }
    if scale.splits.is_some() && !matches!(scale.method, CountMethod::Auto | CountMethod::Backtrack) {
        return invalid("only backtracking splits rows; leave out the splits or the method");
    }
    if scale.is_weak && scale.compares_sizes() {
        return invalid("weak scaling shares out the count of one board; give one size, not a range");
    }
    scale.splits.iter().flatten().try_for_each(|&rows| backtrack::validate_split(Some(rows)))?;
    scale.thread_counts.iter().flatten().try_for_each(|&threads| Pool::validate(Some(threads)))?;
    OpenSquares::new(&Puzzle::new(*scale.sizes.end())?).map(drop)
}

fn thread_counts(scale: &Scale) -> Vec<usize> {
    let cores = default_threads();
    let doublings =
        std::iter::successors(Some(1), |threads| Some(2 * threads)).take_while(|&threads| threads < cores);
    let mut threads = match &scale.thread_counts {
        Some(counts) => counts.clone(),
        None => doublings.filter(|_| !scale.compares_sizes()).chain([cores]).collect(),
    };
    threads.extend((!scale.compares_sizes()).then_some(1));
    threads.sort_unstable();
    threads.dedup();
    threads
}

/// Each once, in the order given.
fn schedules(scale: &Scale) -> Vec<Schedule> {
    let Some(given) = &scale.schedules else {
        return vec![if scale.splits.is_some() { Schedule::Queue } else { Schedule::Steal }];
    };
    (0..given.len()).filter(|&at| !given[..at].contains(&given[at])).map(|at| given[at]).collect()
}

impl Stage {
    fn new(scale: &Scale, n: usize, instructions: Instructions, most_threads: usize) -> Result<Self> {
        let board = OpenSquares::new(&Puzzle::new(n)?)?;
        let method = match scale.method {
            CountMethod::Auto if scale.splits.is_none() => faster(&board),
            CountMethod::Auto => CountMethod::Backtrack,
            method => method,
        };
        let splits = match method {
            CountMethod::Backtrack => splits(scale, &board, instructions, most_threads)?,
            _ => vec![None],
        };
        let cost = match method {
            CountMethod::Backtrack | CountMethod::Constraint => backtrack::expected_seconds(&board),
            _ => checkerboard::expected_seconds(&board),
        };
        let shares = scale.is_weak.then(|| shares(scale, n, method, most_threads)).transpose()?;
        Ok(Self { board, method, splits, cost: cost + 1e-4, shares })
    }
}

fn splits(
    scale: &Scale,
    board: &OpenSquares,
    instructions: Instructions,
    most_threads: usize,
) -> Result<Vec<Option<usize>>> {
    let (n, engine) = (board.n, Backtrack::new(board, instructions, None));
    let mut splits = scale.splits.clone().unwrap_or_else(|| vec![engine.default_split(most_threads)]);
    splits.iter_mut().for_each(|rows| *rows = n.max(1).min(*rows));
    splits.sort_unstable();
    splits.dedup();
    match splits.iter().find(|&&rows| engine.count_subtrees(rows, MOST_SUBTREES + 1) > MOST_SUBTREES) {
        Some(rows) => Err(Error::TooLarge(format!(
            "{rows} split rows at n = {n} are past the limit of {MOST_SUBTREES} timed subtrees"
        ))),
        None => Ok(splits.into_iter().map(Some).collect()),
    }
}

/// The shares are the shards that so many machines would count.
fn shares(scale: &Scale, n: usize, method: CountMethod, count: usize) -> Result<Vec<Vec<usize>>> {
    let owners = Count::new(Puzzle::new(n)?).method(method).simd(scale.simd).owners(count as u32)?;
    let mut shares = vec![Vec::new(); count];
    owners.iter().enumerate().for_each(|(piece, owner)| shares[owner.index() as usize].push(piece));
    if shares.iter().any(Vec::is_empty) {
        return Err(Error::Invalid(format!(
            "n = {n} has too few pieces for {count} equal shares; choose a larger board or fewer threads"
        )));
    }
    Ok(shares)
}
