//! Skipping solutions by counting whole subtrees instead of listing them.

use crate::backtrack::{Prefix, Walk, expected_solutions};
use crate::board::{OpenSquares, Square};
use crate::count::count_for;
use crate::error::Result;
use crate::run::Supervisor;
use crate::simd::Instructions;

/// So few solutions are listed sooner than they are counted.
const WORTH_JUMPING: u128 = 256;
/// So many take longer to count than a guess at the whole board does.
const WORTH_GUESSING: u128 = 100_000;

pub(super) struct Jump<'a> {
    pub(super) board: &'a OpenSquares,
    pub(super) instructions: Instructions,
    pub(super) supervisor: &'a Supervisor,
    /// The share of the job that is done when the jump ends. Its climb and its descent are taken to be half each.
    pub(super) share: f64,
}

/// Neighbouring subtrees, one of which holds the solution that is sought.
struct Candidates {
    roots: Vec<Prefix>,
    solutions: u128,
    /// How many of those come before the one that is sought.
    skip: u128,
}

impl Jump<'_> {
    /// Moves `walk` past the subtrees that hold only skipped solutions, and returns how many are left to skip.
    ///
    /// It starts at the smallest subtrees and climbs as each level runs out, so that a short jump on a large
    /// board never counts a large subtree. Then it descends into the one that holds the target.
    pub(super) fn over(&self, walk: &mut Walk, mut skip: u128) -> Result<u128> {
        let whole_skip = skip as f64;
        if !walk.upcoming().is_some_and(|root| self.starts_at_the_top(root, skip)) {
            while walk.open() {}
        }
        while let Some(root) = walk.upcoming().filter(|_| skip >= WORTH_JUMPING) {
            let solutions = self
                .count_below(&root, |found| (1.0 - skip.saturating_sub(found) as f64 / whole_skip) / 2.0)?;
            if skip < solutions {
                let target = self.descend(Candidates { roots: vec![root], solutions, skip }, walk.depth())?;
                walk.seek(&target.roots[0]);
                return Ok(target.skip);
            }
            skip -= solutions;
            walk.pass();
        }
        Ok(skip)
    }

    /// Whether to count all of `root` at once. Its symmetry makes a whole empty board as cheap as the subtree of
    /// one top queen, and climbing to the first of those costs twice as much. The longest skip passes everything.
    fn starts_at_the_top(&self, root: Prefix, skip: u128) -> bool {
        let passes_half_a_column = |all: f64| skip as f64 > all / (4 * self.board.n) as f64;
        skip == u128::MAX
            || self.is_mirrored(&root)
                && skip >= WORTH_GUESSING
                && expected_solutions(self.board, root, self.instructions).is_some_and(passes_half_a_column)
    }

    /// Narrows one subtree down to one that is at `depth`, or has few solutions to skip.
    fn descend(&self, mut among: Candidates, depth: usize) -> Result<Candidates> {
        let mut longest_way = 1;
        while let [parent] = among.roots[..]
            && parent.depth() < depth
            && among.skip >= WORTH_JUMPING
        {
            among.roots = parent.children(self.board).collect();
            if self.is_mirrored(&parent) {
                self.choose_half(&mut among)?;
            }
            // Counting from the nearer end halves the work, and the last subtree needs no count.
            while let [first, .., last] = among.roots[..] {
                let way = among.skip.min(among.solutions - among.skip);
                longest_way = longest_way.max(way);
                let done = |found| 1.0 - way.saturating_sub(found) as f64 / longest_way as f64 / 2.0;
                if way == among.skip {
                    among.choose(1, self.count_below(&first, done)?);
                } else {
                    among.choose(among.roots.len() - 1, among.solutions - self.count_below(&last, done)?);
                }
            }
        }
        Ok(among)
    }

    /// The top queens left of the middle have as many solutions as those right of it.
    fn choose_half(&self, among: &mut Candidates) -> Result<()> {
        let (half, is_odd) = (self.board.n / 2, self.board.n % 2 == 1);
        let in_middle = if is_odd { self.count_below(&among.roots[half], |_| 0.5)? } else { 0 };
        among.choose(half, (among.solutions - in_middle) / 2);
        if among.roots.len() > half {
            among.choose(1, in_middle);
        }
        Ok(())
    }

    fn is_mirrored(&self, root: &Prefix) -> bool {
        self.board.is_symmetric && root.depth() == 0
    }

    /// `done` gives the share of the jump that is done once so many solutions have been found.
    fn count_below(&self, root: &Prefix, done: impl Fn(u128) -> f64 + Sync) -> Result<u128> {
        let mut subtree = *self.board;
        (0..).zip(root.path()).for_each(|(row, &column)| subtree.fix(Square::new(row, column.into())));
        // Subtrees grow and shrink on the way, so no time is projected.
        let report = |found| self.supervisor.report_unprojected(self.share * done(found));
        report(0);
        count_for(self.supervisor, &subtree, self.instructions, report)
    }
}

impl Candidates {
    /// Keeps either the first `roots` subtrees, which have these `solutions`, or the rest.
    fn choose(&mut self, roots: usize, solutions: u128) {
        if self.skip < solutions {
            self.roots.truncate(roots);
            self.solutions = solutions;
        } else {
            self.roots.drain(..roots);
            self.solutions -= solutions;
            self.skip -= solutions;
        }
    }
}
