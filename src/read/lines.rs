//! Bytes in, lines of plain symbols out, in bounded memory however long a line is.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, ErrorKind, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::{Error, Result, limits::PIECE_BYTES};

/// UTF-8 from UTF-8, or from UTF-16 with a byte-order mark.
pub(super) fn decode<R: Read>(input: R) -> DecodeReaderBytes<R, Vec<u8>> {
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
    pub(super) input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    held: Vec<u8>,
    /// How much of `held` the last call handed out.
    handed: usize,
    number: u64,
    in_line: bool,
    after_return: bool,
}

impl<R: Read> Lines<R> {
    pub(super) fn new(input: R) -> Self {
        let input = BufReader::with_capacity(1 << 16, decode(input));
        Self { input, held: Vec::new(), handed: 0, number: 0, in_line: false, after_return: false }
    }

    pub(super) fn next(&mut self) -> Result<Option<Line<'_>>> {
        self.held.drain(..std::mem::take(&mut self.handed));
        let (starts, mut ends) = (!self.in_line, false);
        self.number += u64::from(starts);
        while !ends && self.held.len() <= PIECE_BYTES {
            let bytes = match self.input.fill_buf() {
                Ok([]) if starts && self.held.is_empty() => return Ok(None),
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                bytes => bytes.map_err(unreadable)?,
            };
            let start = usize::from(self.after_return && bytes.starts_with(b"\n"));
            let end = memchr::memchr2(b'\n', b'\r', &bytes[start..]).map_or(bytes.len(), |at| start + at);
            self.held.extend_from_slice(&bytes[start..end]);
            ends = end < bytes.len() || bytes.is_empty();
            self.after_return = bytes.get(end) == Some(&b'\r');
            let used = bytes.len().min(end + 1);
            self.input.consume(used);
        }
        (self.in_line, self.handed) = (!ends, if ends { self.held.len() } else { self.cut()? });
        Ok(Some(Line { number: self.number, text: plain(&self.held[..self.handed]), starts, ends }))
    }

    /// Where to cut a long line: after the strongest break that it has, so that no row or number is split.
    fn cut(&self) -> Result<usize> {
        require_text(self.number, &self.held)?;
        match b"]),; \t".iter().find_map(|&separator| memchr::memrchr(separator, &self.held)) {
            Some(at) => Ok(at + 1),
            None => refuse!(self.number, "over 1 MiB with no space or comma is past the limit for a line"),
        }
    }
}

pub(super) fn unreadable(cause: std::io::Error) -> Error {
    Error::io("read the input")(cause)
}

/// Refuses the control characters that show a file not to be text.
pub(super) fn require_text(line: u64, bytes: &[u8]) -> Result<()> {
    // With no early exit this compiles to vector instructions.
    let is_text = bytes.iter().fold(true, |all, &byte| all & matches!(byte, b' '..|b'\t'| b'\x0c'));
    let mend = "save it as UTF-8, or as UTF-16 with a byte-order mark, with no colour codes";
    require!(is_text, line, "this is binary data, not plain text; {mend}");
    Ok(())
}

/// Replaces typographic symbols with the ASCII ones that mean the same.
pub(super) fn plain(bytes: &[u8]) -> Cow<'_, str> {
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
        _ => Some(if symbol.is_whitespace() && symbol != '\t' { ' ' } else { symbol }),
    };
    String::from_utf8_lossy(bytes).chars().filter_map(ascii).collect::<String>().into()
}
