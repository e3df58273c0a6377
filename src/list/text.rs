//! Turning batches of solutions into text, a fixed-size copy for each row.

use std::ops::Range;
use std::sync::Mutex;

use super::array::Array;
use super::batch::{Found, MOST_SUBTREES};
use crate::board::{Base, Encoding, Format, MAX_SEARCH_SIZE};
use crate::run::lock;

/// The longest row, a JSON one of 32 squares, takes 35 bytes.
const ROW_BYTES: usize = 48;

pub(super) struct Printer {
    encoding: Encoding,
    /// The text and length of a row below the first, for each column of its queen.
    rows: [([u8; ROW_BYTES], usize); MAX_SEARCH_SIZE],
    /// The length of every board, with the separator before it.
    board_bytes: usize,
    /// Fresh memory costs more than the text written to it.
    spare: Mutex<Vec<Vec<u8>>>,
}

/// Boards, each with the separator before it.
pub(super) struct Text {
    buffer: Vec<u8>,
    length: usize,
    separator: usize,
}

impl Text {
    /// The memory that it holds.
    pub(super) fn capacity(&self) -> usize {
        self.buffer.len()
    }

    pub(super) fn bytes(&self, opens_the_list: bool) -> &[u8] {
        let start = if opens_the_list { self.separator.min(self.length) } else { 0 };
        &self.buffer[start..self.length]
    }
}

impl Printer {
    pub(super) fn new(encoding: Encoding) -> Self {
        let (mut rows, mut text) = ([([0; ROW_BYTES], 0); MAX_SEARCH_SIZE], Vec::new());
        for (column, (bytes, length)) in (0..).zip(&mut rows[..encoding.n]) {
            text.clear();
            encoding.push_row(1, column, &mut text);
            bytes[..text.len()].copy_from_slice(&text);
            *length = text.len();
        }
        Self { encoding, rows, board_bytes: encoding.stride(), spare: Mutex::default() }
    }

    /// Fewer where boards are long, so that a batch's text stays in cache.
    pub(super) fn subtrees_a_batch(&self) -> usize {
        (512 / self.board_bytes.max(1)).clamp(2, MOST_SUBTREES)
    }

    pub(super) fn print(&self, found: &Found, wanted: Range<usize>) -> Text {
        let (mut buffer, length) =
            (lock(&self.spare).pop().unwrap_or_default(), wanted.len() * self.board_bytes);
        if buffer.len() < length + ROW_BYTES {
            buffer.resize(length + ROW_BYTES, 0);
        }
        match self.rows.iter().map(|row| row.1).max() {
            _ if self.encoding.format == Format::Npy => self.fill_array(found, wanted, &mut buffer[..length]),
            Some(..=4) => self.fill::<4>(found, wanted, &mut buffer),
            Some(..=32) => self.fill::<32>(found, wanted, &mut buffer),
            _ => self.fill::<ROW_BYTES>(found, wanted, &mut buffer),
        }
        Text { buffer, length, separator: self.encoding.separator().len() }
    }

    pub(super) fn recycle(&self, text: Text) {
        lock(&self.spare).push(text.buffer);
    }

    fn fill_array(&self, found: &Found, wanted: Range<usize>, columns: &mut [u8]) {
        Array::new(columns, self.encoding.n).extend(found, wanted);
        if self.encoding.base == Base::One {
            columns.iter_mut().for_each(|column| *column += 1);
        }
    }

    /// Copies `WIDTH` bytes for each row, and lets the next row overwrite the excess.
    fn fill<const WIDTH: usize>(&self, found: &Found, wanted: Range<usize>, buffer: &mut [u8]) {
        let mut closing = [0; 2];
        closing.iter_mut().zip(self.encoding.board_closing()).for_each(|(to, from)| *to = *from);
        let (mut head, mut start) = (Vec::new(), 0);
        for (root, tails) in found.within(wanted) {
            // The first row differs from the others, so it must be among the rows that a subtree shares.
            head.clear();
            head.extend(self.encoding.separator().iter().chain(self.encoding.board_opening()));
            for (row, &column) in root.path().iter().enumerate() {
                self.encoding.push_row(row, column.into(), &mut head);
            }
            for tail in tails {
                let board = &mut buffer[start..start + self.board_bytes + ROW_BYTES];
                board[..head.len()].copy_from_slice(&head);
                let mut at = head.len();
                for row in 0..self.encoding.n - root.depth() {
                    let (bytes, length) = &self.rows[usize::from(tail.column(row))];
                    board[at..at + WIDTH].copy_from_slice(&bytes[..WIDTH]);
                    at += length;
                }
                board[at..at + closing.len()].copy_from_slice(&closing);
                start += self.board_bytes;
            }
        }
    }
}
