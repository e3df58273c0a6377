//! Counting by backtracking: pieces, the row split, and mirror symmetry.

use std::ops::ControlFlow;
use std::time::Instant;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::probe::{NODE_SECONDS, Sample, expected_seconds, random_descent};
use super::search::Counter;
use super::tree::{Node, Prefix, STEP_ROWS, STEPS, Walk};
use crate::board::OpenSquares;
use crate::error::Result;
use crate::run::{
    Access, Check, Engine, Part, Piece, Pieces, Probe, Slice, Step, Supervisor, Task, in_order,
};
use crate::simd::Instructions;

/// Checkpoints rely on these three, so they must not change: pieces are the prefixes of the deepest
/// level that has at most `MOST_PIECES` and leaves `PIECE_ROWS` rows with a choice. They come in families of `FAMILY`.
const MOST_PIECES: usize = 20_000;
const PIECE_ROWS: usize = 13;
const FAMILY: usize = 256;

/// With this many subtrees for each worker, none idles for long at the end.
const SUBTREES_A_WORKER: usize = 32;
/// The vector search takes over where this many rows offer a choice. Such a subtree is done in
/// milliseconds, so saving, stealing and stopping are looked after above it.
const VECTOR_ROWS: usize = 12;
/// A slice ends after so many partial boards on vectors, or so many subtrees: a few milliseconds either way.
const SLICE_NODES: u128 = 1 << 24;
const SLICE_SUBTREES: usize = 1 << 15;

pub(crate) struct Backtrack {
    board: OpenSquares,
    instructions: Instructions,
    split_rows: Option<usize>,
    /// The rows that are filled where the vector search takes over.
    vector_depth: usize,
    /// 2 where only one of each mirrored pair of solutions is searched for.
    weight: u128,
    roots: Vec<Prefix>,
    pieces: Vec<Piece>,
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
        let piece = |number| Piece { family: number / FAMILY, size: 1, steps: STEPS, cost };
        let pieces = (0..roots.len()).map(piece).collect();
        let vector_depth = depth_leaving(board, VECTOR_ROWS);
        Self { board: *board, instructions, split_rows, vector_depth, weight, roots, pieces }
    }

    /// What one core may take to count a puzzle, from a sample of `width` prefixes on each level.
    pub(crate) fn feared_seconds(board: &OpenSquares, width: usize) -> f64 {
        let sample = Sample::new(board, Prefix::root(board), board.n, width);
        sample.feared_seconds(board, depth_leaving(board, VECTOR_ROWS), board.fixed_rows())
    }

    /// The same pieces, cut into other subtrees for the vector search.
    pub(crate) fn split_otherwise(self) -> Self {
        let depth = self.vector_depth.max(self.roots.first().map_or(0, Prefix::depth));
        Self { vector_depth: self.board.n.min(depth + 1), ..self }
    }

    /// The fewest rows to fix, from two, that keep `workers` busy.
    pub(crate) fn default_split(&self, workers: usize) -> usize {
        self.split_for(&self.whole_pieces(), workers)
    }

    /// The number of subtrees that fixing `rows` makes, if that is at most `most`.
    pub(crate) fn count_subtrees(&self, rows: usize, most: usize) -> usize {
        self.subtrees(&self.whole_pieces(), rows).take(most).count()
    }

    fn whole_pieces(&self) -> Vec<Part> {
        (0..self.roots.len()).map(|piece| Part { piece, steps: 0..STEPS }).collect()
    }

    fn split_for(&self, pending: &[Part], workers: usize) -> usize {
        let wanted = if workers > 1 { SUBTREES_A_WORKER * workers } else { 0 };
        let deepest = depth_leaving(&self.board, VECTOR_ROWS - 2).max(2);
        (2..deepest)
            .find(|&rows| self.subtrees(pending, rows).take(wanted).count() == wanted)
            .unwrap_or(deepest)
    }

    /// What is `pending` of each subtree that fixes `rows` rows: one or more pieces, or part of one.
    fn subtrees<'a>(
        &'a self,
        pending: &'a [Part],
        rows: usize,
    ) -> Box<dyn Iterator<Item = Vec<Part>> + Send + 'a> {
        if self.roots.first().is_some_and(|root| rows > root.depth()) {
            return Box::new(
                pending.iter().flat_map(move |part| self.cut(part, rows)).map(|part| vec![part]),
            );
        }
        let start = move |part: &Part| &self.roots[part.piece].path()[..rows];
        Box::new(pending.chunk_by(move |a, b| start(a) == start(b)).map(<[Part]>::to_vec))
    }

    /// Cuts `part` wherever its first `rows` rows change.
    fn cut(&self, part: &Part, rows: usize) -> impl Iterator<Item = Part> + Send {
        let mut walk = self.walk(part, rows.min(self.roots[part.piece].depth() + STEP_ROWS));
        let mut start = part.steps.start;
        std::iter::from_fn(move || {
            walk.next();
            let steps = start..self.next_step(part, &walk);
            start = steps.end;
            (!steps.is_empty()).then_some(Part { piece: part.piece, steps })
        })
    }

    /// A walk over `part` that stops at `depth`, or at the piece's root if that is deeper.
    fn walk(&self, part: &Part, depth: usize) -> Walk {
        let root = self.roots[part.piece];
        Walk::within(&self.board, root, &part.steps, depth.max(root.depth()))
    }

    /// The first step of `part` that its `walk` has not passed.
    fn next_step(&self, part: &Part, walk: &Walk) -> Step {
        walk.upcoming().map_or(part.steps.end, |prefix| prefix.steps(&self.roots[part.piece]).start)
    }
}

impl Pieces for Backtrack {
    fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    fn definition(&self) -> Vec<u32> {
        let root = |root: &Prefix| [root.columns, root.falling, root.rising, root.open];
        let rows = self.board.rows[..self.board.n].iter().copied();
        rows.chain([self.weight as u32]).chain(self.roots.iter().flat_map(root)).collect()
    }

    fn share(&self, part: &Part) -> f64 {
        self.walk(part, 0).left()
    }

    fn memory(&self, _: &[usize], workers: usize, _: Access) -> u64 {
        (workers * Counter::memory(self.board.n) + size_of_val(&self.roots[..])) as u64
    }
}

impl Engine for Backtrack {
    type Worker = Counter;
    type Shared = ();

    fn tasks<'a>(
        &'a self,
        pending: &'a [Part],
        workers: usize,
    ) -> impl Iterator<Item = Task<()>> + Send + 'a {
        let rows = match (self.split_rows, workers) {
            (Some(rows), _) => rows,
            (None, 1) => 0,
            (None, workers) => self.split_for(pending, workers),
        };
        self.subtrees(pending, rows.min(self.board.n)).map(|parts| Task { parts, shared: () })
    }

    fn worker(&self, _: usize, _: bool) -> Result<Counter> {
        Ok(Counter::new(self.instructions))
    }

    fn advance(&self, counter: &mut Counter, (): &(), part: &Part, _: f64, _: Check) -> Result<Slice> {
        let mut walk = self.walk(part, self.vector_depth);
        let value = self.weight * search_slice(&self.board, counter, &mut walk);
        // A sample of a puzzle's tree may miss nearly all of it.
        let effort = self.board.is_symmetric.then(|| counter.visited() as f64 * NODE_SECONDS);
        Ok(Slice { end: self.next_step(part, &walk), value, effort })
    }

    fn middle(&self, part: &Part) -> Option<Step> {
        let halfway = self.walk(part, self.vector_depth).halfway()?;
        Some(halfway.steps(&self.roots[part.piece]).start)
    }

    fn sample(&self, counter: &mut Counter, Probe { piece, seed, .. }: Probe, check: Check) -> Result<f64> {
        const DESCENTS: usize = 16;
        let depth = depth_leaving(&self.board, PIECE_ROWS);
        let (mut random, mut seconds) = (Xoshiro256PlusPlus::seed_from_u64(seed), 0.0);
        let descents = if self.roots[piece].depth() < depth { DESCENTS } else { 1 };
        for _ in 0..descents {
            let (root, likes) = random_descent(&self.board, self.roots[piece], depth, &mut random);
            let started = Instant::now();
            nodes_below(&self.board, counter, root, check)?;
            seconds += started.elapsed().as_secs_f64() * likes;
        }
        Ok(seconds / descents as f64)
    }
}

/// The nodes of the plain search tree of an empty board, its root included.
pub(crate) fn partial_boards(
    board: &OpenSquares,
    instructions: Instructions,
    supervisor: &Supervisor,
) -> Result<u128> {
    let mut total = Ok(1 + board.n as u128);
    let new_worker = |_| {
        let mut counter = Counter::new(instructions);
        move |root| nodes_below(board, &mut counter, root, &|| supervisor.check())
    };
    in_order(&supervisor.pool()?, mirrored_roots(board).into_iter(), new_worker, |nodes| {
        match (nodes, &mut total) {
            (Ok(nodes), Ok(total)) => *total += 2 * nodes,
            (failure, total) => *total = failure,
        }
        if total.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    total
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

/// Moves `walk` on for a few milliseconds, and returns the solutions that it passed.
fn search_slice(board: &OpenSquares, counter: &mut Counter, walk: &mut Walk) -> u128 {
    let (depth, fixed_rows) = (walk.depth(), board.fixed_rows());
    // The vector search takes roots of one depth, so a deeper one, from the edge of a part, goes alone.
    if let Some(root) = walk.upcoming().filter(|root| root.depth() > depth) {
        counter.start_without(board, root.depth(), fixed_rows);
        counter.add(&root);
        walk.pass();
        return counter.finish();
    }
    counter.start_without(board, depth, fixed_rows);
    for _ in 0..SLICE_SUBTREES {
        if counter.visited() > SLICE_NODES || walk.upcoming().is_none_or(|root| root.depth() > depth) {
            break;
        }
        walk.next().iter().filter(|root| root.is_live()).for_each(|root| counter.add(root));
    }
    counter.finish()
}

/// Searches the subtree of `root`, and returns the number of its partial boards.
fn nodes_below(board: &OpenSquares, counter: &mut Counter, root: Prefix, check: Check) -> Result<u128> {
    let mut walk = Walk::new(board, root, depth_leaving(board, VECTOR_ROWS).max(root.depth()));
    let mut nodes = 0;
    while walk.upcoming().is_some() {
        check()?;
        search_slice(board, counter, &mut walk);
        nodes += counter.visited();
    }
    Ok(nodes + walk.visited())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Puzzle;
    use crate::simd::Simd;

    /// Cuts a piece at many steps, shallow and deep, live and dead, and counts the parts a slice at a time.
    #[test]
    fn any_cuts_of_a_piece_add_up_to_it() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
        let blocked = Puzzle::new(15).unwrap().with_queens([(2, 6)]).unwrap().with_blocked([(4, 0)]).unwrap();
        for puzzle in [Puzzle::new(1).unwrap(), Puzzle::new(7).unwrap(), Puzzle::new(15).unwrap(), blocked] {
            let board = OpenSquares::new(&puzzle).unwrap();
            let engine = Backtrack::new(&board, Simd::Auto.instructions().unwrap(), None);
            let (piece, mut counter) = (engine.roots.len() / 2, Counter::new(engine.instructions));
            let mut value = |mut part: Part| {
                let mut sum = 0;
                while !part.steps.is_empty() {
                    let middle = engine.middle(&part);
                    assert!(middle.is_none_or(|middle| middle > part.steps.start && middle < part.steps.end));
                    let slice = engine.advance(&mut counter, &(), &part, 0.0, &|| Ok(())).unwrap();
                    (part.steps.start, sum) = (slice.end, sum + slice.value);
                }
                sum
            };
            let root = engine.roots[piece];
            let cut = |depth| random_descent(&board, root, depth % (board.n + 1), &mut random).0.steps(&root);
            let mut cuts: Vec<_> =
                (0..200).map(cut).flat_map(|steps| [steps.start, steps.start + 1]).collect();
            cuts.extend([0, STEPS]);
            cuts.sort_unstable();
            let parts =
                cuts.windows(2).map(|ends| value(Part { piece, steps: ends[0]..ends[1] })).sum::<u128>();
            assert!(parts > 0 && parts == value(Part { piece, steps: 0..STEPS }), "n = {}", board.n);
        }
    }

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
