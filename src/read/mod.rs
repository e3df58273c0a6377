//! Reading boards from text, in the forms that people and programs write.
//!
//! Text flows one way. `lines` decodes it, and `parser` cuts each line at its brackets and asks `numbers`,
//! `row`, `chess` and `prose` what each stretch is. `gather` collects rows in a `grid`, and pairs and squares
//! in `entries`. `sequence` holds the finished boards to one size and one base. `csplib` is a syntax apart.

mod board;
mod chess;
mod csplib;
mod entries;
mod gather;
mod grid;
mod limits;
mod lines;
mod numbers;
mod parser;
mod prose;
mod reader;
mod row;
mod sequence;
mod symbols;

pub use board::Board;
pub use reader::{BoardReader, Boards, read_square};

use crate::error::{Error, Result};

fn refuse<T>(line: u64, reason: impl Into<String>) -> Result<T> {
    Err(Error::Unreadable { line, reason: reason.into() })
}
