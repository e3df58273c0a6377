//! A board of any size, as a count of the open squares on each unfilled row and column.
//!
//! Squares are never stored, so memory is linear in n, and a placement takes time only for unfilled lines.

use super::board::{Board, Choice};
use crate::board::Square;
use crate::deduce::Opening;
use crate::error::Result;
use crate::solve::bits::Bits;
use crate::solve::diagonals::Diagonals;
use crate::solve::dice::{Dice, Roll, round_from};
use crate::solve::field::Field;
use crate::solve::meter::Meter;

/// The rows, or the columns.
#[derive(Clone)]
struct Axis {
    /// The free lines. Unfilled ones come first.
    lines: Vec<u32>,
    /// The open squares of the line in the same slot.
    open: Vec<u32>,
    unfilled: Bits,
}

/// A choice's line is twice its slot, plus 1 for a column.
#[derive(Clone)]
pub(super) struct Tallies<'a> {
    field: &'a Field<'a>,
    axes: [Axis; 2],
    diagonals: Diagonals,
    /// The number of unfilled rows.
    left: usize,
    /// The slots that each placed queen's row and column came from.
    history: Vec<[usize; 2]>,
    /// For each depth, the slot that is tried first.
    starts: Vec<Roll>,
}

impl<'a> Tallies<'a> {
    pub(super) fn new(field: &'a Field, dice: &mut Dice, meter: &mut Meter) -> Result<Self> {
        let (free, fixed) = (field.free, field.puzzle.queens());
        let axis = |line: &dyn Fn(usize) -> u32| {
            let (lines, mut unfilled) = ((0..free).map(line).collect::<Vec<_>>(), Bits::new(field.n));
            lines.iter().for_each(|&line| unfilled.insert(line as usize));
            Axis { lines, open: vec![free as u32; free], unfilled }
        };
        let mut this = Self {
            field,
            axes: [axis(&|row| field.free_row(row)), axis(&|column| field.free_column(column))],
            diagonals: Diagonals::new(field.n),
            left: free,
            history: Vec::new(),
            starts: (0..free).map(|_| dice.roll()).collect(),
        };
        // Either way gives the same counts; the first is for few fixed queens, the second for few free rows.
        if 4 * fixed.len() < free {
            for square in field.puzzle.blocked() {
                meter.spend(1)?;
                let [rows, columns] = &this.axes;
                if let (Ok(row), Ok(column)) =
                    (rows.lines.binary_search(&square.row), columns.lines.binary_search(&square.column))
                {
                    this.close([row, column]);
                }
            }
            for &queen in fixed {
                meter.spend(this.work())?;
                this.recount::<false>(queen, u32::wrapping_sub);
                this.diagonals.place(queen);
            }
        } else {
            this.diagonals = field.fixed_diagonals.clone();
            for row in 0..free {
                meter.spend(free)?;
                let closed = (0..free).filter(|&column| !field.allows(field.crossing(row, column)));
                closed.for_each(|column| this.close([row, column]));
            }
        }
        Ok(this)
    }

    fn close(&mut self, slots: [usize; 2]) {
        self.axes.iter_mut().zip(slots).for_each(|(axis, slot)| axis.open[slot] -= 1);
    }

    #[inline(always)]
    fn is_open(&self, square: Square) -> bool {
        (self.diagonals.attackers(square) == 0) & !self.field.is_blocked(square)
    }

    /// Applies `change` to each unfilled line's count and the number of its open squares that `queen` attacks.
    ///
    /// Her own row and column are already filled, and `STRAIGHT` says whether their squares were counted.
    #[inline(always)]
    fn recount<const STRAIGHT: bool>(&mut self, queen: Square, change: impl Fn(u32, u32) -> u32) {
        for (axis, own, at) in [(0, queen.row, queen.column), (1, queen.column, queen.row)] {
            for slot in 0..self.left {
                let line = self.axes[axis].lines[slot];
                let is_open = |place: u32| self.is_open(oriented(axis, line, place));
                let mut attacked = u32::from(STRAIGHT && is_open(at));
                for place in
                    [at.wrapping_add(line).wrapping_sub(own), at.wrapping_add(own).wrapping_sub(line)]
                {
                    if (place as usize) < self.field.n {
                        attacked +=
                            u32::from(self.axes[1 - axis].unfilled.contains(place as usize) & is_open(place));
                    }
                }
                self.axes[axis].open[slot] = change(self.axes[axis].open[slot], attacked);
            }
        }
    }

    #[inline(always)]
    fn slots(&self, choice: Choice) -> [usize; 2] {
        let (own, crossing) = (choice.line / 2, (self.start() + choice.turn as usize) % self.left);
        if choice.line.is_multiple_of(2) { [own, crossing] } else { [crossing, own] }
    }

    #[inline(always)]
    fn start(&self) -> usize {
        self.starts[self.history.len()].below(self.left)
    }

    #[inline(always)]
    fn square_at(&self, [row, column]: [usize; 2]) -> Square {
        Square::new(self.axes[0].lines[row], self.axes[1].lines[column])
    }

    /// Swaps these slots with those just past the unfilled lines.
    #[inline(always)]
    fn swap_past_end(&mut self, slots: [usize; 2]) {
        for (axis, slot) in self.axes.iter_mut().zip(slots) {
            axis.lines.swap(slot, self.left);
            axis.open.swap(slot, self.left);
        }
    }
}

#[inline(always)]
fn oriented(axis: usize, line: u32, place: u32) -> Square {
    if axis == 0 { Square::new(line, place) } else { Square::new(place, line) }
}

impl Board for Tallies<'_> {
    #[inline(always)]
    fn work(&self) -> usize {
        8 + 6 * self.left
    }

    #[inline(always)]
    fn tightest_line(&self) -> Option<usize> {
        let mut least = u64::MAX;
        for (axis, Axis { open, .. }) in (0..).zip(&self.axes) {
            for (slot, &open) in (0..).zip(&open[..self.left]) {
                least = least.min(u64::from(open) << 32 | slot << 1 | axis);
            }
        }
        (least >> 32 != 0).then_some(least as u32 as usize)
    }

    #[inline(always)]
    fn open_from(&self, choice: Choice) -> Option<Choice> {
        let axis = choice.line % 2;
        let (line, places) = (self.axes[axis].lines[choice.line / 2], &self.axes[1 - axis].lines);
        let first = self.slots(choice)[1 - axis];
        let mut untried = round_from(first, self.left).take(self.left - choice.turn as usize);
        let passed = untried.position(|slot| self.is_open(oriented(axis, line, places[slot])))?;
        Some(Choice { turn: choice.turn + passed as u32, ..choice })
    }

    #[inline(always)]
    fn square(&self, choice: Choice) -> Square {
        self.square_at(self.slots(choice))
    }

    #[inline(always)]
    fn place(&mut self, choice: Choice) {
        let (slots, queen) = (self.slots(choice), self.square(choice));
        self.history.push(slots);
        self.left -= 1;
        self.swap_past_end(slots);
        self.axes[0].unfilled.remove(queen.row as usize);
        self.axes[1].unfilled.remove(queen.column as usize);
        self.recount::<true>(queen, u32::wrapping_sub);
        self.diagonals.place(queen);
    }

    #[inline(always)]
    fn undo(&mut self) {
        let Some(slots) = self.history.pop() else { return };
        let queen = self.square_at([self.left; 2]);
        self.diagonals.lift(queen);
        self.recount::<true>(queen, u32::wrapping_add);
        self.axes[0].unfilled.insert(queen.row as usize);
        self.axes[1].unfilled.insert(queen.column as usize);
        self.swap_past_end(slots);
        self.left += 1;
    }
}
