//! Deciding where one board ends and the next begins.
//!
//! At most one board is open at a time: a grid, or a list of entries. A part of another kind ends it.

use super::{Entry, Label, Numbers, Result, Role, Sequence, numbers, symbols};
use super::{doubts::Doubts, entries::Entries, grid::Grid, grid::Row, table::Table};

#[derive(Default)]
pub(super) struct Gatherer {
    pub(super) boards: Sequence,
    pub(super) grid: Grid,
    pub(super) table: Table,
    pub(super) doubts: Doubts,
    /// The latest title or label.
    pub(super) label: Label,
    entries: Option<Entries>,
    /// The label of the boards that came as one word of digits, if they did.
    digits_label: Option<Label>,
    /// The brackets around the open board's parts: it ends when the innermost closes.
    pub(super) depth: usize,
    is_under_grid: bool,
}

impl Gatherer {
    /// Whether no board has begun, leaving aside a number that may be the size, if that is `n`.
    pub(super) fn is_at_top(&self, n: usize) -> bool {
        self.boards.count == 0 && self.grid.height == 0 && !self.is_in_list(n)
    }

    pub(super) fn is_in_list(&self, n: usize) -> bool {
        self.entries.as_ref().is_some_and(|entries| entries.written != [[n as i32; 2]])
    }

    /// Returns whether `cells` is surely a row, and not perhaps a rule.
    pub(super) fn add_row(&mut self, line: u64, depth: usize, cells: String, labelled: bool) -> Result<bool> {
        let is_filler = symbols::is_filler(&cells, self.boards.reader.role);
        if !is_filler {
            self.table.drop_ruler(&cells);
            self.end_lists()?;
            (self.depth, self.grid.has_labels) = (depth, Some(labelled));
        }
        self.is_under_grid |= self.grid.push(Row { line, cells, is_filler }, &mut self.boards)?;
        Ok(!is_filler)
    }

    pub(super) fn add_entry(&mut self, line: u64, depth: usize, kind: Entry, entry: [i32; 2]) -> Result<()> {
        if self.entries.as_ref().is_none_or(|entries| entries.kind != kind) {
            self.end()?;
            self.depth = depth;
            let is_swapped = kind == Entry::Pair && self.label.puts_column_first();
            require!(!is_swapped, line, "its title puts the column first; write each pair as row, column");
        }
        if kind != Entry::Column && self.boards.reader.role != Role::Answers {
            self.doubts.note_entry(line, kind, entry, &self.label);
        }
        self.entries.get_or_insert_with(|| Entries::new(kind, line)).push(entry)
    }

    /// Takes a finished list, which is by its length and values an entry, a grid's row or a whole board.
    pub(super) fn add_numbers(&mut self, depth: usize, list: &mut Numbers) -> Result<()> {
        self.table.admit(list, &mut self.boards)?;
        match list.values[..] {
            [] => {}
            [column] if self.boards.size() == Some(1) => self.boards.add_columns(list.line, vec![column])?,
            [column] => self.add_entry(list.line, depth, Entry::Column, [column; 2])?,
            [row, column] => self.add_entry(list.line, depth, Entry::Pair, [row, column])?,
            _ if self.is_under_grid && self.boards.size() == Some(list.values.len()) && list.counts_up() => {}
            _ => match list.as_row(self.boards.reader.symbols).filter(|_| self.boards.shown_base.is_none()) {
                Some(cells) => self.grid.is_numbers = self.add_row(list.line, depth, cells, false)?,
                None => self.end().and_then(|()| self.table.add(std::mem::take(list), &mut self.boards))?,
            },
        }
        list.values.clear();
        Ok(())
    }

    /// Takes `word` if it is a board with a digit for each row, such as `2413`. After boards in another form,
    /// or under another label, it is a figure that only looks like one.
    pub(super) fn add_digits(&mut self, line: u64, word: &str, is_labelled: bool) -> Result<bool> {
        let label = if is_labelled { self.label.clone() } else { Label::default() };
        let repeats = |(at, digit): (usize, char)| word[..at].contains(digit);
        let is_figure = word.char_indices().any(repeats) || "0123456789".contains(word);
        let may_be_first = self.is_at_top(word.len()) && (label.is_empty() || !is_figure);
        let is_expected = self.digits_label.as_ref().map_or(may_be_first, |earlier| earlier.is_like(&label));
        let columns = numbers::digits(word, self.boards.size()).filter(|_| is_expected);
        let Some(columns) = columns else { return Ok(false) };
        self.digits_label = Some(label);
        self.end()?;
        self.boards.add_columns(line, columns).map(|()| true)
    }

    /// At a rule, or after a line of several entries: ends a list that has a queen for every row.
    pub(super) fn end_list_if_full(&mut self) -> Result<()> {
        let is_full = self.entries.as_ref().is_some_and(|entries| entries.is_full(self.boards.size()));
        if is_full && self.boards.reader.role != Role::Blocked { self.end_lists() } else { Ok(()) }
    }

    /// At an empty line: ends the open board if it is whole.
    pub(super) fn pause(&mut self) -> Result<()> {
        self.is_under_grid = false;
        self.end_list_if_full()?;
        self.grid.pause(&mut self.boards)
    }

    /// Ends the open board, whole or not.
    pub(super) fn end(&mut self) -> Result<()> {
        self.end_lists()?;
        (self.depth, self.is_under_grid) = (0, false);
        self.grid.end(&mut self.boards)
    }

    fn end_lists(&mut self) -> Result<()> {
        self.table.end(&mut self.boards)?;
        self.entries.take().map_or(Ok(()), |entries| entries.finish(self.depth == 0, &mut self.boards))
    }
}
