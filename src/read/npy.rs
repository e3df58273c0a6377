//! NumPy's `.npy` files: a line that describes an array, and then its numbers.

use std::io::{BufRead, ErrorKind};

use super::{Result, Sequence, limits, lines::unreadable};

/// An array with a board's columns in each row.
pub(super) struct Array {
    bytes_a_number: usize,
    boards: u64,
}

impl Array {
    /// The array that a file's first `line` announces, if it does.
    pub(super) fn new(line: &str, sequence: &mut Sequence) -> Result<Option<Self>> {
        let Some(header) = line.strip_prefix("\u{fffd}NUMPY") else { return Ok(None) };
        let value = |key, end| header.split_once(key).and_then(|it| it.1.split(end).next()).unwrap_or("");
        let shape = value("'shape': (", ')').split_terminator(',').map(|length| length.trim().parse().ok());
        let (boards, n) = match shape.collect::<Vec<_>>()[..] {
            [Some(n)] => (1, n),
            [Some(boards), Some(n)] if (n > 0 || boards < 2) && !header.contains("True") => (boards, n),
            _ => refuse!(1, "the array must have the shape (boards, n), in C order; see ascontiguousarray"),
        };
        let &[b'<' | b'|', b'u' | b'i', bytes @ b'1'..=b'8'] = value("'descr': '", '\'').as_bytes() else {
            refuse!(1, "the array must hold little-endian integers; save it with astype('<u4')");
        };
        sequence.set_size(1, n)?;
        Ok(Some(Self { bytes_a_number: usize::from(bytes - b'0'), boards: boards as u64 }))
    }

    /// Adds the next board to `sequence`, and returns whether there was one.
    pub(super) fn read(&self, input: &mut impl BufRead, sequence: &mut Sequence) -> Result<bool> {
        let (row, mut columns, mut bytes) = (sequence.count + 1, Vec::new(), [0; 8]);
        if row > self.boards {
            require!(input.fill_buf().map_err(unreadable)?.is_empty(), row, "more follows the array's end");
            return Ok(false);
        }
        for _ in 0..sequence.size().unwrap_or(0) {
            match input.read_exact(&mut bytes[..self.bytes_a_number]) {
                Err(it) if it.kind() == ErrorKind::UnexpectedEof => refuse!(row, "the array was cut short"),
                read => read.map_err(unreadable)?,
            }
            limits::push(&mut columns, u64::from_le_bytes(bytes).try_into().unwrap_or(i32::MAX))?;
        }
        sequence.add_columns(row, columns).map(|()| true)
    }
}
