//! The first step against a plain search, on puzzles small enough for that.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::board::{IMAGES, Puzzle, bits};

/// Boards with blocked squares and blocked diagonals.
fn boards() -> impl Iterator<Item = OpenSquares> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    (0..3000).map(move |_| {
        let n = random.random_range(1..10);
        let (share, sums) = (random.random_range(0.0..0.6), random.random::<u32>() & random.random::<u32>());
        let squares = (0..n * n).map(|at| Square::new(at / n, at % n));
        let blocked = squares.filter(|it| random.random_bool(share) || sums >> (it.row + it.column) & 3 == 3);
        OpenSquares::new(&Puzzle::new(n as usize).unwrap().with_blocked(blocked).unwrap()).unwrap()
    })
}

fn count(board: OpenSquares, row: usize) -> usize {
    let below = |column| {
        let mut board = board;
        board.fix(Square::new(row as u32, column as u32));
        count(board, row + 1)
    };
    if row == board.n { 1 } else { bits(board.rows[row]).map(below).sum() }
}

#[test]
fn the_first_step_keeps_every_solution_in_every_image() {
    for (board, image) in boards().zip((0..IMAGES).cycle()) {
        let narrowed = narrow(&board);
        assert_eq!(count(narrowed.image(image), 0), count(board, 0), "{board:?}");
        assert_eq!(narrowed.image(image).rows, narrow(&board.image(image)).rows, "{board:?}");
    }
}

#[test]
fn a_line_that_is_left_with_one_square_has_a_queen_there() {
    let mut chains = 0;
    for board in boards().flat_map(|board| [board, board.image(4)]) {
        let narrowed = narrow(&board);
        let is_single = |row: &usize| narrowed.rows[*row].count_ones() == 1;
        for row in (0..board.n).filter(is_single) {
            let mut fixed = narrowed;
            fixed.fix(Square::new(row as u32, narrowed.rows[row].trailing_zeros()));
            assert_eq!(fixed.rows, narrowed.rows, "{board:?}");
            chains += usize::from(board.rows[row].count_ones() > 1);
        }
    }
    assert!(chains > 0);
}

#[test]
fn each_test_refutes_something_that_the_other_misses() {
    let verdicts =
        |board| [matching::exists(&board, &mut |_| Ok(())).unwrap(), moments::are_reachable(&board)];
    let verdicts: Vec<_> = boards().map(verdicts).collect();
    assert!(verdicts.contains(&[false, true]) && verdicts.contains(&[true, false]));
}
