//! Lists of whole numbers.

use super::{Result, Symbols, limits, symbols::is_square};

/// A list that may go on over several lines or pieces of a line. Its only negative number is -1.
#[derive(Default)]
pub(super) struct Numbers {
    pub(super) line: u64,
    pub(super) values: Vec<i32>,
    largest: i32,
}

impl Numbers {
    /// Appends the numbers in `text`. Returns false, and appends nothing, if it holds anything else.
    /// An empty field is no separator: dropping it would shift the later rows.
    pub(super) fn extend(&mut self, line: u64, text: &str) -> Result<bool> {
        let (before, mut text) = (self.values.len(), text.as_bytes());
        let mut may_have_comma = before > 0;
        while let [first, rest @ ..] = text {
            if matches!(first, b' ' | b'\t' | b'"' | b'\'') {
                text = rest;
            } else if matches!(first, b',' | b';') && may_have_comma {
                (text, may_have_comma) = (rest, false);
            } else if let Some((value, rest)) = whole_number(text) {
                limits::push(&mut self.values, value)?;
                (text, may_have_comma) = (rest, true);
            } else {
                self.values.truncate(before);
                break;
            }
        }
        let Some(largest) = self.values[before..].iter().copied().reduce(i32::max) else { return Ok(false) };
        if before == 0 {
            (self.line, self.largest) = (line, 0);
        }
        self.largest = self.largest.max(largest);
        limits::check_list(self.line, self.values.len(), self.largest).map(|()| true)
    }

    pub(super) fn counts_up(&self) -> bool {
        counts_up(self.values.iter().copied().map(Some))
    }

    /// The list as a grid's row, if each number is the symbol of a square, or all but one are 0.
    pub(super) fn as_row(&self, given: Option<Symbols>) -> Option<String> {
        let is_lone = self.values.iter().filter(|&&number| number != 0).nth(1).is_none();
        let cell = |&it: &i32| char::from_digit(it as u32, 10).filter(|&it| is_lone || is_square(it, given));
        (self.values.len() <= limits::GRID_WIDTH).then(|| self.values.iter().map(cell).collect())?
    }
}

/// Whether these are 0, 1, 2, ... or 1, 2, 3, ..., as the labels of columns are.
pub(super) fn counts_up(numbers: impl Iterator<Item = Option<i32>> + Clone) -> bool {
    (0..=1).any(|first| numbers.clone().zip(first..).all(|(number, wanted)| number == Some(wanted)))
}

fn is_separator(symbol: &u8) -> bool {
    matches!(symbol, b' ' | b'\t' | b'"' | b'\'' | b',' | b';')
}

/// The first word of `text`, if it is a whole number, and what follows it. Large numbers saturate.
#[inline]
fn whole_number(text: &[u8]) -> Option<(i32, &[u8])> {
    let (mut value, mut rest) = (0i32, text);
    while let [digit @ b'0'..=b'9', more @ ..] = rest {
        (value, rest) = (value.wrapping_mul(10).wrapping_add(i32::from(digit - b'0')), more);
    }
    if (1..10).contains(&(text.len() - rest.len())) && rest.first().is_none_or(is_separator) {
        return Some((value, rest));
    }
    // Numerical tools write 3 as `3.`, `3.0` or `3.0e+00`.
    let (word, rest) = text.split_at(text.iter().position(is_separator).unwrap_or(text.len()));
    let number: f64 = str::from_utf8(word).ok().filter(|_| !word.starts_with(b"."))?.parse().ok()?;
    (number.fract() == 0.0 && number >= -1.0).then_some((number as i32, rest))
}

/// The columns of a board written as one digit a row, such as `2413`, if `word` could be one of size `n`.
pub(super) fn digits(word: &str, n: Option<usize>) -> Option<Vec<i32>> {
    let column = |digit: char| Some(digit.to_digit(10).filter(|&it| it as usize <= word.len())? as i32);
    let fits = (4..=10).contains(&word.len()) && n.is_none_or(|n| n == word.len());
    fits.then(|| word.chars().map(column).collect())?
}

/// `line` with each `np.int64(1)` as plain `1`, if it has one.
pub(super) fn without_types(line: &str) -> Option<String> {
    let (start, rest) = line.split_at(memchr::memmem::find(line.as_bytes(), b"np.")?);
    let plain = rest.split("np.").skip(1).map(|part| {
        let (name, rest) = part.split_once('(')?;
        ["int", "uint", "float"].iter().any(|it| name.starts_with(it)).then(|| rest.replacen(')', "", 1))
    });
    Some(start.to_owned() + &plain.collect::<Option<String>>()?)
}
