//! Checking and writing the board that a method found.

use std::io::Write;

use super::construct::Formula;
use super::meter::Meter;
use crate::board::{Attacks, Encoding, Format, Puzzle, Solution, Square, svg};
use crate::error::{Error, Result};

/// Bytes written at a time: what a pipe holds.
const CHUNK: usize = 1 << 16;

pub(super) enum Answer {
    Formula(Formula),
    Columns(Vec<u32>),
}

impl Answer {
    #[inline]
    fn queen(&self, row: u32) -> Square {
        let column = match self {
            Self::Formula(formula) => formula.column(row),
            Self::Columns(columns) => columns.get(row as usize).copied().unwrap_or(u32::MAX),
        };
        Square::new(row, column)
    }

    /// Fails unless this solves `puzzle`. It shares no state with the search.
    pub(super) fn check(&self, puzzle: &Puzzle, meter: &Meter) -> Result<()> {
        let n = puzzle.size();
        let fault = |what: &str, square: &Square| Err(Error::SelfCheck(format!("{what} {square}")));
        // A pass that is cut short ends quietly, and the meter then says why.
        let queens = |pass: usize| {
            let goes_on = move |&row: &u32| {
                !row.is_multiple_of(CHUNK as u32)
                    || row == 0
                    || meter.check_at(pass * n + row as usize, 2 * n).is_ok()
            };
            (0..n as u32).take_while(goes_on).map(|row| self.queen(row))
        };
        if let Some(queen) = queens(0).find(|queen| queen.column as usize >= n) {
            return fault("the board has a queen off its edge, at", &queen);
        }
        if let Some([_, queen]) = Attacks::new(n).clash(queens(1)) {
            return fault("the board has an attacked queen at", &queen);
        }
        meter.check()?;
        let has_queen = |square: &&Square| self.queen(square.row) == **square;
        if let Some(queen) = puzzle.queens().iter().find(|queen| !has_queen(queen)) {
            return fault("the board lacks the fixed queen at", queen);
        }
        let on_blocked = puzzle.blocked().iter().find(has_queen);
        on_blocked.map_or(Ok(()), |square| fault("the board has a queen on the blocked square", square))
    }

    pub(super) fn into_solution(self, n: usize) -> Solution {
        Solution::new(match self {
            Self::Formula(formula) => (0..n as u32).map(|row| formula.column(row)).collect(),
            Self::Columns(columns) => columns,
        })
    }
}

/// Writes a list of one board, or of none.
pub(super) fn write(
    answer: Option<Answer>,
    puzzle: &Puzzle,
    encoding: Encoding,
    meter: &Meter,
    out: &mut dyn Write,
) -> Result<()> {
    let (n, failed) = (puzzle.size(), || Error::io("write the board"));
    if encoding.format == Format::Svg {
        let solution = answer.map(|answer| answer.into_solution(n));
        return svg::write(puzzle, solution.as_slice(), out).map_err(failed());
    }
    let mut text = encoding.opening(answer.is_some().into());
    if let Some(answer) = answer {
        text.extend_from_slice(encoding.board_opening());
        for row in 0..n {
            encoding.push_row(row, answer.queen(row as u32).column, &mut text);
            if text.len() >= CHUNK {
                meter.check_at(row, n)?;
                out.write_all(&text).map_err(failed())?;
                text.clear();
            }
        }
        text.extend_from_slice(encoding.board_closing());
    }
    text.extend_from_slice(encoding.closing());
    out.write_all(&text).map_err(failed())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_check_refuses_every_kind_of_wrong_board() {
        let passes = |puzzle: &Puzzle, columns: &[u32]| {
            Answer::Columns(columns.to_vec()).check(puzzle, &Meter::idle()).is_ok()
        };
        let empty = Puzzle::new(4).unwrap();
        assert!(passes(&empty, &[1, 3, 0, 2]));
        for wrong in [&[1, 3, 0][..], &[1, 3, 0, 4], &[1, 3, 1, 3], &[0, 1, 2, 3], &[3, 2, 1, 0]] {
            assert!(!passes(&empty, wrong), "{wrong:?}");
        }
        assert!(!passes(&empty.clone().with_queens([(0, 2)]).unwrap(), &[1, 3, 0, 2]));
        assert!(!passes(&empty.with_blocked([(3, 2)]).unwrap(), &[1, 3, 0, 2]));
    }
}
