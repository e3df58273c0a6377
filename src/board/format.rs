//! The text of a list of boards.
//!
//! A list is `opening`, the boards with `separator` between them, and `closing`.
//! A board is `board_opening`, its rows, and `board_closing`.

use super::MAX_SEARCH_SIZE;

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
    /// One line a board: the column of each row's queen, from 0.
    Columns,
    /// A picture of the boards.
    Svg,
}

impl Format {
    pub(crate) fn opening(self) -> &'static [u8] {
        if self == Self::Json { b"[" } else { b"" }
    }

    pub(crate) fn separator(self) -> &'static [u8] {
        match self {
            Self::Board => b"\n",
            Self::Json => b",",
            _ => b"",
        }
    }

    pub(crate) fn closing(self) -> &'static [u8] {
        if self == Self::Json { b"]\n" } else { b"" }
    }

    pub(crate) fn board_opening(self) -> &'static [u8] {
        if matches!(self, Self::Json | Self::Jsonl) { b"[" } else { b"" }
    }

    pub(crate) fn board_closing(self) -> &'static [u8] {
        match self {
            Self::Json => b"]",
            Self::Jsonl => b"]\n",
            Self::Columns => b"\n",
            _ => b"",
        }
    }

    /// The bytes in one board. All solutions of a size use the same columns, and so the same number.
    pub(crate) fn board_length(self, n: usize) -> usize {
        let mut text = [self.board_opening(), self.board_closing()].concat();
        (0..n).for_each(|row| self.push_row(n, row, row as u32, &mut text));
        text.len()
    }

    /// For a listing of size `n` that was cut off after `bytes`: the number of whole boards in it, the
    /// length at which the last of those ends, and the text that closes the list there.
    pub fn salvage(self, n: usize, bytes: u64) -> (u64, u64, &'static [u8]) {
        if self == Self::Svg || n > MAX_SEARCH_SIZE {
            return (0, 0, b"");
        }
        let (opening, separator) = (self.opening().len() as u64, self.separator().len() as u64);
        let stride = separator + self.board_length(n) as u64;
        let boards = bytes.saturating_sub(opening).saturating_add(separator) / stride;
        (boards, opening + (boards * stride).saturating_sub(separator), self.closing())
    }

    /// Appends one row of an n by n board, with whatever parts it from the row before.
    #[inline]
    pub(crate) fn push_row(self, n: usize, row: usize, column: u32, text: &mut Vec<u8>) {
        if self == Self::Columns {
            if row > 0 {
                text.push(b' ');
            }
            return text.extend_from_slice(itoa::Buffer::new().format(column).as_bytes());
        }
        let (before, after): (&[u8], u8) = match (self, row) {
            (Self::Board, _) => (b"", b'\n'),
            (_, 0) => (b"\"", b'"'),
            _ => (b",\"", b'"'),
        };
        text.extend_from_slice(before);
        let start = text.len();
        text.resize(start + n, b'.');
        text[start + column as usize] = b'Q';
        text.push(after);
    }
}
