//! The bytes of a list of boards.
//!
//! A list is `opening`, the boards with `separator` between them, and `closing`.
//! A board is `board_opening`, its rows, and `board_closing`.

use super::{Base, MAX_SEARCH_SIZE, npy};

/// How boards are written.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// Rows of `Q` and `.`, with an empty line between boards.
    #[default]
    Board,
    /// One JSON array of boards, each an array of its rows.
    Json,
    /// One board's JSON array a line.
    Jsonl,
    /// One line a board: the column of each row's queen.
    Columns,
    /// A picture of the boards.
    Svg,
    /// Like `Columns`, with commas and no header.
    Csv,
    /// A NumPy array of boards by columns, of the smallest unsigned type that holds them.
    Npy,
}

impl Format {
    /// Whether a board is written as n numbers, which count from a [`Base`], rather than drawn.
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Columns | Self::Csv | Self::Npy)
    }

    /// For a listing of size `n` that was cut off after `bytes`: the number of whole boards in it, the
    /// length at which the last of those ends, and the text that closes the list there.
    ///
    /// This takes numbers to count from 0. [`List::salvage`](crate::List::salvage) mends any listing.
    pub fn salvage(self, n: usize, bytes: u64) -> (u64, u64, &'static [u8]) {
        if self == Self::Svg || n > MAX_SEARCH_SIZE {
            return (0, 0, b"");
        }
        let encoding = Encoding { format: self, n, base: Base::Zero };
        let boards = encoding.boards_within(bytes);
        (boards, encoding.end_of(boards), encoding.closing())
    }
}

/// Everything that decides the bytes of a list, in any format but SVG.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoding {
    pub(crate) format: Format,
    pub(crate) n: usize,
    pub(crate) base: Base,
}

impl Encoding {
    /// Whether the opening says how many boards follow.
    pub(crate) fn opens_with_count(self) -> bool {
        self.format == Format::Npy
    }

    /// What comes before so many boards. Its length is the same for any number.
    pub(crate) fn opening(self, boards: u128) -> Vec<u8> {
        match self.format {
            Format::Json => b"[".to_vec(),
            Format::Npy => npy::header(boards, self.n, self.number_bytes()),
            _ => Vec::new(),
        }
    }

    pub(crate) fn separator(self) -> &'static [u8] {
        match self.format {
            Format::Board => b"\n",
            Format::Json => b",",
            _ => b"",
        }
    }

    pub(crate) fn closing(self) -> &'static [u8] {
        if self.format == Format::Json { b"]\n" } else { b"" }
    }

    pub(crate) fn board_opening(self) -> &'static [u8] {
        if matches!(self.format, Format::Json | Format::Jsonl) { b"[" } else { b"" }
    }

    pub(crate) fn board_closing(self) -> &'static [u8] {
        match self.format {
            Format::Json => b"]",
            Format::Jsonl => b"]\n",
            Format::Columns | Format::Csv => b"\n",
            _ => b"",
        }
    }

    /// The bytes of one board and one separator. All solutions of a size use the same columns, and so as many.
    pub(crate) fn stride(self) -> usize {
        let mut bytes = [self.separator(), self.board_opening(), self.board_closing()].concat();
        (0..self.n).for_each(|row| self.push_row(row, row as u32, &mut bytes));
        bytes.len()
    }

    /// The number of whole boards in the first `bytes` of a list.
    pub(crate) fn boards_within(self, bytes: u64) -> u64 {
        let after_opening = bytes.saturating_sub(self.end_of(0));
        after_opening
            .saturating_add(self.separator().len() as u64)
            .checked_div(self.stride() as u64)
            .unwrap_or(0)
    }

    /// The length of a list up to the end of so many boards.
    pub(crate) fn end_of(self, boards: u64) -> u64 {
        let (opening, separator) = (self.opening(0).len() as u64, self.separator().len() as u64);
        opening + (boards * self.stride() as u64).saturating_sub(separator)
    }

    /// Appends one row of a board, with whatever parts it from the row before.
    #[inline(always)]
    pub(crate) fn push_row(self, row: usize, column: u32, bytes: &mut Vec<u8>) {
        let number = column + self.base.first();
        match self.format {
            Format::Npy => bytes.extend_from_slice(&number.to_le_bytes()[..self.number_bytes()]),
            Format::Columns | Format::Csv => {
                if row > 0 {
                    bytes.push(if self.format == Format::Csv { b',' } else { b' ' });
                }
                bytes.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
            }
            Format::Board => self.draw_row(b"", column, b'\n', bytes),
            _ => self.draw_row(if row == 0 { b"\"" } else { b",\"" }, column, b'"', bytes),
        }
    }

    fn draw_row(self, before: &[u8], column: u32, after: u8, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(before);
        let start = bytes.len();
        bytes.resize(start + self.n, b'.');
        bytes[start + column as usize] = b'Q';
        bytes.push(after);
    }

    fn number_bytes(self) -> usize {
        npy::number_bytes(self.n + self.base.first() as usize)
    }
}
