//! The tree whose branches are the squares of the tightest line.

use std::sync::OnceLock;

use crate::backtrack::Sample;
use crate::backtrack::tree::{Node, Tree};
use crate::board::{MAX_SEARCH_SIZE, OpenSquares, bits};
use crate::deduce::{self, Geometry};
use crate::simd::{Instructions, Kernel, Vector};

pub(super) type Lines = deduce::Lines<u32, MAX_SEARCH_SIZE>;

/// The trees of the boards of one size.
#[derive(Clone, Copy)]
pub(crate) struct Tightest {
    pub(super) n: usize,
    pub(super) geometry: &'static Geometry<u32, MAX_SEARCH_SIZE>,
    pub(super) instructions: Instructions,
}

/// Some queens, on any rows: the root of an independent subtree.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub(super) lines: Lines,
    /// The line that is filled next, and its squares, unless some line has none.
    pub(super) line: usize,
    pub(super) open: u32,
    pub(super) depth: usize,
    is_full: bool,
    /// Each queen's place along its line, in the order that they were placed.
    pub(super) path: [u8; MAX_SEARCH_SIZE],
    /// The column of each row that has a queen.
    pub(super) columns: [u8; MAX_SEARCH_SIZE],
}

impl Tightest {
    /// About what one core takes for a placement, on the scale of the other methods' guesses.
    pub(crate) const PLACEMENT_SECONDS: f64 = 12e-9;

    pub(crate) fn new(n: usize, instructions: Instructions) -> Self {
        static GEOMETRIES: [OnceLock<Geometry<u32, MAX_SEARCH_SIZE>>; MAX_SEARCH_SIZE + 1] =
            [const { OnceLock::new() }; _];
        Self { n, geometry: GEOMETRIES[n].get_or_init(|| Geometry::new(n)), instructions }
    }

    pub(crate) fn root(&self, board: &OpenSquares) -> Placement {
        let (lines, none) = (Lines::new(board), [0; MAX_SEARCH_SIZE]);
        let mut root =
            Placement { lines, line: 0, open: 0, depth: 0, is_full: false, path: none, columns: none };
        self.choose_line(&mut root);
        root
    }

    /// The board whose solutions are those below `placement`, which is live.
    pub(super) fn board(&self, placement: &Placement) -> OpenSquares {
        let row = |row| match placement.lines.open(row) {
            0 if row < self.n => 1 << placement.columns[row],
            open => open,
        };
        OpenSquares { n: self.n, rows: std::array::from_fn(row), is_symmetric: false }
    }

    /// A guess at the search of `board`, from `width` placements on each level.
    pub(crate) fn sample(&self, board: &OpenSquares, width: usize) -> Sample<Placement> {
        Sample::new(self, self.root(board), self.n, width)
    }

    /// The live placements of the deepest level that has at most `most`, and leaves `free` rows or more.
    pub(crate) fn level(&self, board: &OpenSquares, most: usize, free: usize) -> Vec<Placement> {
        let mut level = vec![self.root(board)];
        for _ in free..self.n {
            let children = level.iter().flat_map(|&parent| self.children(parent)).filter(Node::is_live);
            let deeper: Vec<_> = children.take(most + 1).collect();
            if deeper.len() > most {
                break;
            }
            level = deeper;
        }
        level
    }

    #[inline(always)]
    fn choose_line(&self, placement: &mut Placement) {
        let (line, is_alive) = self.geometry.tightest(&placement.lines, self.n - placement.depth);
        placement.line = line;
        placement.open = if is_alive { placement.lines.open(line) } else { 0 };
        placement.is_full = placement.depth == self.n;
    }
}

impl Tree for Tightest {
    type Node = Placement;

    fn children(&self, parent: Placement) -> impl Iterator<Item = Placement> {
        bits(parent.open)
            .map(move |place| self.instructions.run(Child { tree: self, parent: &parent, place }))
    }
}

impl Node for Placement {
    fn path(&self) -> &[u8] {
        &self.path[..self.depth]
    }

    fn choices(&self) -> u32 {
        self.open.count_ones()
    }

    fn is_full(&self) -> bool {
        self.is_full
    }
}

/// `parent` with a queen at `place` along its line.
struct Child<'a> {
    tree: &'a Tightest,
    parent: &'a Placement,
    place: usize,
}

impl Kernel for Child<'_> {
    type Output = Placement;

    fn run<V: Vector>(self) -> Placement {
        let Self { tree, parent, place } = self;
        V::enabled(
            #[inline(always)]
            || {
                let queen = Lines::square(parent.line, place as u32);
                let mut child = Placement { depth: parent.depth + 1, ..*parent };
                child.path[parent.depth] = place as u8;
                child.columns[queen.row as usize] = queen.column as u8;
                tree.geometry.place(&parent.lines, queen, &mut child.lines);
                tree.choose_line(&mut child);
                child
            },
        )
    }
}
