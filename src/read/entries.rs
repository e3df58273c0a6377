//! Gathering a board that is written one queen at a time.

use super::{Board, Error, Result, Role, Sequence, Square, chess, limits};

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
    pub(super) written: Vec<[i32; 2]>,
    smallest: i32,
    largest: i32,
}

impl Entries {
    pub(super) fn new(kind: Entry, line: u64) -> Self {
        Self { kind, line, written: Vec::new(), smallest: i32::MAX, largest: 0 }
    }

    pub(super) fn push(&mut self, entry @ [row, column]: [i32; 2]) -> Result<()> {
        limits::push(&mut self.written, entry)?;
        self.smallest = self.smallest.min(row).min(column);
        self.largest = self.largest.max(row).max(column);
        limits::check_list(self.line, self.written.len(), self.largest)
    }

    /// Whether there is a queen for every row, so that what follows a break is another board.
    pub(super) fn is_full(&self, n: Option<usize>) -> bool {
        let rows_named = self.largest as usize + usize::from(self.smallest == 0);
        self.written.len() >= n.unwrap_or(rows_named.max(4))
    }

    /// Hands over the board. `is_flat` says that no outer bracket makes this a list of pairs.
    pub(super) fn finish(mut self, is_flat: bool, boards: &mut Sequence) -> Result<()> {
        let (line, size, role) = (self.line, boards.size(), boards.reader.role);
        match (self.kind, &self.written[..]) {
            (Entry::Column, &[[number @ (0..), _]]) => return boards.add_lone_number(line, number as u128),
            // No solution has two rows, so 0 twice is two solutions with one.
            (Entry::Column, &[[one @ 0..=1, _], [other, _]]) if one == other && size.is_none() => {
                return (line..line + 2).try_for_each(|line| boards.add_columns(line, vec![one]));
            }
            (Entry::Column, all) => return boards.add_columns(line, all.iter().map(|it| it[0]).collect()),
            (Entry::Pair, [only]) if is_flat && role == Role::Answers && size.is_none_or(|n| n == 2) => {
                return boards.add_columns(line, only.to_vec());
            }
            _ => self.written.sort_unstable(),
        }
        let fills_rows = self.written.iter().zip(self.smallest.min(1)..).all(|(it, row)| it[0] == row);
        let shows_size = role == Role::Answers || role != Role::Blocked && self.written.len() >= 4;
        let Some(n) = size.or((fills_rows && shows_size).then_some(self.written.len())) else {
            refuse!(line, "these squares do not show the board's size; give the size, or a line n = 8 above");
        };
        if self.kind == Entry::Chess {
            let queens: Result<_, _> = self.written.into_iter().map(|it| chess::locate(it, n)).collect();
            let queens = queens.map_err(|reason| Error::Unreadable { line, reason })?;
            return boards.add(Board::of_squares(line, n, queens), false);
        }
        let queens = self.written.into_iter().map(|[row, column]| Square::new(row as u32, column as u32));
        boards.add_numbered(Board::of_squares(line, n, queens.collect()), self.smallest, self.largest)
    }
}
