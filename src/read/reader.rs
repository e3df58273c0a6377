//! The ways in: one puzzle, a stream of boards, or one square.

use std::io::Read;

use super::limits::CSPLIB_BYTES;
use super::lines::{Decoded, Lines, decode};
use super::parser::Parser;
use super::{Board, chess, csplib, refuse};
use crate::board::{Puzzle, Square};
use crate::error::{Error, Result};

/// How much of a text is looked at to tell whether it is a CSPLib file.
const HEAD_BYTES: u64 = 1 << 16;

/// Reads grids, lists of columns, pairs, chess squares, FEN, JSON and CSPLib files.
///
/// The form is told from the text. Where two readings would give different boards, the text is refused.
///
/// ```
/// let puzzle = queens::BoardReader::new().puzzle(".Q..\n....\n....\n#...".as_bytes())?;
/// assert_eq!(puzzle, queens::Puzzle::new(4)?.with_queens([(0, 1)])?.with_blocked([(3, 0)])?);
///
/// let boards = queens::BoardReader::new().boards("[[2, 4, 1, 3], [3, 1, 4, 2]]".as_bytes());
/// assert_eq!(boards.collect::<Result<Vec<_>, _>>()?.len(), 2);
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct BoardReader {
    size: Option<usize>,
    diagonals: Option<usize>,
}

impl BoardReader {
    /// A reader that takes the size from the text.
    pub fn new() -> Self {
        Self::default()
    }

    /// The size to expect. Pairs or squares that leave a row empty cannot be read without it.
    pub fn size(self, n: impl Into<Option<usize>>) -> Self {
        Self { size: n.into(), ..self }
    }

    /// Makes [`puzzle`](Self::puzzle) use only the first `count` excluded diagonals of a CSPLib file.
    pub fn diagonals(self, count: impl Into<Option<usize>>) -> Self {
        Self { diagonals: count.into(), ..self }
    }

    /// Reads a text that holds exactly one board, with its queens as fixed ones.
    pub fn puzzle(self, input: impl Read) -> Result<Puzzle> {
        let (mut input, mut head) = (decode(input), Vec::new());
        let mut read_up_to = |bytes, head: &mut Vec<u8>| {
            input
                .by_ref()
                .take(bytes - head.len() as u64)
                .read_to_end(head)
                .map_err(Error::io("read the input"))
        };
        read_up_to(HEAD_BYTES, &mut head)?;
        if csplib::is_instance(&String::from_utf8_lossy(&head)) {
            read_up_to(CSPLIB_BYTES + 1, &mut head)?;
            if head.len() as u64 > CSPLIB_BYTES {
                return refuse(1, "this CSPLib file is past the limit of 64 MiB");
            }
            return csplib::read(&String::from_utf8_lossy(&head), self.size, self.diagonals);
        }
        let mut boards = Stream::new(head.as_slice().chain(input), self.size);
        let Some(board) = boards.next()? else {
            return refuse(1, "there is no board in the text; write one as rows of Q, . and #");
        };
        if let Some(second) = boards.next()? {
            return refuse(
                second.line,
                "a second board starts here, but a puzzle is one board; remove the rest",
            );
        }
        if self.diagonals.is_some() { Err(csplib::no_diagonals()) } else { board.into_puzzle() }
    }

    /// Reads any number of boards of one size, in time linear in the text and holding few at a time.
    pub fn boards<R: Read>(self, input: R) -> Boards<R> {
        Boards(Some(Stream::new(decode(input), self.size)))
    }
}

/// The boards of a text, from [`BoardReader::boards`]. It ends after the first error.
pub struct Boards<R>(Option<Stream<Decoded<R>>>);

impl<R: Read> Iterator for Boards<R> {
    type Item = Result<Board>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.0.as_mut()?.next().transpose();
        if !matches!(next, Some(Ok(_))) {
            self.0 = None;
        }
        next
    }
}

struct Stream<R> {
    lines: Lines<R>,
    parser: Parser,
    has_ended: bool,
}

impl<R: Read> Stream<R> {
    fn new(decoded: R, size: Option<usize>) -> Self {
        Self { lines: Lines::new(decoded), parser: Parser::new(size), has_ended: false }
    }

    fn next(&mut self) -> Result<Option<Board>> {
        loop {
            let board = self.parser.pop();
            if board.is_some() || self.has_ended {
                return Ok(board);
            }
            match self.lines.next()? {
                Some(line) => self.parser.read(&line)?,
                None => {
                    self.has_ended = true;
                    self.parser.end()?;
                }
            }
        }
    }
}

/// Reads a square of an n by n board: `2,5` is row and column from 0, and `b4` is chess notation.
///
/// ```
/// assert_eq!(queens::read_square("b4", 8)?, queens::read_square("4,1", 8)?);
/// # Ok::<(), queens::Error>(())
/// ```
pub fn read_square(text: &str, n: usize) -> Result<Square> {
    let board = Puzzle::new(n)?;
    if let Some(square) = chess::square(text.trim()) {
        return chess::locate(square, n).map_err(Error::Invalid);
    }
    let number = |text: &str| text.trim().parse().ok();
    let pair = text.trim().trim_start_matches(['(', '[']).trim_end_matches([')', ']']).split_once(',');
    let Some(square) = pair.and_then(|(row, column)| number(row).zip(number(column))) else {
        let mend = "write its row and column from 0, such as 2,5, or chess notation, such as b4";
        return Err(Error::Invalid(format!("{text:?} is not a square; {mend}")));
    };
    board.with_queens([square]).map(|_| square.into())
}
