//! The ways in: one puzzle, or a stream of boards.

use std::io::Read;

use super::lines::{Lines, decode, unreadable};
use super::{Board, Puzzle, Result, Sequence, Square, Symbols, csplib, limits, npy::Array, parser::Parser};
use crate::board::Base;

/// Reads grids, lists of columns, pairs, chess squares, FEN, JSON, NumPy arrays and CSPLib files.
///
/// The form is told from the text. Where two readings would give different boards, the text is refused, and
/// the message names the command line's option that settles it. Each of those has a method here.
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
    pub(super) size: Option<usize>,
    pub(super) base: Option<Base>,
    pub(super) symbols: Option<Symbols>,
    pub(super) diagonals: Option<usize>,
    pub(super) role: Role,
}

/// What a text is read as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Answers,
    Puzzle,
    Queens,
    Blocked,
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

    /// What lists and pairs count from. In a list, the number below it is a free row.
    pub fn base(self, base: impl Into<Option<Base>>) -> Self {
        Self { base: base.into(), ..self }
    }

    /// What the marks of a grid stand for.
    pub fn symbols(self, symbols: impl Into<Option<Symbols>>) -> Self {
        Self { symbols: symbols.into(), ..self }
    }

    /// Makes [`puzzle`](Self::puzzle) use only the first `count` excluded diagonals of a CSPLib file.
    pub fn diagonals(self, count: impl Into<Option<usize>>) -> Self {
        Self { diagonals: count.into(), ..self }
    }

    /// Reads a text that holds exactly one board, with its queens as fixed ones.
    pub fn puzzle(self, input: impl Read) -> Result<Puzzle> {
        Self { role: Role::Puzzle, ..self }.read_puzzle(input)
    }

    /// Reads the squares that a text lists, whatever their label, as a puzzle's fixed queens.
    pub fn queen_file(self, input: impl Read) -> Result<Puzzle> {
        let puzzle = Self { role: Role::Queens, ..self }.read_puzzle(input)?;
        require!(puzzle.blocked().is_empty(), 1, "this board has blocked squares; read it with --board");
        Ok(puzzle)
    }

    /// Reads the squares that a text lists, whatever their label, as a puzzle's blocked squares.
    pub fn block_file(self, input: impl Read) -> Result<Puzzle> {
        let puzzle = Self { role: Role::Blocked, ..self }.read_puzzle(input)?;
        require!(puzzle.queens().is_empty(), 1, "this is a board, not a list; read it with --board");
        Ok(puzzle)
    }

    /// Reads any number of boards of one size, in time linear in the text and holding few at a time.
    pub fn boards<R: Read>(self, input: R) -> Boards<R> {
        let mut parser = Parser::default();
        (parser.reader, parser.gatherer.boards) = (self, Sequence::new(self));
        Boards { lines: Lines::new(input), parser, array: None, has_ended: false, has_failed: false }
    }

    fn read_puzzle(self, mut input: impl Read) -> Result<Puzzle> {
        let mut head = Vec::new();
        input.by_ref().take(limits::HEAD_BYTES).read_to_end(&mut head).map_err(unreadable)?;
        if csplib::is_instance(&whole_text(&head[..])?) {
            return csplib::read(&whole_text(head.chain(input))?, self);
        } else if self.diagonals.is_some() {
            return Err(csplib::no_diagonals());
        }
        let mut boards = self.boards(head.chain(input));
        let (read, gatherer) = (boards.only_puzzle(), boards.parser.gatherer);
        gatherer.doubts.judge(read, &gatherer.boards, &gatherer.label)
    }
}

/// The text of `input`, up to just past the limit for a CSPLib file.
fn whole_text(input: impl Read) -> Result<String> {
    let mut text = Vec::new();
    decode(input).take(limits::CSPLIB_BYTES + 1).read_to_end(&mut text).map_err(unreadable)?;
    Ok(String::from_utf8_lossy(&text).into())
}

/// The boards of a text, from [`BoardReader::boards`]. It ends after the first error.
pub struct Boards<R> {
    lines: Lines<R>,
    parser: Parser,
    array: Option<Array>,
    has_ended: bool,
    has_failed: bool,
}

impl<R: Read> Boards<R> {
    /// What the text has held so far, beside its boards.
    pub(crate) fn sequence(&self) -> &Sequence {
        &self.parser.gatherer.boards
    }

    fn only_puzzle(&mut self) -> Result<Puzzle> {
        let (first, second) = (self.next().transpose()?, self.next().transpose()?);
        if let Some(second) = second {
            refuse!(second.line, "a second board starts here, but a puzzle is one board; remove the rest");
        }
        let Some(mut board) = first else {
            refuse!(1, "there is no board in the text; write rows of Q, . and #, or give --symbols");
        };
        if self.parser.reader.role == Role::Blocked && self.parser.gatherer.doubts.list.is_some() {
            board.blocked = std::mem::take(&mut board.squares);
        }
        let bytes = (board.queens().len() + board.blocked.len()) * size_of::<Square>();
        crate::memory::require(bytes as u64, || format!("a puzzle of n = {}", board.n))?;
        Puzzle::new(board.n)?.with_queens(board.queens())?.with_blocked(board.blocked)
    }

    /// Reads a line, or a row of an array.
    fn advance(&mut self) -> Result<()> {
        let sequence = &mut self.parser.gatherer.boards;
        if let Some(array) = &self.array {
            self.has_ended = !array.read(&mut self.lines.input, sequence)?;
        } else if let Some(line) = self.lines.next()? {
            self.array = if line.number == 1 { Array::new(&line.text, sequence)? } else { None };
            return if self.array.is_some() { Ok(()) } else { self.parser.read(&line) };
        } else {
            self.has_ended = true;
        }
        if self.has_ended { self.parser.end() } else { Ok(()) }
    }
}

impl<R: Read> Iterator for Boards<R> {
    type Item = Result<Board>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_failed {
            let board = self.parser.gatherer.boards.pop();
            if board.is_some() || self.has_ended {
                return board.map(Ok);
            } else if let Err(error) = self.advance() {
                self.has_failed = true;
                return Some(Err(error));
            }
        }
        None
    }
}

impl<R> std::fmt::Debug for Boards<R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Boards").field("read", &self.parser.gatherer.boards.count).finish_non_exhaustive()
    }
}
