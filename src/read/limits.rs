//! The bounds that keep endless or absurd input from taking endless time or memory.

use super::Result;
use crate::{MAX_SIZE, memory};

/// A longer line is read in pieces, so it must have a space or a comma this often.
pub(super) const PIECE_BYTES: usize = 1 << 20;
/// The most text in a row that holds no part of a board.
pub(super) const IDLE_BYTES: usize = 4 << 20;
pub(super) const NESTING: usize = 16;
pub(super) const GRID_WIDTH: usize = 20_000;
/// The most boards that may wait for a 0 or an n to show where their numbers count from.
pub(super) const WAITING_BOARDS: usize = 10_000;
/// How much of a text is looked at to tell whether it is a CSPLib file.
pub(super) const HEAD_BYTES: u64 = 1 << 16;
pub(super) const CSPLIB_BYTES: u64 = 64 << 20;
/// A few bytes name a whole diagonal, so the size of the file does not bound these.
pub(super) const DIAGONAL_SQUARES: usize = 20_000_000;
/// A shorter list may repeat itself freely: `check` then names the clash.
const SHORT_LIST: usize = 1 << 20;

/// Adds an item, or fails if that would not fit in memory.
#[inline(always)]
pub(super) fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    if items.len() == items.capacity() {
        let growth = (items.len() / 2).max(32);
        memory::require((growth * size_of::<T>()) as u64, || "reading more boards".into())?;
        items.reserve_exact(growth);
    }
    items.push(item);
    Ok(())
}

/// Refuses a list of queens that has outgrown any board that its numbers could describe.
pub(super) fn check_list(line: u64, length: usize, largest: i32) -> Result<()> {
    require!(largest as usize <= MAX_SIZE, line, "a number is past the limit of {MAX_SIZE}");
    let fits = length <= SHORT_LIST.max(2 * largest as usize).min(MAX_SIZE);
    require!(fits, line, "{length} entries with none above {largest} are past the limit for one board");
    Ok(())
}
