//! A small board as one word of open squares for each row and each column.
//!
//! A placement is one pass over the words, with no branch, so it compiles to a few vector instructions.

use std::ops::{BitAnd, BitOr, Not, Shl, Shr};
use std::sync::Arc;

use super::board::{Board, Choice};
use crate::board::Square;
use crate::solve::dice::Dice;
use crate::solve::field::Field;

/// The squares of one line.
pub(super) trait Word:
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

/// The rows, then the columns. A filled line, or one off the board, has no open squares.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct OpenMasks<W, const N: usize>([[W; N]; 2]);

/// A board of size up to `N`, the number of bits in `W`.
#[derive(Clone)]
pub(super) struct Masks<W, const N: usize> {
    /// The lines after each number of placements, so that undoing one costs nothing.
    stack: Vec<OpenMasks<W, N>>,
    depth: usize,
    /// `safe[at][N + distance]`: the squares spared on a line that far from a queen at place `at` of hers.
    safe: Arc<[[[W; N]; 2]]>,
    /// Each line's number, below the bits that break ties between lines.
    tags: [[u32; N]; 2],
    /// For each depth, the place along a line that is tried first.
    starts: Vec<u32>,
}

impl<W: Word, const N: usize> Masks<W, N> {
    pub(super) fn new(field: &Field, dice: &mut Dice) -> Self {
        let n = field.n as u32;
        let bit = |place: u32| if place < n { W::from(true) << place } else { W::from(false) };
        let mut lines = [[W::from(false); N]; 2];
        for Square { row, column } in field.open_squares() {
            lines[0][row as usize] = lines[0][row as usize] | bit(column);
            lines[1][column as usize] = lines[1][column as usize] | bit(row);
        }
        let spared = |at: u32, distance: u32| match distance {
            0 => W::from(false),
            _ => !(bit(at) | bit(at + distance) | bit(at.wrapping_sub(distance))),
        };
        let safe = |at| table(|index| spared(at, index.abs_diff(N as u32)));
        // A queen near the centre attacks the most squares, so a central line wins a tie.
        let tag = |line: u32| (2 * (line % N as u32) + 1).abs_diff(n) << 8 | line;
        Self {
            stack: vec![OpenMasks(lines); field.free + 1],
            depth: 0,
            safe: (0..n).map(safe).collect(),
            tags: table(tag),
            starts: (0..field.free).map(|_| dice.below(field.n) as u32).collect(),
        }
    }
}

fn table<T, const N: usize>(entry: impl Fn(u32) -> T) -> [[T; N]; 2] {
    [0, N].map(|half| std::array::from_fn(|index| entry((half + index) as u32)))
}

impl<W: Word, const N: usize> Board for Masks<W, N> {
    #[inline(always)]
    fn work(&self) -> usize {
        // Twice the lines, in words twice as wide, is four times the work.
        (N / 32).pow(2)
    }

    #[inline(always)]
    fn tightest_line(&self) -> Option<usize> {
        let (mut least, mut alive) = (u32::MAX, 0);
        for (open, tag) in self.stack[self.depth].0.as_flattened().iter().zip(self.tags.as_flattened()) {
            // A count of 0 wraps round to the top, which keeps filled lines out of the way.
            least = least.min(open.count().wrapping_sub(1) << 16 | tag);
            alive += u32::from(open.count() != 0);
        }
        (alive as usize == 2 * (self.starts.len() - self.depth)).then_some(least as usize & 0xff)
    }

    #[inline(always)]
    fn open_from(&self, choice: Choice) -> Option<Choice> {
        if choice.turn as usize >= N {
            return None;
        }
        let open = self.stack[self.depth].0.as_flattened()[choice.line];
        let untried = open.rotated(self.starts[self.depth]) >> choice.turn;
        (untried != W::from(false)).then(|| Choice { turn: choice.turn + untried.lowest(), ..choice })
    }

    #[inline(always)]
    fn square(&self, choice: Choice) -> Square {
        let (line, place) = ((choice.line % N) as u32, (self.starts[self.depth] + choice.turn) % N as u32);
        if choice.line < N { Square::new(line, place) } else { Square::new(place, line) }
    }

    #[inline(always)]
    fn place(&mut self, choice: Choice) {
        let queen = self.square(choice);
        let (row, column) = (queen.row as usize, queen.column as usize);
        let (before, after) = self.stack.split_at_mut(self.depth + 1);
        for (axis, line, at) in [(0, row, column), (1, column, row)] {
            let safe = &self.safe[at].as_flattened()[N - line..][..N];
            narrow(&before[self.depth].0[axis], safe, &mut after[0].0[axis]);
        }
        self.depth += 1;
    }

    #[inline(always)]
    fn undo(&mut self) {
        self.depth -= 1;
    }
}

#[inline(always)]
fn narrow<W: Word, const N: usize>(open: &[W; N], safe: &[W], narrowed: &mut [W; N]) {
    for line in 0..N {
        narrowed[line] = open[line] & safe[line];
    }
}
