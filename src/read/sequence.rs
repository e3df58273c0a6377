//! The boards of one text, held to one size and to numbers that count from one base.

use std::collections::VecDeque;

use super::{Board, BoardReader, Error, Result, Role, limits::WAITING_BOARDS};
use crate::MAX_SIZE;

const WRAPPED: &str = "a list that spans lines needs brackets around it";

/// A line, and the number that it gave.
type Stated<T> = Option<(u64, T)>;

#[derive(Default)]
pub(crate) struct Sequence {
    pub(super) reader: BoardReader,
    pub(crate) count: u64,
    /// How many of the boards were lists that start with 0.
    pub(crate) lists_from_zero: u64,
    pub(crate) lines_passed_over: u64,
    /// The first of those lines, and its start.
    pub(crate) first_passed_over: Option<(u64, String)>,
    /// A number alone on its line, until what follows shows what it is. After the last answer, it is a total.
    pub(crate) lone: Stated<u128>,
    /// A lone number above the first board, which can only be the number of boards.
    announced: Stated<u128>,
    shown_size: Stated<usize>,
    pub(super) shown_base: Stated<i32>,
    /// Boards not yet handed out, and whether each is still in numbers that count from the base.
    queue: VecDeque<(Board, bool)>,
}

impl Sequence {
    pub(super) fn new(reader: BoardReader) -> Self {
        Self { reader, ..Self::default() }
    }

    pub(crate) fn size(&self) -> Option<usize> {
        self.reader.size.or(self.shown_size.map(|(_, n)| n))
    }

    fn base(&self) -> Option<i32> {
        self.reader.base.map(|base| base.first() as i32).or(self.shown_base.map(|(_, base)| base))
    }

    pub(super) fn set_size(&mut self, line: u64, n: usize) -> Result<()> {
        require!(n <= MAX_SIZE, line, "this size is past the limit of {MAX_SIZE}");
        let (first, shown) = *self.shown_size.get_or_insert((line, n));
        let given = self.reader.size.unwrap_or(n);
        require!(n == given, line, "here n = {n}, but n = {given} is expected");
        require!(n == shown, line, "here n = {n}, but line {first} has n = {shown}");
        Ok(())
    }

    pub(super) fn pass_over(&mut self, line: u64, text: &str) {
        self.lines_passed_over += 1;
        self.first_passed_over.get_or_insert_with(|| (line, super::prose::excerpt(text)));
    }

    pub(super) fn add_columns(&mut self, line: u64, columns: Vec<i32>) -> Result<()> {
        let is_from_zero = columns.first() == Some(&0);
        if let Err(Error::Unreadable { reason, .. }) = self.set_size(line, columns.len()) {
            let is_long = Some(columns.len()) > self.size();
            require!(!(is_long && is_from_zero), line, "{reason}; is the leading 0 an unused slot?");
            refuse!(line, "{reason}; {}", if is_long { "put each board on a line" } else { WRAPPED });
        }
        let is_strict = self.reader.role != Role::Answers && self.reader.base.is_none();
        let is_clear = !is_strict || columns.iter().filter(|&&column| column == 0).count() < 2;
        require!(is_clear, line, "this list repeats 0, which may mark a free row; if so, give --base 1");
        self.lists_from_zero += u64::from(is_from_zero);
        let widen = |(smallest, largest): (i32, i32), &it| (smallest.min(it), largest.max(it));
        let (smallest, largest) = columns.iter().fold((columns.len() as i32, -1), widen);
        self.add_numbered(Board::of_columns(line, columns), smallest, largest)
    }

    /// Adds a board whose numbers, from `smallest` to `largest`, may count from 0 or from 1.
    pub(super) fn add_numbered(&mut self, board: Board, smallest: i32, largest: i32) -> Result<()> {
        let (line, n) = (board.line, board.n as i32);
        require!(largest <= n, line, "{largest} is off the {n} by {n} board; {WRAPPED}");
        if smallest <= 0 || largest == n {
            let (first, shown) = *self.shown_base.get_or_insert((line, smallest.clamp(0, 1)));
            let base = self.base().unwrap_or(shown);
            // A 0 is a free row only on the user's word.
            let has_free_rows = board.squares.is_empty() && (base == 0 || self.reader.base.is_some());
            if largest == n + base || smallest < base - i32::from(has_free_rows) {
                let stray = if largest == n + base { n } else { smallest };
                let off = format!("{stray} is off the {n} by {n} board");
                require!(self.reader.base.is_none(), line, "{off}, with --base {base}");
                refuse!(line, "{off}, since line {first} counts from {base}; with --base 1, 0 is a free row");
            }
        }
        self.add(board, true)
    }

    pub(super) fn add(&mut self, board: Board, is_numbered: bool) -> Result<()> {
        self.set_size(board.line, board.n)?;
        self.count += 1;
        let is_clear = board.n != 1 || self.count <= 2 || self.reader.size.is_some();
        require!(is_clear, board.line, "these may be rows with their empty squares left out; give the size");
        let lone = self.lone.take().filter(|&(_, it)| it != self.count.into() && it != board.n as u128);
        if self.count == 1 {
            self.announced = lone
        } else {
            refuse_unexplained(lone)?
        }
        let most_waiting = WAITING_BOARDS.min(MAX_SIZE / 100 / board.n.max(1));
        self.queue.push_back((board, is_numbered));
        if self.queue[0].1 && self.queue.len() > most_waiting { self.require_base() } else { Ok(()) }
    }

    /// Adds a number that must prove to be the size, the next board's number, or a total.
    pub(super) fn add_lone_number(&mut self, line: u64, number: u128) -> Result<()> {
        refuse_unexplained(self.lone.replace((line, number)))
    }

    /// The next board whose squares are known.
    pub(super) fn pop(&mut self) -> Option<Board> {
        let base = if self.queue.front()?.1 { self.base()? } else { 0 };
        self.queue.pop_front().map(|(board, _)| board.count_from(base))
    }

    /// Settles what was waiting for the end of the text.
    pub(super) fn end(&mut self) -> Result<()> {
        if let (0, None, Some((line, column @ 0..=1))) = (self.count, self.size(), self.lone) {
            self.lone = None;
            self.add_columns(line, vec![column as i32])?;
        } else if (self.count, self.size(), self.lone) == (0, Some(0), None) {
            // The empty board is written as nothing at all.
            self.add_columns(1, Vec::new())?;
        }
        let lone = self.lone.filter(|_| self.count == 0 || self.reader.role != Role::Answers);
        refuse_unexplained(self.announced.into_iter().chain(lone).find(|it| it.1 != self.count.into()))?;
        self.require_base()
    }

    fn require_base(&self) -> Result<()> {
        let Some((Board { line, n, .. }, _)) = self.queue.iter().find(|it| it.1) else { return Ok(()) };
        let doubt = "these numbers could count from 0 or from 1";
        require!(self.base().is_some(), *line, "{doubt}, as none is 0 or {n}; give --base 0 or --base 1");
        Ok(())
    }
}

fn refuse_unexplained(lone: Stated<u128>) -> Result<()> {
    let Some((line, number)) = lone else { return Ok(()) };
    refuse!(line, "{number} is not a board, nor the size or number of the boards; put a word beside it");
}
