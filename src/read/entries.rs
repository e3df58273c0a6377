//! Gathering a board that is written one queen at a time.

use super::board::Board;
use super::sequence::Sequence;
use super::{chess, limits, refuse};
use crate::board::Square;
use crate::error::Result;

/// How each queen is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Entry {
    /// A column alone on its line.
    Column,
    /// A row and a column.
    Pair,
    /// A rank and a file.
    Chess,
}

pub(super) struct Entries {
    pub(super) kind: Entry,
    line: u64,
    /// The numbers as written, which become rows and columns only once the size and base are known.
    written: Vec<Square>,
    smallest: u32,
    largest: u32,
}

impl Entries {
    pub(super) fn new(kind: Entry, line: u64) -> Self {
        Self { kind, line, written: Vec::new(), smallest: u32::MAX, largest: 0 }
    }

    pub(super) fn push(&mut self, (row, column): (u32, u32)) -> Result<()> {
        limits::reserve(&mut self.written, 1)?;
        self.written.push(Square::new(row, column));
        let file_from_one = column + u32::from(self.kind == Entry::Chess);
        self.smallest = self.smallest.min(row).min(file_from_one);
        self.largest = self.largest.max(row).max(file_from_one);
        limits::check_length(self.line, self.written.len(), self.largest)
    }

    /// The number, if this is no more than one number on a line of its own.
    pub(super) fn lone_number(&self) -> Option<u32> {
        (self.kind == Entry::Column && self.written.len() == 1).then_some(self.largest)
    }

    /// Whether there is a queen for every row, so that what follows a break is another board.
    pub(super) fn is_full(&self, n: Option<usize>) -> bool {
        let rows_named = self.largest as usize + usize::from(self.smallest == 0);
        self.written.len() >= n.unwrap_or(rows_named.max(4))
    }

    /// Hands over the board. `is_flat` says that no outer bracket makes this a list of pairs.
    pub(super) fn finish(self, is_flat: bool, boards: &mut Sequence) -> Result<()> {
        let line = self.line;
        match (self.kind, self.lone_number(), &self.written[..]) {
            (_, Some(number), _) => boards.add_lone_number(line, number),
            (Entry::Column, ..) => {
                boards.add_columns(line, self.written.iter().map(|it| it.column).collect())
            }
            (Entry::Pair, _, [only]) if is_flat && boards.size().is_none_or(|n| n == 2) => {
                boards.add_columns(line, vec![only.row, only.column])
            }
            (Entry::Pair, ..) => {
                let n = self.size(boards.size())?;
                boards.add_numbered(Board::of_squares(line, n, self.written), self.smallest, self.largest)
            }
            (Entry::Chess, ..) => {
                let n = self.size(boards.size())?;
                let queens = self.written.iter().map(|square| chess::locate((square.row, square.column), n));
                let queens = queens.collect::<Result<_, _>>().or_else(|reason| refuse(line, reason))?;
                boards.add(Board::of_squares(line, n, queens))
            }
        }
    }

    /// The size that was given, or else the number of rows if the queens fill them all.
    fn size(&self, given: Option<usize>) -> Result<usize> {
        if let Some(n) = given {
            return Ok(n);
        }
        let (n, first) = (self.written.len(), self.smallest.min(1));
        let mut is_filled = vec![false; n];
        let mut fills_a_row = |queen: &Square| {
            is_filled.get_mut((queen.row - first) as usize).is_some_and(|row| !std::mem::replace(row, true))
        };
        if !self.written.iter().all(&mut fills_a_row) {
            let doubt = "these queens do not fill every row, so they do not show the board's size";
            return refuse(self.line, format!("{doubt}; give the size, or a line such as n = 8 above them"));
        }
        Ok(n)
    }
}
