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
use crate::run::{Cancel, Engine, Ledger, Piece, Pool, Run, Sampler, Values, lock};
use crate::simd::Instructions;

/// Checkpoints rely on these three, so they must not change: pieces are the prefixes of the deepest
/// level that has at most `MOST_PIECES` and leaves `PIECE_ROWS` rows with a choice. They come in families of `FAMILY`.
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
    instructions: Instructions,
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
    pub(crate) fn new(board: &OpenSquares, instructions: Instructions, split_rows: Option<usize>) -> Self {
        let is_mirrored = board.is_symmetric && board.n >= 2;
        let mut roots = if is_mirrored { mirrored_roots(board) } else { vec![Prefix::root(board)] };
        while roots.first().is_some_and(|root| root.depth() < depth_leaving(board, PIECE_ROWS)) {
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
        Self { board: *board, instructions, split_rows, weight, roots, pieces }
    }

    /// The fewest rows to fix, from two, that keep `workers` busy.
    pub(crate) fn default_split(&self, workers: usize) -> usize {
        self.split_for(&(0..self.roots.len()).collect::<Vec<_>>(), workers)
    }

    /// The number of subtrees that fixing `rows` makes, if that is at most `most`.
    pub(crate) fn subtrees(&self, rows: usize, most: usize) -> usize {
        self.tasks(&(0..self.roots.len()).collect::<Vec<_>>(), rows, most)
    }

    fn split_for(&self, pending: &[usize], workers: usize) -> usize {
        let wanted = if workers > 1 { SUBTREES_A_WORKER * workers } else { 0 };
        let deepest = depth_leaving(&self.board, VECTOR_ROWS - 2).max(2);
        (2..deepest).find(|&rows| self.tasks(pending, rows, wanted) == wanted).unwrap_or(deepest)
    }

    fn tasks(&self, pending: &[usize], rows: usize, most: usize) -> usize {
        match self.cuts_pieces(rows) {
            true => pending.iter().flat_map(|&piece| self.parts(piece, rows)).take(most).count(),
            false => self.groups(pending, rows).take(most).count(),
        }
    }

    /// Whether a subtree with `rows` fixed is part of a piece, rather than one or more whole pieces.
    fn cuts_pieces(&self, rows: usize) -> bool {
        self.roots.first().is_some_and(|root| rows > root.depth())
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
        let rows = match (self.split_rows, run.pool.workers()) {
            (Some(rows), _) => rows.min(self.board.n),
            (None, 1) => 0,
            (None, workers) => self.split_for(pending, workers).min(self.board.n),
        };
        let parts = |&piece: &usize| self.parts(piece, rows);
        let new_worker = || {
            let mut counter = Counter::new(self.instructions);
            move |part| self.count_part(&mut counter, part, run)
        };
        if self.cuts_pieces(rows) {
            return run.share(pending.iter().flat_map(parts), |_| Ok(new_worker()));
        }
        run.share(self.groups(pending, rows), |_| {
            let mut count = new_worker();
            Ok(move |group: &[usize]| group.iter().flat_map(parts).try_for_each(&mut count))
        })
    }

    fn sampler<'a>(&'a self, _: usize, run: &'a Run) -> Result<Sampler<'a>> {
        const DESCENTS: usize = 16;
        let (mut counter, depth) = (Counter::new(self.instructions), depth_leaving(&self.board, PIECE_ROWS));
        Ok(Box::new(move |piece, seed| {
            let (mut random, mut seconds) = (Xoshiro256PlusPlus::seed_from_u64(seed), 0.0);
            let descents = if self.roots[piece].depth() < depth { DESCENTS } else { 1 };
            for _ in 0..descents {
                let (root, likes) = random_descent(&self.board, self.roots[piece], depth, &mut random);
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

/// The nodes of the plain search tree of an empty board, its root included.
pub(crate) fn partial_boards(
    board: &OpenSquares,
    instructions: Instructions,
    pool: &Pool,
    cancel: &Cancel,
) -> Result<u128> {
    let ledger = Ledger::new(Instant::now(), Values::new());
    let (run, total) = (Run::new(pool, cancel, &ledger), Mutex::new(1 + board.n as u128));
    let visit = |root| {
        let (_, visited) = search(board, &mut Counter::new(instructions), root, 0.0, &run)?;
        *lock(&total) += 2 * visited;
        Ok(())
    };
    run.share(mirrored_roots(board).into_iter(), |_| Ok(visit))?;
    Ok(*lock(&total))
}

/// One of each mirrored pair of solutions has its top queen left of the middle, or, with that queen
/// in the middle, the second one.
fn mirrored_roots(board: &OpenSquares) -> Vec<Prefix> {
    let tops = Prefix::root(board).left_half(board.n).children(board);
    tops.map(|top| if 2 * usize::from(top.path()[0]) + 1 == board.n { top.left_half(board.n) } else { top })
        .collect()
}

/// The least depth below which at most `rows` rows have a choice of squares.
fn depth_leaving(board: &OpenSquares, rows: usize) -> usize {
    let mut choices = (0..board.n).rev().filter(|&row| board.rows[row].count_ones() > 1);
    choices.nth(rows).map_or(0, |row| row + 1)
}

/// The solutions and the partial boards below `root`, whose `cost` is reported bit by bit.
fn search(
    board: &OpenSquares,
    counter: &mut Counter,
    root: Prefix,
    cost: f64,
    run: &Run,
) -> Result<(u128, u128)> {
    let depth = depth_leaving(board, VECTOR_ROWS).max(root.depth());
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Puzzle;
    use crate::simd::Simd;

    /// Checkpoints number pieces in this way.
    #[test]
    fn the_pieces_of_large_boards_are_those_of_format_1() {
        let found = [17, 20, 28, 32].map(|n| {
            let board = OpenSquares::new(&Puzzle::new(n).unwrap()).unwrap();
            let roots = Backtrack::new(&board, Simd::Auto.instructions().unwrap(), None).roots;
            format!("{} {:?}", roots.len(), roots[1000].path())
        });
        assert_eq!(
            found,
            ["13510 [0, 10, 4, 16]", "2482 [3, 18, 14]", "7850 [1, 20, 8]", "12238 [1, 9, 28]"]
        );
    }
}
