//! Each part on its own, at sizes where the listing engine knows the answer.

use super::*;
use crate::simd::Simd;
use crate::solve::answer::Answer;
use crate::solve::constraint::board::Board;
use crate::solve::constraint::branch::{Explored, Remainder, Visit};
use crate::{List, Square};

fn meter() -> Meter {
    Meter::idle()
}

/// Puzzles with a few fixed queens, blocked squares and blocked diagonals, and whether each has a solution.
fn puzzles() -> impl Iterator<Item = (Puzzle, bool)> {
    let puzzle = |seed| {
        let mut dice = Dice::new(seed);
        let n = 1 + dice.below(11);
        let mut squares = |most: usize| -> Vec<_> {
            let count = dice.below(most + 1);
            (0..count).map(|_| Square::new(dice.below(n) as u32, dice.below(n) as u32)).collect()
        };
        let (queens, mut blocked, bishops) = (squares(n / 3), squares(n * n / 2), squares(n / 2));
        for Square { row, column } in bishops {
            let rising =
                (0..n as u32).filter_map(|at| Some(Square::new(at, (row + column).checked_sub(at)?)));
            blocked.extend(rising.filter(|square| square.column < n as u32));
        }
        Puzzle::new(n).unwrap().with_queens(queens).unwrap().with_blocked(blocked).unwrap()
    };
    (0..3000).map(puzzle).filter(|puzzle| puzzle.contradiction().is_none()).map(|puzzle| {
        let is_solvable = List::new(puzzle.clone()).threads(1).iter().unwrap().next().is_some();
        (puzzle, is_solvable)
    })
}

/// Pauses after every other placement and splits wherever it can, so that a lost subtree would show.
fn solves(field: &Field, mut board: impl Board, simd: Simd) -> bool {
    let mut branches = Vec::from_iter(board.tightest_line().map(Remainder::root));
    while let Some(branch) = &branches.pop() {
        let visit = Visit { branch, board: &mut board, queens: field.free, budget: 2, meter: &mut meter() };
        match simd.instructions().unwrap().run(visit).unwrap() {
            Explored::Solved(queens) => {
                Answer::Columns(field.board_with(queens)).check(field.puzzle, &meter()).unwrap();
                return true;
            }
            Explored::Exhausted => {}
            Explored::Paused { mut rest, fork } => {
                branches.extend(fork.map(|depth| rest.split_off(depth)));
                branches.push(rest);
            }
        }
    }
    false
}

#[test]
fn every_board_agrees_with_the_listing_on_every_instruction_set() {
    for ((puzzle, is_solvable), simd) in puzzles().zip(Vec::from_iter(Simd::available()).into_iter().cycle())
    {
        let (field, dice) = (&Field::new(&puzzle, &mut meter()).unwrap(), &mut Dice::new(1));
        let verdicts = [
            solves(field, Masks::<u32, 32>::new(field, dice), simd),
            solves(field, Masks::<u64, 64>::new(field, dice), simd),
            solves(field, Masks::<u128, 128>::new(field, dice), simd),
            solves(field, Tallies::new(field, dice, &mut meter()).unwrap(), simd),
        ];
        assert_eq!(verdicts, [is_solvable; 4], "{puzzle:?}");
    }
}
