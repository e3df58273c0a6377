//! A starting board on which nearly every queen already stands.
//!
//! Trying random columns would miss the cache at every try on a large board. Here a window of 64 columns
//! moves steadily across the board instead: one try tests them all, and memory is read in order.

use super::placement::Placement;
use crate::board::Square;
use crate::error::Result;
use crate::solve::bits::Bits;
use crate::solve::dice::Dice;
use crate::solve::field::Field;
use crate::solve::meter::Meter;

/// The windows that a row tries before it is left to wait. The bound keeps the whole pass linear.
const TRIES: usize = 256;

pub(super) fn place(field: &Field, dice: &mut Dice, meter: &mut Meter) -> Result<Placement> {
    let n = field.n;
    let mut columns = field.board_with([]);
    let mut diagonals = field.fixed_diagonals.clone();
    let mut taken = Bits::new(n + 64);
    field.puzzle.queens().iter().for_each(|queen| taken.insert(queen.column as usize));
    (n..n + 64).for_each(|off_the_board| taken.insert(off_the_board));

    let windows = n.div_ceil(64);
    let mut window = dice.below(windows);
    let mut waiting = Vec::new();
    'rows: for row in (0..field.free).map(|index| field.free_row(index)) {
        for _ in 0..windows.min(TRIES) {
            window = if window + 1 < windows { window + 1 } else { 0 };
            meter.spend_at(1, row as usize, n)?;
            let first = Square::new(row, 64 * window as u32);
            let mut open = !(taken.window(64 * window) | diagonals.attacked_from(first));
            while open != 0 {
                let start = dice.below(64.min(n)) as u32;
                let bit = (start + open.rotate_right(start).trailing_zeros()) % 64;
                let queen = Square::new(row, first.column + bit);
                if !field.is_blocked(queen) {
                    columns[row as usize] = queen.column;
                    taken.insert(queen.column as usize);
                    diagonals.place(queen);
                    continue 'rows;
                }
                open ^= 1 << bit;
            }
        }
        waiting.push(row);
    }
    waiting.iter().zip(taken.missing(n)).for_each(|(&row, spare)| columns[row as usize] = spare);
    Ok(Placement::new(columns, diagonals, waiting))
}
