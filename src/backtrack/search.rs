//! The bitmask search, with a different partial board in each vector lane.
//!
//! Lanes cannot each run their own recursion, since they would soon be at different depths. So partial
//! boards wait in a pool per row. A sweep gives each board in a pool its lowest open square, moves the
//! children that can go on to the next pool, and keeps the parents that have squares left. Sweeping the
//! deepest full pool first keeps every pool small and every vector full.

use super::tree::Prefix;
use crate::board::{MAX_SEARCH_SIZE, OpenSquares};
use crate::simd::{Instructions, Kernel, MAX_WORDS, Vector};

/// The boards taken in one sweep: enough to hide its start and end, few enough to stay in cache.
const SWEEP: usize = 192;
/// A pool that was not yet full, a sweep's children, and room for the last store.
const CAPACITY: usize = 2 * SWEEP + MAX_WORDS / 2;

const COLUMNS: usize = 0;
const FALLING: usize = 1;
const RISING: usize = 2;
const OPEN: usize = 3;
/// The first of the two fields in which a listing records the columns chosen.
const TAIL: usize = 4;
const ROWS_A_FIELD: usize = 6;

/// The most rows that a listed subtree may have.
pub(crate) const TAIL_ROWS: usize = 2 * ROWS_A_FIELD;

/// The columns below a prefix, five bits a row, packed so that tails sort in canonical order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tail(u64);

impl Tail {
    /// Packs at most [`TAIL_ROWS`] columns.
    #[inline]
    pub(crate) fn new(columns: &[u8]) -> Self {
        let packed = columns.iter().fold(0, |packed, &column| packed << 5 | u64::from(column));
        Self(packed << (5 * (TAIL_ROWS - columns.len())))
    }

    /// The column of the queen `row` rows below the prefix.
    #[inline]
    pub(crate) fn column(self, row: usize) -> u8 {
        (self.0 >> (5 * (TAIL_ROWS - 1 - row)) & 31) as u8
    }

    /// Fills `columns`, a row each.
    #[inline]
    pub(crate) fn unpack<T: From<u8>>(self, columns: &mut [T]) {
        columns.iter_mut().enumerate().for_each(|(row, column)| *column = self.column(row).into());
    }
}

/// Counts solutions.
pub(crate) type Counter = Search<TAIL>;
/// Lists solutions.
pub(crate) type Lister = Search<{ TAIL + 2 }>;

pub(crate) struct Search<const FIELDS: usize> {
    instructions: Instructions,
    /// The open squares of each row, from the roots' down.
    rows: [u32; MAX_SEARCH_SIZE],
    /// How far each of those is below the one before.
    gaps: [u32; MAX_SEARCH_SIZE],
    /// The number of those rows.
    height: usize,
    /// `pools[i]` holds boards that are about to fill `rows[i]`.
    pools: Vec<Pool<FIELDS>>,
    solutions: u128,
    visited: u128,
    tails: Vec<Tail>,
}

#[derive(Clone)]
#[repr(C, align(64))]
struct Pool<const FIELDS: usize> {
    fields: [[u32; CAPACITY]; FIELDS],
    length: usize,
}

impl Counter {
    /// Adds a subtree, at the depth given to [`Search::start`].
    pub(crate) fn add(&mut self, root: &Prefix) {
        self.push(root);
    }

    /// The solutions in all of the subtrees.
    pub(crate) fn finish(&mut self) -> u128 {
        self.instructions.run(Sweeps { search: self, to_the_end: true });
        self.solutions
    }

    /// The partial boards below their roots that have been seen so far.
    pub(super) fn visited(&self) -> u128 {
        self.visited
    }
}

impl Lister {
    /// The solutions below `root`, which leaves at most [`TAIL_ROWS`] rows, in canonical order.
    pub(crate) fn list(&mut self, board: &OpenSquares, root: &Prefix) -> &[Tail] {
        self.start(board, root.depth());
        self.push(root);
        self.instructions.run(Sweeps { search: self, to_the_end: true });
        self.tails.sort_unstable();
        &self.tails
    }
}

impl<const FIELDS: usize> Search<FIELDS> {
    pub(crate) fn new(instructions: Instructions) -> Self {
        let rows = [0; MAX_SEARCH_SIZE];
        Self {
            instructions,
            rows,
            gaps: rows,
            height: 0,
            pools: Vec::new(),
            solutions: 0,
            visited: 0,
            tails: Vec::new(),
        }
    }

    /// The bytes that a search of `rows` rows holds.
    pub(super) fn memory(rows: usize) -> usize {
        rows * size_of::<Pool<FIELDS>>()
    }

    /// Begins afresh, for roots with `depth` rows filled.
    pub(crate) fn start(&mut self, board: &OpenSquares, depth: usize) {
        self.start_without(board, depth, 0);
    }

    /// The same, but leaving out these rows below the roots' own, whose queens the other rows already avoid.
    pub(super) fn start_without(&mut self, board: &OpenSquares, depth: usize, fixed_rows: u32) {
        debug_assert!(FIELDS == TAIL || fixed_rows == 0, "a listing records every row");
        let (mut height, mut above) = (0, depth);
        for row in (depth..board.n).filter(|&row| row == depth || fixed_rows >> row & 1 == 0) {
            (self.rows[height], self.gaps[height]) = (board.rows[row], (row - above) as u32);
            (height, above) = (height + 1, row);
        }
        self.height = height;
        if self.pools.len() < self.height {
            self.pools.resize_with(self.height, || Pool { fields: [[0; CAPACITY]; FIELDS], length: 0 });
        }
        self.pools.iter_mut().for_each(|pool| pool.length = 0);
        (self.solutions, self.visited) = (0, 0);
        self.tails.clear();
    }

    fn push(&mut self, root: &Prefix) {
        if self.height == 0 {
            self.solutions += 1;
            self.tails.extend((FIELDS > TAIL).then_some(Tail(0)));
        } else if root.open != 0 {
            let pool = &mut self.pools[0];
            for (field, value) in
                pool.fields.iter_mut().zip([root.columns, root.falling, root.rising, root.open, 0, 0])
            {
                field[pool.length] = value;
            }
            pool.length += 1;
            if pool.length >= SWEEP {
                self.instructions.run(Sweeps { search: self, to_the_end: false });
            }
        }
    }

    /// Sweeps until no pool is full, or until all are empty.
    #[inline(always)]
    fn sweeps<V: Vector>(&mut self, to_the_end: bool) {
        // The pools above `top` are empty, and those below `level` are not full.
        let (mut top, mut level) = (0, 0);
        while top < self.height {
            let length = self.pools[level].length;
            if length >= SWEEP || (to_the_end && level == top && length > 0) {
                if level + 1 == self.height {
                    self.collect::<V>();
                } else {
                    // A shift by a constant is the quicker one.
                    match self.gaps[level + 1] {
                        1 => self.sweep::<V>(level, 1),
                        gap => self.sweep::<V>(level, gap),
                    }
                    level += 1;
                }
            } else if level > top {
                level -= 1;
            } else if to_the_end {
                (top, level) = (top + 1, top + 1);
            } else {
                break;
            }
        }
    }

    #[inline(always)]
    fn sweep<V: Vector>(&mut self, level: usize, gap: u32) {
        let [parents, children, ..] = &mut self.pools[level..] else {
            unreachable!("the last row is collected")
        };
        let (start, end) = (parents.length.saturating_sub(SWEEP), parents.length);
        let (next_row, mut kept, mut born) = (V::splat(self.rows[level + 1]), start, children.length);
        self.visited += (end - start) as u128;

        let mut at = start;
        while at < end {
            let present = (1 << (end - at).min(V::LANES)) - 1;
            let mut parent = parents.load::<V>(at);
            let untried = parent[OPEN].and(parent[OPEN].add(V::splat(u32::MAX)));
            let queen = parent[OPEN].xor(untried);
            parent[OPEN] = untried;

            let mut child = parent;
            child[COLUMNS] = parent[COLUMNS].or(queen);
            child[FALLING] = parent[FALLING].or(queen).shift_left(gap);
            child[RISING] = parent[RISING].or(queen).shift_right(gap);
            child[OPEN] = next_row.without(child[COLUMNS].or(child[FALLING]).or(child[RISING]));
            record(&mut child, level, queen);

            kept += parents.store(kept, parent, untried.nonzero() & present);
            born += children.store(born, child, child[OPEN].nonzero() & present);
            at += V::LANES;
        }
        (parents.length, children.length) = (kept, born);
    }

    /// Empties the last pool. One column is left, so each of its boards has exactly one solution.
    #[inline(always)]
    fn collect<V: Vector>(&mut self) {
        let level = self.height - 1;
        let pool = &mut self.pools[level];
        let length = std::mem::take(&mut pool.length);
        self.solutions += length as u128;
        self.visited += length as u128;
        if FIELDS > TAIL {
            for at in (0..length).step_by(V::LANES) {
                let mut board = pool.load::<V>(at);
                let queen = board[OPEN];
                record(&mut board, level, queen);
                for (vector, field) in board.into_iter().zip(&mut pool.fields).skip(TAIL) {
                    vector.store(&mut field[at..]);
                }
            }
            let halves = pool.fields[FIELDS - 2][..length].iter().zip(&pool.fields[FIELDS - 1]);
            self.tails.extend(
                halves.map(|(&high, &low)| Tail(u64::from(high) << (5 * ROWS_A_FIELD) | u64::from(low))),
            );
        }
    }
}

/// In a listing, adds the column of each lane's `queen` to its tail.
#[inline(always)]
fn record<V: Vector, const FIELDS: usize>(board: &mut [V; FIELDS], level: usize, queen: V) {
    for (index, field) in board[TAIL..].iter_mut().enumerate() {
        let column = queen.bit_position().and(V::splat(if index == level / ROWS_A_FIELD { 31 } else { 0 }));
        *field = field.or(column.shift_left(5 * (ROWS_A_FIELD - 1 - level % ROWS_A_FIELD) as u32));
    }
}

impl<const FIELDS: usize> Pool<FIELDS> {
    #[inline(always)]
    fn load<V: Vector>(&self, at: usize) -> [V; FIELDS] {
        let mut boards = [V::splat(0); FIELDS];
        for (vector, field) in boards.iter_mut().zip(&self.fields) {
            *vector = V::load(&field[at..]);
        }
        boards
    }

    /// Writes the lanes that `keep` marks, and returns how many they are.
    #[inline(always)]
    fn store<V: Vector>(&mut self, at: usize, boards: [V; FIELDS], keep: u32) -> usize {
        for (vector, field) in boards.into_iter().zip(&mut self.fields) {
            vector.compress(keep).store(&mut field[at..]);
        }
        keep.count_ones() as usize
    }
}

struct Sweeps<'a, const FIELDS: usize> {
    search: &'a mut Search<FIELDS>,
    to_the_end: bool,
}

impl<const FIELDS: usize> Kernel for Sweeps<'_, FIELDS> {
    type Output = ();

    fn run<V: Vector>(self) {
        V::enabled(
            #[inline(always)]
            || self.search.sweeps::<V>(self.to_the_end),
        );
    }
}
