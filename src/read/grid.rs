//! Gathering rows into a square board.

use super::limits::{self, GRID_WIDTH};
use super::symbols::{self, BLANK};
use super::{Board, Result, Role, Sequence, Square};

pub(super) struct Row {
    pub(super) line: u64,
    pub(super) cells: String,
    /// A line such as `----` or `,,,` is an empty row if the grid needs it, and otherwise only a rule.
    pub(super) is_filler: bool,
}

/// The rows read so far of one grid.
#[derive(Default)]
pub(super) struct Grid {
    rows: Vec<Row>,
    /// The line of the first row that is no filler, and the number of such rows.
    line: u64,
    pub(super) height: usize,
    width: usize,
    /// Whether the first row had a number before it.
    pub(super) has_labels: Option<bool>,
    /// Whether the rows came as lists of numbers.
    pub(super) is_numbers: bool,
    /// The line and height of the first grid that went on past an empty line: the likely short one.
    first_gap: Option<(u64, usize)>,
}

impl Grid {
    /// Adds a row, and returns whether that completes a board.
    pub(super) fn push(&mut self, mut row: Row, boards: &mut Sequence) -> Result<bool> {
        let (line, mut width) = (row.line, row.cells.chars().count());
        // Separators at the end of a row are no squares where the size says so.
        while row.cells.ends_with(BLANK) && boards.size().is_some_and(|n| n < width) {
            row.cells.pop();
            width -= 1;
        }
        let fits = width <= GRID_WIDTH && self.rows.len() <= 3 * GRID_WIDTH;
        require!(fits, line, "this grid is past the limit of {GRID_WIDTH} squares a side; write a list");
        if self.height == 0 {
            crate::memory::require((width * width) as u64, || format!("a grid of n = {width}"))?;
            (self.line, self.width) = (line, width);
        }
        if !row.is_filler {
            let (first, n) = (self.line, self.width);
            require!(width == n, line, "this row has {width} squares, but the row on line {first} has {n}");
            self.height += 1;
        }
        self.rows.push(row);
        if self.height == self.width.max(1) { self.finish(boards).map(|()| true) } else { Ok(false) }
    }

    /// At an empty line: hands over the board if it can be whole, and otherwise lets it go on.
    pub(super) fn pause(&mut self, boards: &mut Sequence) -> Result<()> {
        let may_be_first = boards.reader.role == Role::Answers && self.first_gap.is_none() && self.height > 3;
        let is_short = |row: &Row| row.cells.trim_end_matches(BLANK).chars().count() <= self.height;
        if may_be_first && boards.size().is_none() && self.rows.iter().all(is_short) {
            // The last columns are only separators at the end of each row.
            self.width = self.height;
            return self.finish(boards);
        }
        if self.width > 1 && self.rows.len() >= self.width {
            let marks = symbols::marks(self.rows.iter().filter(|row| !row.is_filler));
            // A row of stars is kept in any grid, so that the refusal is about the stars.
            let is_used = |symbol| self.height == 0 || symbol == '*' || marks.contains_key(&symbol);
            let may_be_row = |cells: &str| cells.len() == self.width && cells.starts_with(is_used);
            self.rows.retain(|row| !row.is_filler || may_be_row(&row.cells));
            if let Some(filler) = self.rows.iter().find(|it| it.is_filler && self.rows.len() >= self.width) {
                let doubt = "this may be a rule or an empty row, and there are too many for rows";
                require!(self.rows.len() == self.width, filler.line, "{doubt}; remove those that are rules");
                return self.finish(boards);
            }
        }
        self.first_gap = self.first_gap.or((self.height > 0).then_some((self.line, self.height)));
        Ok(())
    }

    /// Where the grid cannot go on: hands over the board, or fails if rows are missing.
    pub(super) fn end(&mut self, boards: &mut Sequence) -> Result<()> {
        // One row of digits is a list of columns, unless it may be a whole grid on one line.
        let may_be_flat = boards.size().is_none() && self.width.isqrt().max(4).pow(2) == self.width;
        if self.is_numbers && self.height == 1 && (!may_be_flat || boards.reader.base.is_some()) {
            let digits = self.rows.iter().filter(|row| !row.is_filler).flat_map(|row| row.cells.bytes());
            boards.add_columns(self.line, digits.map(|digit| i32::from(digit - b'0')).collect())?;
            *self = Self::default();
        }
        let earlier_gap = self.first_gap.take();
        self.pause(boards)?;
        if let Some((line, height)) = earlier_gap.or(self.first_gap).filter(|_| self.height > 0) {
            let (rows, width) = (if height == 1 { "row" } else { "rows" }, self.width);
            let mend = "make it square, or give the size for trailing separators, or --symbols for odd marks";
            refuse!(line, "the grid from here has {height} {rows} of {width} squares; {mend}");
        }
        self.rows.clear();
        Ok(())
    }

    fn finish(&mut self, boards: &mut Sequence) -> Result<()> {
        let mut grid = std::mem::replace(self, Self { first_gap: self.first_gap, ..Self::default() });
        grid.rows.retain(|row| !row.is_filler || grid.height < grid.width);
        let symbols = symbols::meaning(&grid.rows, boards.reader)?;
        let mut board = Board::of_squares(grid.rows[0].line, grid.width, Vec::new());
        let first_byte = |mark: char| mark.encode_utf8(&mut [0; 4]).as_bytes()[0];
        let [queen, blocked] = [symbols.queen, symbols.blocked].map(first_byte);
        for (row, Row { cells, .. }) in (0..).zip(&grid.rows) {
            for at in memchr::memchr3_iter(queen, b'q', blocked, cells.as_bytes()) {
                let column = if cells.len() == grid.width { at } else { cells[..at].chars().count() };
                if cells[at..].starts_with(|cell| symbols.is_queen(cell)) {
                    limits::push(&mut board.squares, Square::new(row, column as u32))?;
                } else if cells[at..].starts_with(symbols.blocked) {
                    limits::push(&mut board.blocked, Square::new(row, column as u32))?;
                }
            }
        }
        boards.add(board, false)
    }
}
