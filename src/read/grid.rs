//! Gathering rows into a square board.

use super::board::Board;
use super::limits::{self, GRID_WIDTH};
use super::refuse;
use super::symbols::{BLANK, Symbols, UsedSymbols};
use crate::board::Square;
use crate::error::Result;

/// A line such as `----` or `,,,`: an empty row if the grid needs it, and otherwise only a rule.
struct Filler {
    line: u64,
    rows_above: u32,
    width: usize,
    symbol: u8,
}

/// The rows read so far of one grid.
#[derive(Default)]
pub(super) struct Grid {
    line: u64,
    width: usize,
    rows: u32,
    queens: Vec<Square>,
    blocked: Vec<Square>,
    used: UsedSymbols,
    fillers: Vec<Filler>,
    /// Whether the first row had a number before it.
    pub(super) has_labels: Option<bool>,
    /// The line and height of the first grid that went on past an empty line: the likely short one.
    first_gap: Option<(u64, u32)>,
}

impl Grid {
    pub(super) fn is_filler(cells: &[u8]) -> bool {
        matches!(cells.first(), Some(&(b'-' | b'_' | b'*' | BLANK)))
            && cells.iter().all(|&cell| cell == cells[0])
    }

    /// Adds a row, and returns the board if that completes it.
    pub(super) fn push(&mut self, line: u64, cells: &[u8]) -> Result<Option<Board>> {
        let width = cells.len();
        if width > GRID_WIDTH || self.fillers.len() > 2 * GRID_WIDTH {
            let mend = "write a larger board as a list of columns";
            return refuse(
                line,
                format!("this grid is past the limit of {GRID_WIDTH} squares a side; {mend}"),
            );
        }
        if Self::is_filler(cells) {
            self.fillers.push(Filler { line, rows_above: self.rows, width, symbol: cells[0] });
            return Ok(None);
        }
        if self.rows == 0 {
            (self.line, self.width) = (line, width);
        } else if width != self.width {
            let first = format!("the row on line {} has {}", self.line, self.width);
            return refuse(line, format!("this row has {width} squares, but {first}; make them the same"));
        }
        self.used.add(line, cells);
        let square = |column| Square::new(self.rows, column as u32);
        limits::reserve(&mut self.queens, width)?;
        self.queens.extend(memchr::memchr3_iter(b'Q', b'q', b'1', cells).map(square));
        if self.used.symbols.meets(Symbols::BLOCKED) {
            limits::reserve(&mut self.blocked, width)?;
            self.blocked.extend(memchr::memchr_iter(b'#', cells).map(square));
        }
        self.rows += 1;
        if self.rows as usize == width { self.take().map(Some) } else { Ok(None) }
    }

    /// At an empty line: returns the board if its fillers complete it, and otherwise lets it go on.
    pub(super) fn pause(&mut self) -> Result<Option<Board>> {
        let board = self.complete_with_fillers()?;
        if self.rows > 0 {
            self.first_gap.get_or_insert((self.line, self.rows));
        }
        Ok(board)
    }

    /// Where the grid cannot go on: returns the board, or fails if rows are missing.
    pub(super) fn end(&mut self) -> Result<Option<Board>> {
        let board = self.complete_with_fillers()?;
        if self.rows > 0 {
            let (line, rows) = self.first_gap.unwrap_or((self.line, self.rows));
            let shape = format!("{rows} row{} of {} squares", if rows == 1 { "" } else { "s" }, self.width);
            return refuse(
                line,
                format!("the grid from here has {shape}; a board has as many rows as columns"),
            );
        }
        self.fillers.clear();
        Ok(board)
    }

    /// Takes a grid of one row of 0 and 1 back out, as the list of columns that it also spells.
    pub(super) fn take_as_columns(&mut self) -> Option<(u64, Vec<u32>)> {
        // A square number of them may be a whole grid on one line.
        let may_be_flat = self.width >= 16 && self.width.isqrt().pow(2) == self.width;
        if self.rows != 1 || may_be_flat {
            return None;
        }
        let grid = std::mem::take(self);
        let mut columns = vec![0; grid.width];
        grid.queens.iter().for_each(|one| columns[one.column as usize] = 1);
        Some((grid.line, columns))
    }

    fn complete_with_fillers(&mut self) -> Result<Option<Board>> {
        let Some(last) = self.fillers.last() else { return Ok(None) };
        let (width, symbols) = if self.rows == 0 {
            (last.width, Symbols::of(&[last.symbol]))
        } else {
            (self.width, self.used.symbols)
        };
        if width < 2 || self.rows as usize + self.fillers.len() < width {
            return Ok(None);
        }
        // A row of stars is kept in any grid, so that the refusal is about the stars.
        let row_symbols = symbols.with(Symbols::DOUBTFUL);
        self.fillers
            .retain(|filler| filler.width == width && row_symbols.meets(Symbols::of(&[filler.symbol])));
        let height = self.rows as usize + self.fillers.len();
        let Some(first) = self.fillers.first().filter(|_| height >= width) else { return Ok(None) };
        if height > width {
            let doubt =
                format!("this may be a rule or an empty row, and with all such lines the grid has {height}");
            return refuse(
                first.line,
                format!("{doubt} rows of {width} squares; remove those that are no rows"),
            );
        }
        if first.rows_above == 0 {
            self.line = first.line;
        }
        self.width = width;
        self.fillers.iter().for_each(|filler| self.used.add(filler.line, &[filler.symbol]));
        for square in self.queens.iter_mut().chain(&mut self.blocked) {
            square.row += self.fillers.partition_point(|filler| filler.rows_above <= square.row) as u32;
        }
        self.take().map(Some)
    }

    fn take(&mut self) -> Result<Board> {
        let grid = std::mem::replace(self, Self { first_gap: self.first_gap, ..Self::default() });
        grid.used.require_clear_meaning()?;
        Ok(Board { blocked: grid.blocked, ..Board::of_squares(grid.line, grid.width, grid.queens) })
    }
}
