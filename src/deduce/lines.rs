//! A small board as one word of open squares for each row and each column.
//!
//! A placement is one pass over the words, with no branch, so it compiles to a few vector instructions.

use std::ops::{BitAnd, BitOr, Not, Shl, Shr};

use super::Opening;
use crate::board::Square;

/// The squares of one line.
pub(crate) trait Word:
    Copy
    + Send
    + Sync
    + Eq
    + From<bool>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    fn count(self) -> u32;
    fn rotated(self, by: u32) -> Self;
    fn lowest(self) -> u32;
}

macro_rules! words {
    ($($word:ty),*) => {$(
        impl Word for $word {
            #[inline(always)]
            fn count(self) -> u32 {
                self.count_ones()
            }

            #[inline(always)]
            fn rotated(self, by: u32) -> Self {
                self.rotate_right(by)
            }

            #[inline(always)]
            fn lowest(self) -> u32 {
                self.trailing_zeros()
            }
        }
    )*};
}
words!(u32, u64, u128);

/// The open squares of a board of size up to `N`, the number of bits in `W`.
///
/// Lines below `N` are rows, and the others are columns. A filled line, or one off the board, has no squares.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Lines<W, const N: usize>([[W; N]; 2]);

impl<W: Word, const N: usize> Lines<W, N> {
    pub(crate) fn new(opening: &impl Opening) -> Self {
        let mut lines = [[W::from(false); N]; 2];
        for Square { row, column } in opening.open_squares() {
            lines[0][row as usize] = lines[0][row as usize] | W::from(true) << column;
            lines[1][column as usize] = lines[1][column as usize] | W::from(true) << row;
        }
        Self(lines)
    }

    #[inline(always)]
    pub(crate) fn open(&self, line: usize) -> W {
        self.0.as_flattened()[line % (2 * N)]
    }

    /// The square at `place` along `line`.
    #[inline(always)]
    pub(crate) fn square(line: usize, place: u32) -> Square {
        let number = (line % N) as u32;
        if line < N { Square::new(number, place) } else { Square::new(place, number) }
    }
}

/// The tables for boards of one size.
pub(crate) struct Geometry<W, const N: usize> {
    /// `safe[at][N + distance]`: the squares spared on a line that far from a queen at place `at` of hers.
    safe: Box<[[[W; N]; 2]]>,
    /// Each line's number, below the bits that break ties between lines.
    tags: [[u32; N]; 2],
}

impl<W: Word, const N: usize> Geometry<W, N> {
    pub(crate) fn new(n: usize) -> Self {
        let n = n as u32;
        let bit = |place: u32| if place < n { W::from(true) << place } else { W::from(false) };
        let spared = |at: u32, distance: u32| match distance {
            0 => W::from(false),
            _ => !(bit(at) | bit(at + distance) | bit(at.wrapping_sub(distance))),
        };
        let safe = |at| table(|index| spared(at, index.abs_diff(N as u32)));
        // A queen near the centre attacks the most squares, so a central line wins a tie.
        let tag = |line: u32| (2 * (line % N as u32) + 1).abs_diff(n) << 8 | line;
        Self { safe: (0..n).map(safe).collect(), tags: table(tag) }
    }

    /// The line with the fewest open squares, and whether each of the `free` rows and columns has one.
    ///
    /// Checkpoints of the constraint method rely on this choice.
    #[inline(always)]
    pub(crate) fn tightest(&self, lines: &Lines<W, N>, free: usize) -> (usize, bool) {
        let (mut least, mut alive) = (u32::MAX, 0u32);
        for (open, tag) in lines.0.as_flattened().iter().zip(self.tags.as_flattened()) {
            // A count of 0 wraps round to the top, which keeps filled lines out of the way.
            least = least.min(open.count().wrapping_sub(1) << 16 | tag);
            alive = alive.wrapping_add(u32::from(open.count() != 0));
        }
        (least as usize & 0xff, alive as usize == 2 * free)
    }

    /// Makes `after` what is left of `before` beside `queen`.
    #[inline(always)]
    pub(crate) fn place(&self, before: &Lines<W, N>, queen: Square, after: &mut Lines<W, N>) {
        let (row, column) = (queen.row as usize % N, queen.column as usize % N);
        for (axis, line, at) in [(0, row, column), (1, column, row)] {
            narrow(&before.0[axis], &self.safe[at].as_flattened()[N - line..][..N], &mut after.0[axis]);
        }
    }
}

fn table<T, const N: usize>(entry: impl Fn(u32) -> T) -> [[T; N]; 2] {
    [0, N].map(|half| std::array::from_fn(|index| entry((half + index) as u32)))
}

#[inline(always)]
fn narrow<W: Word, const N: usize>(open: &[W; N], safe: &[W], narrowed: &mut [W; N]) {
    for line in 0..N {
        narrowed[line] = open[line] & safe[line];
    }
}
