//! Sharing a search over threads, with a result that does not depend on them.
//!
//! In a round every branch gets the same number of placements, and the first branch in the list to find a
//! board wins. Unfinished branches then split near the root. That feeds the threads, and does what restarts
//! would: one bad early choice cannot hold up the search. Unlike a restart, it throws no work away.

use std::ops::ControlFlow;
use std::sync::Mutex;

use super::board::Board;
use super::branch::{Explored, Remainder, Visit};
use super::{Resumable, Round, bytes};
use crate::error::Result;
use crate::memory;
use crate::run::{Pool, in_order, lock};
use crate::simd::{Instructions, Simd};
use crate::solve::field::Field;
use crate::solve::meter::Meter;

/// The placements in a branch's first round. Forced moves can settle a huge board in fewer.
const FIRST_BUDGET: usize = 32;
/// The placements that a branch is given once rounds have grown, on top of a few for each free row.
const FULL_BUDGET: usize = 2048;
const MOST_BRANCHES: usize = 1024;
/// The most choices held by all branches together, unless two branches alone have more.
const MOST_CHOICES: usize = 1 << 19;
/// A round with less work than this is over before threads could start.
const WORTH_THREADS: usize = 16 * FULL_BUDGET;

pub(super) fn most_branches(free_rows: usize) -> usize {
    (MOST_CHOICES / free_rows.max(1)).clamp(2, MOST_BRANCHES)
}

pub(super) struct Rounds<'a, B> {
    field: &'a Field<'a>,
    meter: Meter,
    pool: Option<Pool>,
    root: B,
    /// Copies of the root that no worker is using.
    spare_boards: Mutex<Vec<B>>,
    branches: Vec<Remainder>,
    budget: usize,
}

impl<'a, B: Board> Rounds<'a, B> {
    pub(super) fn new(field: &'a Field, root: B, meter: Meter) -> Self {
        // A board with no free row has no line to choose, and is solved as it stands.
        let line = if field.free == 0 { Some(0) } else { root.tightest_line() };
        let branches = line.map(Remainder::root).into_iter().collect();
        let spare_boards = Mutex::default();
        Self { field, meter, pool: None, root, spare_boards, branches, budget: FIRST_BUDGET }
    }

    fn work(&self) -> usize {
        (self.branches.len() * self.budget).saturating_mul(self.root.work())
    }

    fn start_threads_if_worthwhile(&mut self) -> Result<()> {
        if self.pool.is_none() && self.branches.len() > 1 && self.work() >= WORTH_THREADS {
            let (supervisor, field) = (&self.meter.supervisor, self.field);
            let threads = supervisor.chosen_threads().unwrap_or(1)..=supervisor.threads()?;
            let bytes = |threads: usize| bytes(field.puzzle, threads.min(most_branches(field.free)));
            let threads = memory::most_threads(threads, bytes, || format!("solving n = {}", field.n))?;
            self.pool = Some(supervisor.pool_of(threads)?);
        }
        Ok(())
    }

    /// Explores the branches in order, as far as the first that is solved or fails.
    fn explore_all(&self, simd: Instructions) -> Vec<Result<Explored>> {
        let new_worker = |_| {
            let mut meter = self.meter.clone();
            move |branch| {
                let spare = lock(&self.spare_boards).pop();
                let mut board = spare.unwrap_or_else(|| self.root.clone());
                let (queens, budget) = (self.field.free, self.budget);
                let explored =
                    simd.run(Visit { branch, board: &mut board, queens, budget, meter: &mut meter });
                // Otherwise the board still has the branch's queens on it.
                if matches!(explored, Ok(Explored::Exhausted | Explored::Paused { .. })) {
                    lock(&self.spare_boards).push(board);
                }
                explored
            }
        };
        let mut results = Vec::new();
        in_order(self.pool.as_ref().unwrap_or(&Pool::Inline), self.branches.iter(), new_worker, |explored| {
            let is_last = matches!(explored, Ok(Explored::Solved(_)) | Err(_));
            results.push(explored);
            if is_last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        results
    }
}

impl<B: Board> Resumable for Rounds<'_, B> {
    fn round(&mut self) -> Result<Round> {
        self.meter.check_at(0, 1)?;
        self.start_threads_if_worthwhile()?;
        let work = self.work() as u64;
        let mut paused = Vec::new();
        for explored in self.explore_all(Simd::Auto.instructions()?) {
            match explored? {
                Explored::Solved(queens) => return Ok(Round::Settled(Some(self.field.board_with(queens)))),
                Explored::Exhausted => {}
                Explored::Paused { rest, fork } => paused.push((rest, fork)),
            }
        }

        let full_budget = FULL_BUDGET + 4 * self.field.free;
        let room = if self.budget == full_budget { most_branches(self.field.free) - paused.len() } else { 0 };
        self.budget = full_budget.min(self.budget.saturating_mul(16));
        let forks = paused.iter_mut().filter_map(|(rest, fork)| Some(rest.split_off((*fork)?)));
        // New branches go first: a fresh start is likelier to succeed than one that has been struggling.
        self.branches = forks.take(room).collect();
        self.branches.extend(paused.into_iter().map(|(rest, _)| rest));
        Ok(if self.branches.is_empty() { Round::Settled(None) } else { Round::Unsettled { work } })
    }
}
