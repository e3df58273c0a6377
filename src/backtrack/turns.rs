//! Counting the solutions that a turn of the board leaves unchanged.
//!
//! No solution above n = 1 is its own reflection, so by Burnside's lemma 8 * unique = Q + P + 2 T, where
//! a half turn fixes P solutions and a quarter turn T. These pieces add up to P + 2 T.

use std::time::Instant;

use crate::board::{MAX_SEARCH_SIZE, Square, bits};
use crate::error::Result;
use crate::run::{Access, Check, Engine, Part, Piece, Pieces, Probe, Slice, Step, Task};

/// The lines that some queens take.
#[derive(Clone, Copy, Default)]
struct Taken {
    rows: u32,
    columns: u32,
    falling: u64,
    rising: u64,
}

impl Taken {
    fn with(self, other: Self) -> Self {
        Self {
            rows: self.rows | other.rows,
            columns: self.columns | other.columns,
            falling: self.falling | other.falling,
            rising: self.rising | other.rising,
        }
    }
}

/// A search that places a queen together with its images under a turn.
struct Turn {
    n: usize,
    /// What each solution found adds to P + 2 T.
    weight: u128,
    /// The lines that a queen and its images take.
    orbits: [[Taken; MAX_SEARCH_SIZE]; MAX_SEARCH_SIZE],
    /// The squares whose images do not attack one another.
    open: [u32; MAX_SEARCH_SIZE],
}

impl Turn {
    fn new(n: usize, quarters: usize, weight: u128) -> Self {
        let mut turn = Self { n, weight, orbits: Default::default(), open: Default::default() };
        let last = n as u32 - 1;
        for square in (0..=last).flat_map(|row| (0..=last).map(move |column| Square::new(row, column))) {
            let turns = std::iter::successors(Some(square), |at| Some(Square::new(at.column, last - at.row)));
            let images = turns.take(4).step_by(quarters);
            if images.clone().all(|image| !image.attacks(square)) {
                turn.open[square.row as usize] |= 1 << square.column;
                let lines = images.map(|Square { row, column }| Taken {
                    rows: 1 << row,
                    columns: 1 << column,
                    falling: 1 << (column + last - row),
                    rising: 1 << (column + row),
                });
                turn.orbits[square.row as usize][square.column as usize] =
                    lines.fold(Taken::default(), Taken::with);
            }
        }
        turn
    }

    /// The empty row nearest the middle, where choices are fewest, and its open columns.
    #[inline]
    fn choices(&self, taken: Taken) -> Option<(usize, u32)> {
        let row = (!taken.rows & ((1 << self.n.div_ceil(2)) - 1)).checked_ilog2()? as usize;
        let diagonals = taken.falling >> (self.n - 1 - row) | taken.rising >> row;
        Some((row, self.open[row] & !(taken.columns | diagonals as u32)))
    }

    /// The boards with one more orbit, in those of `columns` that are open. A full board stays as it is.
    fn children(&self, taken: Taken, columns: u32) -> Vec<Taken> {
        let Some((row, open)) = self.choices(taken) else { return vec![taken] };
        bits(open & columns).map(|column| taken.with(self.orbits[row][column])).collect()
    }

    /// At most 32 * 30 * ... * 2 boards have a half turn's symmetry, which is below 2^61.
    fn count(&self, taken: Taken) -> u64 {
        let Some((row, open)) = self.choices(taken) else { return 1 };
        bits(open).map(|column| self.count(taken.with(self.orbits[row][column]))).sum()
    }

    /// Counts in steps short enough to be cancelled.
    fn count_in_steps(&self, taken: Taken, check: Check) -> Result<u64> {
        if self.n - taken.rows.count_ones() as usize <= 18 {
            return Ok(self.count(taken));
        }
        check()?;
        self.children(taken, u32::MAX).into_iter().map(|child| self.count_in_steps(child, check)).sum()
    }
}

/// A piece takes seconds at most, even at n = 32, so it is one step.
pub(crate) struct Turns {
    turns: [Turn; 2],
    /// Each piece's turn and first queens.
    starts: Vec<(usize, Taken)>,
    pieces: Vec<Piece>,
}

impl Turns {
    /// For n from 2. Checkpoints rely on the pieces, so they must not change.
    pub(crate) fn new(n: usize) -> Self {
        // Mirroring pairs these solutions up too, so the first queen off the centre keeps to the left.
        let turns = [Turn::new(n, 2, 2), Turn::new(n, 1, 4)];
        let (mut starts, mut pieces) = (Vec::new(), Vec::new());
        for (family, turn) in turns.iter().enumerate() {
            let centre = if n % 2 == 1 { turn.orbits[n / 2][n / 2] } else { Taken::default() };
            for first in turn.children(centre, (1 << (n / 2)) - 1) {
                starts.extend(turn.children(first, u32::MAX).into_iter().map(|second| (family, second)));
            }
            let seconds = [2e-12 * 3f64.powi(n as i32), 1e-9 * 1.7f64.powi(n as i32)][family];
            let cost = seconds / (starts.len() - pieces.len()) as f64;
            pieces.resize(starts.len(), Piece { family, size: 1, steps: 1, cost });
        }
        Self { turns, starts, pieces }
    }

    fn value(&self, piece: usize, check: Check) -> Result<u128> {
        let (turn, start) = (&self.turns[self.starts[piece].0], self.starts[piece].1);
        Ok(turn.weight * u128::from(turn.count_in_steps(start, check)?))
    }
}

impl Pieces for Turns {
    fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    fn definition(&self) -> Vec<u32> {
        let numbers = |(_, start): &(usize, Taken)| {
            [start.rows, start.columns, start.falling as u32, (start.falling >> 32) as u32]
        };
        self.starts.iter().flat_map(numbers).collect()
    }

    fn share(&self, _: &Part) -> f64 {
        1.0
    }

    fn memory(&self, _: &[usize], _: usize, _: Access) -> u64 {
        size_of::<Self>() as u64
    }
}

impl Engine for Turns {
    type Worker = ();
    type Shared = ();

    fn tasks<'a>(&'a self, pending: &'a [Part], _: usize) -> impl Iterator<Item = Task<()>> + Send + 'a {
        pending.iter().map(|part| Task { parts: vec![part.clone()], shared: () })
    }

    fn worker(&self, _: usize, _: bool) -> Result<()> {
        Ok(())
    }

    fn advance(&self, (): &mut (), (): &(), part: &Part, _: f64, check: Check) -> Result<Slice> {
        let effort = Some(self.pieces[part.piece].cost);
        Ok(Slice { end: part.steps.end, value: self.value(part.piece, check)?, effort })
    }

    fn middle(&self, _: &Part) -> Option<Step> {
        None
    }

    fn sample(&self, (): &mut (), Probe { piece, .. }: Probe, check: Check) -> Result<f64> {
        let started = Instant::now();
        self.value(piece, check).map(|_| started.elapsed().as_secs_f64())
    }
}
