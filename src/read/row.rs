//! The rows of a grid in one stretch of text: which characters are squares, and which only part them.

use super::numbers::leading_number;

/// The symbol given to a field with nothing in it.
pub(super) const BLANK: u8 = b' ';

/// A set of the symbols that stand for squares.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Symbols(u16);

const ALL: &[u8] = b"Qq1#._-0 *xXoO";
const BIT_OF: [u16; 256] = {
    let (mut bits, mut index) = ([0; 256], 0);
    while index < ALL.len() {
        bits[ALL[index] as usize] = 1 << index;
        index += 1;
    }
    bits
};

impl Symbols {
    pub(super) const QUEENS: Self = Self::of(b"Qq1");
    /// Each of these is a queen to some people, and a blocked or an empty square to others.
    pub(super) const DOUBTFUL: Self = Self::of(b"*xXoO");

    pub(super) const fn of(cells: &[u8]) -> Self {
        let (mut set, mut index) = (0, 0);
        while index < cells.len() {
            set |= BIT_OF[cells[index] as usize];
            index += 1;
        }
        Self(set)
    }

    pub(super) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(super) fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    pub(super) fn first_of(self, other: Self) -> Option<u8> {
        ALL.get((self.0 & other.0).trailing_zeros() as usize).copied()
    }
}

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
            let is_square = self.iter().all(|row| row.len() == self.ends.len());
            return self.ends.len() == 1 || is_square || text.iter().any(|quote| b"\"'".contains(quote));
        }
        if Symbols::of(&self.cells).is_within(Symbols::of(b"Qq1#*xXoO")) && !self.read_fields(text) {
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
            let is_square = |&symbol: &u8| BIT_OF[symbol as usize] != 0 && symbol != BLANK;
            let length = text.iter().position(|symbol| !is_square(symbol)).unwrap_or(text.len());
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
            let symbol = symbols.next().copied().unwrap_or(BLANK);
            self.cells.push(symbol);
            BIT_OF[symbol as usize] != 0 && symbols.next().is_none()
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
    let is_ruled_off = rest.trim_ascii().starts_with(b"|") && rest.trim_ascii().get(1..)?.contains(&b' ');
    let has_digit_squares = |row: &[u8]| row.iter().any(|symbol| matches!(symbol, b'0' | b'1'));
    let bare = row.trim_ascii_end().strip_suffix(label).filter(|bare| !has_digit_squares(bare));
    let row = bare.unwrap_or(row);
    let is_alone = memchr::memchr_iter(b'|', row).count() <= 2 || row.trim_ascii().ends_with(b"|");
    has_labels.unwrap_or(number > 1 || !has_digit_squares(row) || is_ruled_off && is_alone).then_some(row)
}
