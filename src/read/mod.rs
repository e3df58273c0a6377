//! Reading boards from text, in the forms that people and programs write.
//!
//! A puzzle is read strictly, since any part of it changes the answer. Answers are read generously, since a
//! whole board shows its own form, and what is passed over is counted.
//!
//! Text flows one way. `lines` decodes it, and `parser` cuts each line at its brackets and asks `numbers`,
//! `row`, `chess` and `prose` what each stretch is. `gather` collects rows in a `grid`, lists in a `table`,
//! and pairs and squares in `entries`. `sequence` holds the finished boards to one size and one base, and
//! `doubts` has the last word on a puzzle. `csplib` and `npy` are formats apart.

/// Returns the error for unreadable text at a line, with a formatted reason.
macro_rules! refuse {
    ($line:expr, $($reason:tt)+) => {
        return Err(crate::Error::Unreadable { line: $line, reason: format!($($reason)+) })
    };
}

/// Refuses the text unless the condition holds.
macro_rules! require {
    ($condition:expr, $($refusal:tt)+) => {
        if let false = $condition { refuse!($($refusal)+) }
    };
}

mod board;
mod chess;
mod csplib;
mod doubts;
mod entries;
mod gather;
mod grid;
mod limits;
mod lines;
mod npy;
mod numbers;
mod parser;
mod prose;
mod reader;
mod row;
mod sequence;
mod symbols;
mod table;

pub use board::Board;
pub use chess::read_square;
pub use reader::{BoardReader, Boards};
pub use symbols::Symbols;

use crate::board::{Puzzle, Square};
use crate::error::{Error, Result};
use {entries::Entry, numbers::Numbers, prose::Label, reader::Role, sequence::Sequence};
