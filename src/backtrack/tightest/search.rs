//! The inner loop: depth first, with no branch that depends on the board.

use super::tree::{Lines, Placement, Tightest};
use crate::backtrack::tree::{Node, STEP_ROWS};
use crate::board::MAX_SEARCH_SIZE;
use crate::simd::{Kernel, Vector};

/// A line with squares still to be tried.
#[derive(Clone, Copy, Default)]
struct Fork {
    untried: u32,
    line: u16,
    /// The number of queens before this line's.
    depth: u16,
}

/// The search of one subtree, which can pause and go on.
pub(crate) struct Search {
    tree: Tightest,
    /// The lines after each number of queens.
    stack: Vec<Lines>,
    forks: [Fork; MAX_SEARCH_SIZE + 1],
    /// How many of those are in use.
    height: usize,
    /// As in [`Placement`].
    path: [u8; MAX_SEARCH_SIZE],
    columns: [u8; MAX_SEARCH_SIZE],
    /// Whether the root is itself a solution, which has not been reported.
    is_solved: bool,
}

impl Search {
    pub(super) const BYTES: usize = size_of::<Self>() + (MAX_SEARCH_SIZE + 1) * size_of::<Lines>();

    pub(crate) fn new(tree: Tightest) -> Self {
        let (forks, none) = ([Fork::default(); _], [0; MAX_SEARCH_SIZE]);
        Self { tree, stack: Vec::new(), forks, height: 0, path: none, columns: none, is_solved: false }
    }

    pub(crate) fn start(&mut self, root: &Placement) {
        self.stack.resize(self.tree.n + 1, root.lines);
        self.stack[root.depth] = root.lines;
        self.forks[0] = Fork { untried: root.open, line: root.line as u16, depth: root.depth as u16 };
        self.height = usize::from(root.open != 0);
        (self.path, self.columns, self.is_solved) = (root.path, root.columns, root.is_full());
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.height == 0 && !self.is_solved
    }

    /// Goes on for about `budget` placements, gives `found` the columns of each solution, and returns how many
    /// placements it made. It pauses no deeper than [`STEP_ROWS`].
    pub(crate) fn advance(&mut self, budget: u64, mut found: impl FnMut(&[u8; MAX_SEARCH_SIZE])) -> u64 {
        if std::mem::take(&mut self.is_solved) {
            found(&self.columns);
        }
        self.tree.instructions.run(Advance { search: self, budget, found })
    }

    /// The path of the placement that comes next, if any.
    pub(super) fn upcoming(&mut self) -> Option<&[u8]> {
        let Fork { untried, depth, .. } = self.forks[self.height.checked_sub(1)?];
        self.path[usize::from(depth)] = untried.trailing_zeros() as u8;
        Some(&self.path[..=usize::from(depth)])
    }

    #[inline(always)]
    fn place_queens(&mut self, budget: u64, mut found: impl FnMut(&[u8; MAX_SEARCH_SIZE])) -> u64 {
        let Tightest { n, geometry, .. } = self.tree;
        let (mut height, mut placements) = (self.height, 0);
        while height > 0 {
            let fork = &mut self.forks[height - 1];
            let (depth, place) = (usize::from(fork.depth), fork.untried.trailing_zeros());
            if placements >= budget && depth < STEP_ROWS {
                break;
            }
            let queen = Lines::square(fork.line.into(), place);
            // A fork goes as its last square is taken, so a forced queen leaves nothing to come back to.
            fork.untried &= fork.untried.wrapping_sub(1);
            height -= usize::from(fork.untried == 0);
            self.path[depth % MAX_SEARCH_SIZE] = place as u8;
            self.columns[queen.row as usize % MAX_SEARCH_SIZE] = queen.column as u8;
            placements += 1;
            if depth + 1 == n {
                found(&self.columns);
                continue;
            }

            let [before, after, ..] = &mut self.stack[depth..] else { unreachable!("a queen is missing") };
            geometry.place(before, queen, after);
            let (line, is_alive) = geometry.tightest(after, n - depth - 1);
            self.forks[height] =
                Fork { untried: after.open(line), line: line as u16, depth: depth as u16 + 1 };
            height += usize::from(is_alive);
        }
        self.height = height;
        placements
    }
}

struct Advance<'a, F> {
    search: &'a mut Search,
    budget: u64,
    found: F,
}

impl<F: FnMut(&[u8; MAX_SEARCH_SIZE])> Kernel for Advance<'_, F> {
    type Output = u64;

    /// The lines are plain loops, which the compiler turns into whatever vectors are enabled.
    fn run<V: Vector>(self) -> u64 {
        V::enabled(
            #[inline(always)]
            || self.search.place_queens(self.budget, self.found),
        )
    }
}
