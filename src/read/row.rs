//! The rows of a grid in one stretch of text: which characters are squares, and which only part them.

use super::numbers::leading_number;
use super::symbols::{BLANK, Symbols, is_square};

/// Rows of squares, one symbol each.
#[derive(Default)]
pub(super) struct Rows {
    cells: Vec<u8>,
    ends: Vec<usize>,
    /// Whether the text began with the row's number.
    pub(super) is_labelled: bool,
}

impl Rows {
    pub(super) fn single(cells: Vec<u8>) -> Self {
        Self { ends: vec![cells.len()], cells, is_labelled: false }
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        let start = |row: usize| row.checked_sub(1).map_or(0, |above| self.ends[above]);
        self.ends.iter().enumerate().map(move |(row, &end)| &self.cells[start(row)..end])
    }

    /// Replaces these rows with those of `text`, and returns whether it is made of rows.
    ///
    /// `has_labels` is what the grid's first row showed, since a leading 0 or 1 may be a label or a square.
    pub(super) fn read(&mut self, text: &str, has_labels: Option<bool>) -> bool {
        let unlabelled = without_label(text.as_bytes(), has_labels);
        self.is_labelled = unlabelled.is_some();
        let text = unlabelled.unwrap_or(text.as_bytes());
        if !self.read_words(text) {
            return false;
        }
        if self.ends.len() < self.cells.len() {
            // Unquoted rows on one line must be a whole board, or they may be boards side by side.
            let is_whole = self.iter().all(|row| row.len() == self.ends.len());
            return self.ends.len() == 1 || is_whole || text.iter().any(|quote| b"\"'".contains(quote));
        }
        if !Symbols::of(&self.cells).meets(Symbols::EMPTY) && !self.read_fields(text) {
            return false;
        }
        self.ends.clear();
        self.ends.push(self.cells.len());
        !self.cells.is_empty()
    }

    /// Takes each unbroken stretch of symbols as a row.
    fn read_words(&mut self, mut text: &[u8]) -> bool {
        self.cells.clear();
        self.ends.clear();
        loop {
            let length = text.iter().position(|&symbol| !is_square(symbol)).unwrap_or(text.len());
            if length > 0 {
                self.cells.extend_from_slice(&text[..length]);
                self.ends.push(self.cells.len());
            }
            match &text[length..] {
                [] => return true,
                [b' ' | b'\t' | b',' | b';' | b'|' | b'/' | b'"' | b'\'', rest @ ..] => text = rest,
                _ => return false,
            }
        }
    }

    /// With no symbol for an empty square, the delimiters of a table or a spreadsheet show where they are.
    fn read_fields(&mut self, text: &[u8]) -> bool {
        let Some(delimiter) = b"|;,\t".iter().find(|delimiter| text.contains(delimiter)) else { return true };
        let text = match text.trim_ascii() {
            [b'|', boxed @ .., b'|'] => boxed,
            _ => text,
        };
        self.cells.clear();
        text.split(|symbol| symbol == delimiter).all(|field| {
            let mut symbols = field.iter().filter(|symbol| !b" \t\"'".contains(symbol));
            let symbol = symbols.next().copied();
            self.cells.push(symbol.unwrap_or(BLANK));
            symbol.is_none_or(is_square) && symbols.next().is_none()
        })
    }
}

/// The row without its number, which may be on the left or on both sides.
fn without_label(text: &[u8], has_labels: Option<bool>) -> Option<&[u8]> {
    let text = &text[text.iter().take_while(|&&space| space == b' ').count()..];
    let (number, rest) = leading_number(text);
    let label = &text[..text.len() - rest.len()];
    let row = match rest {
        _ if label.is_empty() => return None,
        [b',' | b';' | b'\t', row @ ..] => row,
        [b' ' | b'|', ..] => rest,
        _ => return None,
    };
    let row = match row.trim_ascii_end().strip_suffix(label) {
        Some([row @ .., b',' | b';' | b'\t' | b' '] | row @ [.., b'|']) if !has_digits(row) => row,
        _ => row,
    };
    has_labels.unwrap_or_else(|| number > 1 || cannot_be_square(label[0], row)).then_some(row)
}

fn has_digits(row: &[u8]) -> bool {
    row.iter().any(u8::is_ascii_digit)
}

/// Whether a 0 or 1 before `row` is outside its box, or stands for what the row writes another way.
fn cannot_be_square(digit: u8, row: &[u8]) -> bool {
    let symbols = Symbols::of(row);
    let has_blank = row.split(|symbol| b",;\t".contains(symbol)).any(|field| field.trim_ascii().is_empty());
    let is_written_otherwise = symbols.meets(Symbols::EMPTY.with(Symbols::DOUBTFUL))
        || if digit == b'0' { has_blank } else { symbols.meets(Symbols::of(b"Qq")) };
    matches!(row.trim_ascii(), [b'|', .., b'|']) || is_written_otherwise && !has_digits(row)
}

/// A row written as `[ ][Q][ ]`, rewritten without the brackets, which would otherwise be lists.
pub(super) fn unbracketed(line: &str) -> Option<String> {
    let cells = line
        .trim_ascii()
        .strip_prefix('[')?
        .strip_suffix(']')
        .filter(|row| !row.starts_with('['))?
        .split(']');
    let symbol = |cell: &str| match cell.trim_ascii().trim_start_matches('[').trim_ascii().as_bytes() {
        [] => Some('.'),
        &[symbol] if is_square(symbol) => Some(char::from(symbol)),
        _ => None,
    };
    cells.map(symbol).collect::<Option<_>>().filter(|row: &String| row.len() > 3)
}
