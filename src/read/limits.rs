//! The bounds that keep endless or absurd input from taking endless time or memory.

use super::refuse;
use crate::error::Result;
use crate::memory;

/// A longer line is read in pieces, so it must have a space or a comma this often.
pub(super) const PIECE_BYTES: usize = 1 << 20;
/// The most text in a row that holds no part of a board.
pub(super) const IDLE_BYTES: usize = 4 << 20;
pub(super) const NESTING: usize = 16;
pub(super) const GRID_WIDTH: usize = 20_000;
/// The most boards that may wait for a 0 or an n to show where their numbers count from.
pub(super) const WAITING_BOARDS: usize = 10_000;
pub(super) const CSPLIB_BYTES: u64 = 64 << 20;
/// A few bytes name a whole diagonal, so the size of the file does not bound these.
pub(super) const DIAGONAL_SQUARES: usize = 20_000_000;
/// A shorter list may repeat itself freely: `check` then names the clash.
const SHORT_LIST: usize = 1 << 20;

/// Makes room for `more` items, or fails if that would not fit in memory.
pub(super) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if items.capacity() - items.len() < more {
        let growth = more.max(items.len() / 2).max(16);
        memory::require((growth * size_of::<T>()) as u64, || "reading more boards".into())?;
        items.reserve_exact(growth);
    }
    Ok(())
}

/// Refuses a long list of queens that has outgrown any board that its numbers could describe.
pub(super) fn check_length(line: u64, length: usize, largest: u32) -> Result<()> {
    if length > SHORT_LIST.max(2 * largest as usize).min(crate::MAX_SIZE) {
        let reason = format!("this list has {length} entries and none above {largest}, past the limit");
        return refuse(line, reason + " for one board; put each board on a line of its own");
    }
    Ok(())
}
