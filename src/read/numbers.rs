//! Lists of whole numbers.

use super::limits;
use crate::error::Result;

/// A list that may go on over several lines or pieces of a line.
#[derive(Default)]
pub(super) struct Numbers {
    pub(super) line: u64,
    pub(super) values: Vec<u32>,
    pub(super) largest: u32,
}

impl Numbers {
    /// Appends the numbers in `text`. Returns false, and appends nothing, if it holds anything else.
    pub(super) fn extend(&mut self, line: u64, text: &str) -> Result<bool> {
        let before = self.values.len();
        limits::reserve(&mut self.values, text.len().div_ceil(2))?;
        let Some(largest) = scan(text.as_bytes(), &mut self.values).filter(|_| self.values.len() > before)
        else {
            self.values.truncate(before);
            return Ok(false);
        };
        if before == 0 {
            (self.line, self.largest) = (line, 0);
        }
        self.largest = self.largest.max(largest);
        if largest as usize > crate::MAX_SIZE {
            return super::refuse(line, format!("a number is past the limit of {}", crate::MAX_SIZE));
        }
        limits::check_length(self.line, self.values.len(), self.largest).map(|()| true)
    }

    /// Whether the list is 0, 1, 2, ... or 1, 2, 3, ..., as the labels of a grid's columns are.
    pub(super) fn counts_up(&self) -> bool {
        (0..=1).any(|first| self.values.iter().copied().eq((first..).take(self.values.len())))
    }
}

/// Returns the largest number. An empty field is no separator: dropping it would shift the later rows.
fn scan(mut text: &[u8], values: &mut Vec<u32>) -> Option<u32> {
    let (mut largest, mut may_have_comma) = (0, !values.is_empty());
    while let [first, rest @ ..] = text {
        match first {
            b'0'..=b'9' => {
                let value;
                (value, text) = leading_number(text);
                // Numerical tools and spreadsheets write 3 as `3.` or `3.0`.
                if let [b'.', fraction @ ..] = text {
                    text = &fraction[fraction.iter().take_while(|&&digit| digit == b'0').count()..];
                    if text.first().is_some_and(u8::is_ascii_digit) {
                        return None;
                    }
                }
                values.push(value);
                (largest, may_have_comma) = (largest.max(value), true);
            }
            b' ' | b'\t' | b'"' | b'\'' => text = rest,
            b',' | b';' if may_have_comma => (text, may_have_comma) = (rest, false),
            _ => return None,
        }
    }
    Some(largest)
}

/// The number at the start of `text`, which saturates, and what follows it.
#[inline]
pub(super) fn leading_number(mut text: &[u8]) -> (u32, &[u8]) {
    let mut value = 0u64;
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        value = value * 10 + u64::from(digit - b'0');
        if value > u32::MAX.into() {
            return (u32::MAX, &rest[rest.iter().take_while(|digit| digit.is_ascii_digit()).count()..]);
        }
        text = rest;
    }
    (value as u32, text)
}

/// The columns of a board written as one digit a row, such as `2413`, if `text` could be one of size `n`.
pub(super) fn digits(text: &str, n: Option<usize>) -> Option<Vec<u32>> {
    let text = text.trim_ascii().trim_end_matches([',', ';']).trim_matches(['"', '\'']);
    if !(4..=10).contains(&text.len()) || n.is_some_and(|n| n != text.len()) {
        return None;
    }
    text.chars().map(|digit| digit.to_digit(10).filter(|&column| column as usize <= text.len())).collect()
}

/// The width of the rows if `text` is rows of 0 and 1 with no separators, such as `0100`.
pub(super) fn bit_rows(text: &str) -> Option<usize> {
    let mut rows = text.split([' ', '\t', ',', '"', '\'']).filter(|row| !row.is_empty());
    let is_bits = |row: &str| row.bytes().all(|bit| matches!(bit, b'0' | b'1'));
    let width = rows.next().filter(|row| row.len() >= 4 && is_bits(row))?.len();
    rows.all(|row| row.len() == width && is_bits(row)).then_some(width)
}
