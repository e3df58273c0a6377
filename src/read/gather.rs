//! Deciding where one board ends and the next begins.
//!
//! At most one board is open at a time: a grid, or a list of entries. A part of another kind ends it.

use super::board::Board;
use super::entries::{Entries, Entry};
use super::grid::Grid;
use super::limits::GRID_WIDTH;
use super::numbers::Numbers;
use super::refuse;
use super::row::Rows;
use super::sequence::Sequence;
use crate::error::Result;

/// Where a part of a board stands.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) line: u64,
    /// The brackets around it, not counting a pair that holds this part alone.
    pub(super) depth: usize,
}

#[derive(Default)]
pub(super) struct Gatherer {
    pub(super) boards: Sequence,
    /// Why pairs and squares cannot be trusted, after a title that says so.
    pub(super) doubt: Option<&'static str>,
    grid: Grid,
    /// Whether the open grid's last row was a list of numbers.
    grid_is_numbers: bool,
    entries: Option<Entries>,
    /// The depth of the open board's parts: it ends when their bracket closes.
    depth: usize,
    /// A list 0, 1, 2, ..., which labels the columns if a grid comes next, and is otherwise a board.
    ruler: Option<(u64, Vec<u32>)>,
    is_under_grid: bool,
}

impl Gatherer {
    pub(super) fn new(size: Option<usize>) -> Self {
        Self { boards: Sequence::new(size), ..Self::default() }
    }

    pub(super) fn grid_has_labels(&self) -> Option<bool> {
        self.grid.has_labels
    }

    /// Whether a word of `width` digits would be the next number of an open list, not a row or a board.
    pub(super) fn expects_number(&self, width: usize) -> bool {
        self.entries.as_ref().is_some_and(|entries| entries.lone_number() != Some(width as u32))
    }

    pub(super) fn add_rows(&mut self, place: Place, rows: &Rows) -> Result<()> {
        for cells in rows.iter() {
            if !Grid::is_filler(cells) {
                self.ruler.take_if(|(_, labels)| labels.len() == cells.len());
                self.end_list()?;
                self.grid.has_labels.get_or_insert(rows.is_labelled);
                (self.depth, self.grid_is_numbers) = (place.depth, false);
            }
            if let Some(board) = self.grid.push(place.line, cells)? {
                self.boards.add(board)?;
                self.is_under_grid = true;
            }
        }
        Ok(())
    }

    pub(super) fn add_entry(&mut self, place: Place, kind: Entry, entry: (u32, u32)) -> Result<()> {
        if self.entries.as_ref().is_none_or(|entries| entries.kind != kind) {
            self.end()?;
            if let Some(doubt) = self.doubt.filter(|_| kind != Entry::Column) {
                return refuse(place.line, doubt);
            }
            self.depth = place.depth;
        }
        self.entries.get_or_insert_with(|| Entries::new(kind, place.line)).push(entry)
    }

    /// Takes a finished list, which is by its length and values an entry, a grid's row or a whole board.
    pub(super) fn add_numbers(&mut self, depth: usize, numbers: &mut Numbers) -> Result<()> {
        let (place, length) = (Place { line: numbers.line, depth }, numbers.values.len());
        match numbers.values[..] {
            [] => {}
            [column] => self.add_entry(place, Entry::Column, (column, column))?,
            [row, column] => self.add_entry(place, Entry::Pair, (row, column))?,
            _ if numbers.largest <= 1 && length <= GRID_WIDTH && !self.boards.has_base() => {
                self.add_rows(
                    place,
                    &Rows::single(numbers.values.iter().map(|&bit| b'0' + bit as u8).collect()),
                )?;
                self.grid_is_numbers = true;
            }
            _ if numbers.counts_up() => {
                let is_footer = self.is_under_grid && self.boards.size() == Some(length);
                self.end()?;
                self.ruler = (!is_footer).then(|| (place.line, std::mem::take(&mut numbers.values)));
            }
            _ => self.add_columns(place.line, std::mem::take(&mut numbers.values))?,
        }
        numbers.values.clear();
        Ok(())
    }

    pub(super) fn add_columns(&mut self, line: u64, columns: Vec<u32>) -> Result<()> {
        self.end()?;
        self.boards.add_columns(line, columns)
    }

    pub(super) fn add_empty_board(&mut self, line: u64) -> Result<()> {
        self.end()?;
        self.boards.add(Board::of_columns(line, Vec::new()))
    }

    /// After a bracket has closed, leaving `depth` open.
    pub(super) fn close_bracket(&mut self, depth: usize) -> Result<()> {
        if depth < self.depth { self.end() } else { Ok(()) }
    }

    /// At a rule, or after a line of several entries: ends a list that has a queen for every row.
    pub(super) fn end_list_if_full(&mut self) -> Result<()> {
        let is_full = self.entries.as_ref().is_some_and(|entries| entries.is_full(self.boards.size()));
        if is_full { self.end_list() } else { Ok(()) }
    }

    /// At an empty line: ends the open board if it is whole.
    pub(super) fn pause(&mut self) -> Result<()> {
        self.is_under_grid = false;
        if self.ruler.is_some() { self.end_list() } else { self.end_list_if_full() }?;
        self.grid.pause()?.map_or(Ok(()), |board| self.boards.add(board))
    }

    /// Ends the open board, whole or not.
    pub(super) fn end(&mut self) -> Result<()> {
        self.end_list()?;
        (self.depth, self.is_under_grid) = (0, false);
        if std::mem::take(&mut self.grid_is_numbers)
            && let Some((line, columns)) = self.grid.take_as_columns()
        {
            return self.boards.add_columns(line, columns);
        }
        self.grid.end()?.map_or(Ok(()), |board| self.boards.add(board))
    }

    fn end_list(&mut self) -> Result<()> {
        if let Some((line, columns)) = self.ruler.take() {
            self.boards.add_columns(line, columns)?;
        }
        self.entries.take().map_or(Ok(()), |entries| entries.finish(self.depth == 0, &mut self.boards))
    }
}
