//! Counting by backtracking: pieces, the row split, and mirror symmetry.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::probe::{expected_seconds, random_descent};
use super::search::Counter;
use super::tree::{Prefix, Walk};
use crate::board::OpenSquares;
use crate::error::Result;
use crate::run::{Engine, Piece, Run, Sampler, lock};
use crate::simd::Path;

/// Checkpoints rely on these three, so they must not change: pieces are the prefixes of the deepest
/// level that has at most `MOST_PIECES` and leaves `PIECE_ROWS` rows, and come in families of `FAMILY`.
const MOST_PIECES: usize = 20_000;
const PIECE_ROWS: usize = 13;
const FAMILY: usize = 256;

/// With this many subtrees for each worker, none idles for long at the end.
const SUBTREES_A_WORKER: usize = 32;
/// The vector search takes over where this many rows offer a choice. Such a subtree is done in
/// milliseconds, so progress and cancelling are looked after above it.
const VECTOR_ROWS: usize = 12;

pub(crate) struct Backtrack {
    board: OpenSquares,
    path: Path,
    split_rows: Option<usize>,
    /// 2 where only one of each mirrored pair of solutions is searched for.
    weight: u128,
    roots: Vec<Prefix>,
    pieces: Vec<Piece>,
}

/// A piece whose subtrees are being counted, perhaps by several workers.
struct Tally {
    piece: usize,
    solutions: Mutex<u128>,
}

/// A subtree of a piece, which may be all of it.
struct Part {
    root: Prefix,
    cost: f64,
    tally: Arc<Tally>,
}

impl Backtrack {
    pub(crate) fn new(board: &OpenSquares, path: Path, split_rows: Option<usize>) -> Self {
        let is_mirrored = board.is_symmetric && board.n >= 2;
        let mut roots = if is_mirrored { mirrored_roots(board) } else { vec![Prefix::root(board)] };
        while roots.first().is_some_and(|root| root.depth() + PIECE_ROWS < board.n) {
            let children = roots.iter().flat_map(|root| root.children(board)).filter(Prefix::is_live);
            let deeper: Vec<_> = children.take(MOST_PIECES + 1).collect();
            if deeper.len() > MOST_PIECES {
                break;
            }
            roots = deeper;
        }
        let weight = if is_mirrored { 2 } else { 1 };
        let cost = expected_seconds(board) / roots.len() as f64;
        let pieces =
            (0..roots.len()).map(|number| Piece { family: number / FAMILY, size: 1, cost }).collect();
        Self { board: *board, path, split_rows, weight, roots, pieces }
    }

    /// The rows fixed in each task: as asked for, or else the fewest from two that keep `workers` busy.
    pub(crate) fn split_rows(&self, pending: &[usize], workers: usize) -> usize {
        let depth = self.roots.first().map_or(0, Prefix::depth);
        let rows = self.split_rows.unwrap_or_else(|| {
            let wanted = if workers > 1 { SUBTREES_A_WORKER * workers } else { 0 };
            let is_enough = |&rows: &usize| match rows <= depth {
                true => self.groups(pending, rows).count() >= wanted,
                false => {
                    pending.iter().flat_map(|&piece| self.parts(piece, rows)).take(wanted).count() == wanted
                }
            };
            let deepest = self.board.n.saturating_sub(VECTOR_ROWS - 2).max(2);
            (2..deepest).find(is_enough).unwrap_or(deepest)
        });
        rows.min(self.board.n)
    }

    /// The pending pieces that agree in their first `rows` rows.
    fn groups<'a>(&'a self, pending: &'a [usize], rows: usize) -> impl Iterator<Item = &'a [usize]> + Send {
        let start = move |piece: usize| self.roots[piece].path().iter().take(rows);
        pending.chunk_by(move |&a, &b| start(a).eq(start(b)))
    }

    /// The subtrees of `piece` that fix `rows` rows.
    fn parts(&self, piece: usize, rows: usize) -> impl Iterator<Item = Part> + Send {
        let mut walk = Walk::new(&self.board, self.roots[piece], rows);
        let mut tally = Some(Arc::new(Tally { piece, solutions: Mutex::new(0) }));
        std::iter::from_fn(move || {
            let (before, root) = (walk.passed(), walk.next()?);
            // The last part takes our own reference, so that whoever finishes last holds the only one.
            let tally = if walk.upcoming().is_some() { tally.clone()? } else { tally.take()? };
            Some(Part { root, cost: (walk.passed() - before) * self.pieces[piece].cost, tally })
        })
    }

    fn count_part(&self, counter: &mut Counter, part: Part, run: &Run) -> Result<()> {
        let (solutions, _) = search(&self.board, counter, part.root, part.cost, run)?;
        *lock(&part.tally.solutions) += solutions;
        if let Some(tally) = Arc::into_inner(part.tally) {
            run.finish(tally.piece, self.weight * *lock(&tally.solutions));
        }
        Ok(())
    }
}

impl Engine for Backtrack {
    fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    fn compute(&self, pending: &[usize], run: &Run) -> Result<()> {
        let rows = match run.pool.workers() {
            1 if self.split_rows.is_none() && self.board.n <= VECTOR_ROWS => 0,
            workers => self.split_rows(pending, workers),
        };
        let parts = |&piece: &usize| self.parts(piece, rows);
        let new_worker = || {
            let mut counter = Counter::new(self.path);
            move |part| self.count_part(&mut counter, part, run)
        };
        if self.roots.first().is_some_and(|root| rows > root.depth()) {
            return run.share(pending.iter().flat_map(parts), |_| Ok(new_worker()));
        }
        run.share(self.groups(pending, rows), |_| {
            let mut count = new_worker();
            Ok(move |group: &[usize]| group.iter().flat_map(parts).try_for_each(&mut count))
        })
    }

    fn sampler<'a>(&'a self, _: usize, run: &'a Run) -> Result<Sampler<'a>> {
        const DESCENTS: usize = 16;
        let (mut counter, depth) = (Counter::new(self.path), vector_depth(&self.board).saturating_sub(1));
        Ok(Box::new(move |piece, seed| {
            let (mut random, mut seconds) = (Xoshiro256PlusPlus::seed_from_u64(seed), 0.0);
            let descents = if self.roots[piece].depth() < depth { DESCENTS } else { 1 };
            for _ in 0..descents {
                let (root, likes) = random_descent(&self.board, self.roots[piece], depth, &mut random)
                    .last()
                    .expect("it has a root");
                let started = Instant::now();
                search(&self.board, &mut counter, root, 0.0, run)?;
                seconds += started.elapsed().as_secs_f64() * likes;
            }
            Ok(seconds / descents as f64)
        }))
    }

    fn memory(&self, workers: usize) -> u64 {
        (workers * Counter::memory(self.board.n) + size_of_val(&self.roots[..])) as u64
    }
}

/// One of each mirrored pair of solutions has its top queen left of the middle, or, with that queen
/// in the middle, the second one.
pub(super) fn mirrored_roots(board: &OpenSquares) -> Vec<Prefix> {
    let tops = Prefix::root(board).left_half(board.n).children(board);
    tops.map(|top| if 2 * usize::from(top.path()[0]) + 1 == board.n { top.left_half(board.n) } else { top })
        .collect()
}

fn vector_depth(board: &OpenSquares) -> usize {
    let mut choices = (0..board.n).rev().filter(|&row| board.rows[row].count_ones() > 1);
    choices.nth(VECTOR_ROWS).map_or(0, |row| row + 1)
}

/// The solutions and the partial boards below `root`, whose `cost` is reported bit by bit.
pub(super) fn search(
    board: &OpenSquares,
    counter: &mut Counter,
    root: Prefix,
    cost: f64,
    run: &Run,
) -> Result<(u128, u128)> {
    let depth = vector_depth(board).max(root.depth());
    let (mut walk, mut reported) = (Walk::new(board, root, depth), 0.0);
    counter.start(board, depth);
    while walk.upcoming().is_some() {
        run.check()?;
        walk.by_ref().take(64).filter(Prefix::is_live).for_each(|prefix| counter.add(&prefix));
        run.advance((walk.passed() - reported) * cost);
        reported = walk.passed();
    }
    let (solutions, visited) = counter.finish();
    Ok((solutions, visited + walk.visited()))
}
