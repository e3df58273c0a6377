//! A small board as words of open squares, kept after each placement so that undoing one costs nothing.

use std::sync::Arc;

use super::board::{Board, Choice};
use crate::board::Square;
use crate::deduce::{Geometry, Lines, Word};
use crate::solve::dice::Dice;
use crate::solve::field::Field;

/// A board of size up to `N`, the number of bits in `W`.
#[derive(Clone)]
pub(super) struct Masks<W, const N: usize> {
    geometry: Arc<Geometry<W, N>>,
    /// The lines after each number of placements.
    stack: Vec<Lines<W, N>>,
    depth: usize,
    /// For each depth, the place along a line that is tried first.
    starts: Vec<u32>,
}

impl<W: Word, const N: usize> Masks<W, N> {
    pub(super) fn new(field: &Field, dice: &mut Dice) -> Self {
        Self {
            geometry: Geometry::new(field.n).into(),
            stack: vec![Lines::new(field); field.free + 1],
            depth: 0,
            starts: (0..field.free).map(|_| dice.below(field.n) as u32).collect(),
        }
    }
}

impl<W: Word, const N: usize> Board for Masks<W, N> {
    #[inline(always)]
    fn work(&self) -> usize {
        // Twice the lines, in words twice as wide, is four times the work.
        (N / 32).pow(2)
    }

    #[inline(always)]
    fn tightest_line(&self) -> Option<usize> {
        let (line, is_alive) =
            self.geometry.tightest(&self.stack[self.depth], self.starts.len() - self.depth);
        is_alive.then_some(line)
    }

    #[inline(always)]
    fn open_from(&self, choice: Choice) -> Option<Choice> {
        if choice.turn as usize >= N {
            return None;
        }
        let open = self.stack[self.depth].open(choice.line);
        let untried = open.rotated(self.starts[self.depth]) >> choice.turn;
        (untried != W::from(false)).then(|| Choice { turn: choice.turn + untried.lowest(), ..choice })
    }

    #[inline(always)]
    fn square(&self, choice: Choice) -> Square {
        Lines::<W, N>::square(choice.line, (self.starts[self.depth] + choice.turn) % N as u32)
    }

    #[inline(always)]
    fn place(&mut self, choice: Choice) {
        let queen = self.square(choice);
        let (before, after) = self.stack.split_at_mut(self.depth + 1);
        self.geometry.place(&before[self.depth], queen, &mut after[0]);
        self.depth += 1;
    }

    #[inline(always)]
    fn undo(&mut self) {
        self.depth -= 1;
    }
}
