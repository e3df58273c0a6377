//! Counting by the constraint method: its pieces and steps.

use std::time::Instant;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Placement, Search, Tightest};
use crate::backtrack::probe::random_descent;
use crate::backtrack::tree::{Node, STEP_ROWS, STEPS, Walk, steps_of};
use crate::board::OpenSquares;
use crate::error::Result;
use crate::run::{Access, Check, Engine, Part, Piece, Pieces, Probe, Slice, Step, Task};
use crate::simd::Instructions;

/// Checkpoints rely on these three, so they must not change: pieces are the placements of the deepest level
/// that has at most `MOST_PIECES` and leaves `PIECE_ROWS` rows. They come in families of `FAMILY`.
const MOST_PIECES: usize = 4096;
const PIECE_ROWS: usize = 13;
const FAMILY: usize = 256;

/// The width of the sample that prices the pieces.
const SAMPLE: usize = 32;
/// The placements in a slice: a few milliseconds.
const SLICE_PLACEMENTS: u64 = 1 << 17;
/// A subtree with no more rows than this is not worth stealing from.
const FEWEST_SHARED_ROWS: usize = 9;
/// The tasks that each worker gets, if there are enough pieces.
const TASKS_A_WORKER: usize = 32;

pub(crate) struct Constraint {
    tree: Tightest,
    roots: Vec<Placement>,
    pieces: Vec<Piece>,
    definition: Vec<u32>,
}

impl Constraint {
    pub(crate) fn new(board: &OpenSquares, instructions: Instructions) -> Self {
        let tree = Tightest::new(board.n, instructions);
        let roots = tree.level(board, MOST_PIECES, PIECE_ROWS);
        let cost =
            tree.sample(board, SAMPLE).partial_boards * Tightest::PLACEMENT_SECONDS / roots.len() as f64;
        let piece = |number| Piece { family: number / FAMILY, size: 1, steps: STEPS, cost };
        let paths = roots.iter().flat_map(|root| root.path().iter().copied().chain([root.line as u8]));
        let definition = board.rows[..board.n].iter().copied().chain(paths.map(u32::from)).collect();
        Self { tree, pieces: (0..roots.len()).map(piece).collect(), roots, definition }
    }

    /// The same pieces, each turned a quarter, so that ties between its lines go another way.
    pub(crate) fn turned(mut self) -> Self {
        const QUARTER_TURN: u8 = 5;
        for root in self.roots.iter_mut().filter(|root| root.is_live()) {
            *root = self.tree.root(&self.tree.board(root).image(QUARTER_TURN));
        }
        self
    }

    /// A walk over the largest subtrees of `part`, which may open them down to `depth`.
    fn walk(&self, part: &Part, depth: usize) -> Walk<Tightest> {
        Walk::within(&self.tree, self.roots[part.piece], &part.steps, depth)
    }
}

impl Pieces for Constraint {
    fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    fn definition(&self) -> Vec<u32> {
        self.definition.clone()
    }

    fn share(&self, part: &Part) -> f64 {
        self.walk(part, 0).left()
    }

    fn memory(&self, _: &[usize], workers: usize, _: Access) -> u64 {
        (workers * Search::BYTES + size_of_val(&self.roots[..])) as u64
    }
}

impl Engine for Constraint {
    type Worker = Search;
    type Shared = ();

    fn tasks<'a>(
        &'a self,
        pending: &'a [Part],
        workers: usize,
    ) -> impl Iterator<Item = Task<()>> + Send + 'a {
        let length = pending.len().div_ceil(TASKS_A_WORKER * workers).max(1);
        pending.chunks(length).map(|parts| Task { parts: parts.to_vec(), shared: () })
    }

    fn worker(&self, _: usize, _: bool) -> Result<Search> {
        Ok(Search::new(self.tree))
    }

    fn advance(&self, search: &mut Search, (): &(), part: &Part, _: f64, _: Check) -> Result<Slice> {
        let (root, mut walk) = (&self.roots[part.piece], self.walk(part, 0));
        let (mut end, mut value, mut placements) = (part.steps.end, 0u64, 0);
        while let Some(subtree) = walk.pass() {
            if placements >= SLICE_PLACEMENTS {
                end = subtree.steps(root).start;
                break;
            }
            search.start(&subtree);
            placements += search.advance(SLICE_PLACEMENTS, |_| value += 1);
            if let Some(path) = search.upcoming() {
                end = steps_of(&path[root.depth..]).start;
                break;
            }
        }
        // A sample of a puzzle's tree may miss nearly all of it, so no time is projected from effort.
        Ok(Slice { end, value: value.into(), effort: None })
    }

    fn middle(&self, part: &Part) -> Option<Step> {
        let halfway =
            self.walk(part, self.tree.n.saturating_sub(FEWEST_SHARED_ROWS).min(STEP_ROWS)).halfway()?;
        Some(halfway.steps(&self.roots[part.piece]).start)
    }

    fn sample(&self, search: &mut Search, Probe { piece, seed, .. }: Probe, check: Check) -> Result<f64> {
        const DESCENTS: usize = 16;
        // A descent that goes deeper than it must adds to the error, so each stops once its subtree is small.
        let (mut random, mut seconds) = (Xoshiro256PlusPlus::seed_from_u64(seed), 0.0);
        for _ in 0..DESCENTS {
            let (mut root, mut likes) = (self.roots[piece], 1.0);
            seconds += loop {
                check()?;
                let started = Instant::now();
                search.start(&root);
                search.advance(SLICE_PLACEMENTS / 8, |_| {});
                if search.is_finished() {
                    break started.elapsed().as_secs_f64() * likes;
                }
                let (deeper, more) = random_descent(&self.tree, root, root.depth + 2, &mut random);
                (root, likes) = (deeper, likes * more);
            };
        }
        Ok(seconds / DESCENTS as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Puzzle;
    use crate::simd::Simd;

    fn engine(n: u32) -> Constraint {
        let puzzle =
            Puzzle::new(n as usize).unwrap().with_blocked((0..n).map(|row| (row, 3 * row % n))).unwrap();
        Constraint::new(&OpenSquares::new(&puzzle).unwrap(), Simd::Auto.instructions().unwrap())
    }

    /// Counts `part` a slice at a time, and gives half of what is left away after each, while `thefts` last.
    fn count(engine: &Constraint, mut part: Part, thefts: &mut usize) -> u128 {
        let (mut search, mut sum) = (Search::new(engine.tree), 0);
        while !part.steps.is_empty() {
            if let Some(middle) = engine.middle(&part).filter(|_| *thefts > 0) {
                assert!(part.steps.start < middle && middle < part.steps.end);
                *thefts -= 1;
                sum += count(
                    engine,
                    Part { piece: part.piece, steps: middle..part.steps.end },
                    &mut (*thefts / 8),
                );
                part.steps.end = middle;
            }
            let slice = engine.advance(&mut search, &(), &part, 0.0, &|| Ok(())).unwrap();
            assert!(slice.end > part.steps.start && slice.end <= part.steps.end);
            (part.steps.start, sum) = (slice.end, sum + slice.value);
        }
        sum
    }

    #[test]
    fn a_piece_has_one_value_however_it_is_paused_shared_or_turned() {
        let whole = Part { piece: 700, steps: 0..STEPS };
        let (engine, turned) = (engine(18), engine(18).turned());
        let mut search = Search::new(engine.tree);
        let mut expected = 0;
        search.start(&engine.roots[whole.piece]);
        assert!(search.advance(u64::MAX, |_| expected += 1) > 2 * SLICE_PLACEMENTS);
        for (engine, mut thefts) in [(&engine, 0), (&engine, 100), (&turned, 10)] {
            assert_eq!(count(engine, whole.clone(), &mut thefts), expected);
        }
    }

    /// Checkpoints number pieces in this way.
    #[test]
    fn the_pieces_are_those_of_format_2() {
        let found = [17, 28]
            .map(engine)
            .map(|engine| format!("{} {:?}", engine.roots.len(), engine.roots[100].path()));
        assert_eq!(found, ["2098 [0, 11, 7]", "648 [4, 7]"]);
    }
}
