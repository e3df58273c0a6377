//! Depth-first search that can be paused, split in two, and resumed on any thread.

use super::board::{Board, Choice};
use crate::board::Square;
use crate::error::Result;
use crate::simd::{Kernel, Vector};
use crate::solve::meter::Meter;

/// What is left to search of one part of the tree.
#[derive(Clone)]
pub(super) struct Remainder {
    /// The queens placed so far.
    path: Vec<Choice>,
    /// Where the search goes on, below the path.
    next: Choice,
    /// The first this many choices stay: their alternatives belong to other branches.
    kept: usize,
}

pub(super) enum Explored {
    Solved(Vec<Square>),
    Exhausted,
    /// `fork` is the least depth at which an alternative is left, if there is any.
    Paused {
        rest: Remainder,
        fork: Option<usize>,
    },
}

impl Remainder {
    pub(super) fn root(line: usize) -> Self {
        Self { path: Vec::new(), next: Choice::first(line), kept: 0 }
    }

    /// Gives away the alternatives to the choice at `depth`.
    pub(super) fn split_off(&mut self, depth: usize) -> Self {
        self.kept = depth + 1;
        Self { path: self.path[..depth].to_vec(), next: self.path[depth].next(), kept: depth }
    }
}

/// One turn at a branch: up to `budget` placements. Unless it fails, `board` ends as it began.
pub(super) struct Visit<'a, B> {
    pub(super) branch: &'a Remainder,
    pub(super) board: &'a mut B,
    /// The length of a path that solves the board.
    pub(super) queens: usize,
    pub(super) budget: usize,
    pub(super) meter: &'a mut Meter,
}

impl<B: Board> Kernel for Visit<'_, B> {
    type Output = Result<Explored>;

    /// The boards are plain loops, which the compiler turns into whatever vectors are enabled.
    fn run<V: Vector>(self) -> Self::Output {
        V::enabled(
            #[inline(always)]
            || self.explore(),
        )
    }
}

impl<B: Board> Visit<'_, B> {
    #[inline(always)]
    fn explore(self) -> Result<Explored> {
        let Self { branch, board, queens, mut budget, meter } = self;
        let Remainder { mut path, mut next, kept } = branch.clone();
        for &choice in &path {
            meter.spend(board.work())?;
            board.place(choice);
        }
        while budget > 0 && path.len() < queens {
            if let Some(choice) = board.open_from(next) {
                budget -= 1;
                meter.spend(board.work())?;
                board.place(choice);
                path.push(choice);
                if path.len() == queens {
                    break;
                }
                if let Some(line) = board.tightest_line() {
                    next = Choice::first(line);
                    continue;
                }
            }
            let Some(&last) = path[kept..].last() else {
                unwind(board, &path, meter, |_, _| {})?;
                return Ok(Explored::Exhausted);
            };
            path.pop();
            board.undo();
            next = last.next();
        }

        if path.len() == queens {
            let mut squares = Vec::with_capacity(queens);
            unwind(board, &path, meter, |board, depth| squares.push(board.square(path[depth])))?;
            return Ok(Explored::Solved(squares));
        }
        let mut fork = None;
        unwind(board, &path, meter, |board, depth| {
            if depth >= kept && board.open_from(path[depth].next()).is_some() {
                fork = Some(depth);
            }
        })?;
        Ok(Explored::Paused { rest: Remainder { path, next, kept }, fork })
    }
}

/// Takes back every choice, and shows `visit` the board as it was before each.
#[inline(always)]
fn unwind<B: Board>(
    board: &mut B,
    path: &[Choice],
    meter: &mut Meter,
    mut visit: impl FnMut(&B, usize),
) -> Result<()> {
    for depth in (0..path.len()).rev() {
        board.undo();
        meter.spend(board.work())?;
        visit(board, depth);
    }
    Ok(())
}
