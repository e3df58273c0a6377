//! Bytes in, lines of plain symbols out, in bounded memory however long a line is.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, ErrorKind, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::limits::PIECE_BYTES;
use super::refuse;
use crate::error::{Error, Result};

pub(super) type Decoded<R> = DecodeReaderBytes<R, Vec<u8>>;

/// UTF-8 from UTF-8, or from UTF-16 with a byte-order mark.
pub(super) fn decode<R: Read>(input: R) -> Decoded<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// A line, or a piece of a very long one.
pub(super) struct Line<'a> {
    pub(super) number: u64,
    pub(super) text: Cow<'a, str>,
    pub(super) starts: bool,
    pub(super) ends: bool,
}

pub(super) struct Lines<R> {
    input: BufReader<R>,
    held: Vec<u8>,
    /// How much of `held` the last call handed out.
    handed: usize,
    number: u64,
    in_line: bool,
    after_return: bool,
}

impl<R: Read> Lines<R> {
    pub(super) fn new(decoded: R) -> Self {
        let input = BufReader::with_capacity(1 << 16, decoded);
        Self { input, held: Vec::new(), handed: 0, number: 0, in_line: false, after_return: false }
    }

    pub(super) fn next(&mut self) -> Result<Option<Line<'_>>> {
        self.held.drain(..self.handed);
        self.handed = 0;
        let starts = !self.in_line;
        self.number += u64::from(starts);
        let Some(ends) = self.fill()? else { return Ok(None) };
        self.in_line = !ends;
        self.handed = if ends { self.held.len() } else { self.cut()? };
        Ok(Some(Line { number: self.number, text: plain(&self.held[..self.handed]), starts, ends }))
    }

    /// Reads up to a line's end or a full piece, and returns whether the line ended.
    fn fill(&mut self) -> Result<Option<bool>> {
        while self.held.len() <= PIECE_BYTES {
            let bytes = match self.input.fill_buf() {
                Ok([]) => return Ok((self.in_line || !self.held.is_empty()).then_some(true)),
                Ok(bytes) => bytes,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return Err(Error::io("read the input")(error)),
            };
            if std::mem::take(&mut self.after_return) && bytes[0] == b'\n' {
                self.input.consume(1);
            } else if let Some(end) = memchr::memchr2(b'\n', b'\r', bytes) {
                self.held.extend_from_slice(&bytes[..end]);
                self.after_return = bytes[end] == b'\r';
                self.input.consume(end + 1);
                return Ok(Some(true));
            } else {
                let length = bytes.len();
                self.held.extend_from_slice(bytes);
                self.input.consume(length);
            }
        }
        Ok(Some(false))
    }

    /// Where to cut a long line: after the strongest break that it has, so that no row or number is split.
    fn cut(&self) -> Result<usize> {
        require_text(self.number, &self.held)?;
        match b"]),; \t".iter().find_map(|&separator| memchr::memrchr(separator, &self.held)) {
            Some(at) => Ok(at + 1),
            None => refuse(self.number, "over 1 MiB with no space or comma is past the limit for a line"),
        }
    }
}

/// Refuses the control characters that show a file not to be text.
pub(super) fn require_text(line: u64, bytes: &[u8]) -> Result<()> {
    let is_control = |byte: u8| (byte < b' ') & (byte != b'\t') & (byte != b'\x0c');
    // With no early exit this compiles to vector instructions.
    if bytes.iter().fold(false, |found, &byte| found | is_control(byte)) {
        let mend = "save it as UTF-8, or as UTF-16 with a byte-order mark, with no colour codes";
        return refuse(line, format!("this is binary data, not plain text; {mend}"));
    }
    Ok(())
}

/// Replaces typographic symbols with the ASCII ones that mean the same.
fn plain(bytes: &[u8]) -> Cow<'_, str> {
    if let (true, Ok(text)) = (bytes.is_ascii(), str::from_utf8(bytes)) {
        return text.into();
    }
    let ascii = |symbol| match symbol {
        '♛' | '♕' | '👑' | '👸' => Some('Q'),
        '·' | '•' | '∙' | '⋅' | '□' | '◻' | '☐' | '⬜' => Some('.'),
        '│' | '┃' | '║' => Some('|'),
        '\u{2500}'..='\u{257f}' => Some('='),
        '–' | '—' | '−' => Some('-'),
        '“' | '”' | '‘' | '’' => Some('"'),
        '\u{feff}' | '\u{fe0e}' | '\u{fe0f}' | '\u{200b}' => None,
        _ if symbol.is_whitespace() && symbol != '\t' => Some(' '),
        _ => Some(symbol),
    };
    String::from_utf8_lossy(bytes).chars().filter_map(ascii).collect::<String>().into()
}
