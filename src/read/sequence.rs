//! The boards of one text, held to one size and to numbers that count from one base.

use std::collections::VecDeque;

use super::board::Board;
use super::limits::WAITING_BOARDS;
use super::refuse;
use crate::error::Result;

/// A number that the text gave, and where.
#[derive(Clone, Copy)]
struct Stated {
    line: u64,
    number: u32,
}

#[derive(Default)]
pub(super) struct Sequence {
    given_size: Option<usize>,
    shown_size: Option<Stated>,
    base: Option<Stated>,
    /// Boards not yet handed out, and whether each is still in numbers that count from `base`.
    queue: VecDeque<(Board, bool)>,
    count: u64,
    /// A number alone on its line, until what follows shows what it is.
    lone: Option<Stated>,
    /// A lone number above the first board, which can only be the number of boards.
    announced: Option<Stated>,
}

impl Sequence {
    pub(super) fn new(given_size: Option<usize>) -> Self {
        Self { given_size, ..Self::default() }
    }

    pub(super) fn size(&self) -> Option<usize> {
        self.given_size.or(self.shown_size.map(|shown| shown.number as usize))
    }

    /// Whether the text has had a board written in numbers that showed their base.
    pub(super) fn has_base(&self) -> bool {
        self.base.is_some()
    }

    pub(super) fn set_size(&mut self, line: u64, n: usize) -> Result<()> {
        if n > crate::MAX_SIZE {
            return refuse(line, format!("this size is past the limit of {}", crate::MAX_SIZE));
        }
        let shown = *self.shown_size.get_or_insert(Stated { line, number: n as u32 });
        match self.given_size {
            Some(given) if given != n => refuse(line, format!("here n = {n}, but n = {given} is expected")),
            _ if shown.number as usize != n => {
                let earlier = format!("line {} has n = {}", shown.line, shown.number);
                refuse(line, format!("here n = {n}, but {earlier}; keep to one size"))
            }
            _ => Ok(()),
        }
    }

    /// Adds a board whose queens are on squares.
    pub(super) fn add(&mut self, board: Board) -> Result<()> {
        self.admit(&board)?;
        self.enqueue(board, false)
    }

    pub(super) fn add_columns(&mut self, line: u64, columns: Vec<u32>) -> Result<()> {
        let (smallest, largest) =
            columns.iter().fold((u32::MAX, 0), |(low, high), &it| (it.min(low), it.max(high)));
        self.add_numbered(Board::of_columns(line, columns), smallest, largest)
    }

    /// Adds a board whose numbers, from `smallest` to `largest`, may count from 0 or from 1.
    pub(super) fn add_numbered(&mut self, board: Board, smallest: u32, largest: u32) -> Result<()> {
        self.admit(&board)?;
        let (line, n) = (board.line, board.n as u32);
        let off = |number| format!("{number} is off the {n} by {n} board");
        if largest > n {
            return refuse(line, off(largest));
        }
        if smallest == 0 || largest == n {
            let base = *self.base.get_or_insert(Stated { line, number: smallest.min(1) });
            let stray =
                if base.number == 0 { (largest == n).then_some(n) } else { (smallest == 0).then_some(0) };
            if let Some(stray) = stray {
                let cause = format!("line {} counts from {}", base.line, base.number);
                return refuse(
                    line,
                    format!("{}, since {cause}; count from 0 or from 1 throughout", off(stray)),
                );
            }
        }
        self.enqueue(board, true)
    }

    /// Adds a number that must prove to be the size, the next board's number, or how many boards there are.
    pub(super) fn add_lone_number(&mut self, line: u64, number: u32) -> Result<()> {
        if self.size() == Some(1) {
            return self.add_columns(line, vec![number]);
        }
        self.lone.replace(Stated { line, number }).map_or(Ok(()), unexplained)
    }

    /// The next board whose squares are known.
    pub(super) fn pop(&mut self) -> Option<Board> {
        let base = if self.queue.front()?.1 { self.base?.number } else { 0 };
        let (mut board, _) = self.queue.pop_front()?;
        if base == 1 {
            board.count_from_one();
        }
        Some(board)
    }

    /// Settles what was waiting for the end of the text.
    pub(super) fn end(&mut self) -> Result<()> {
        match (self.count, self.size(), self.lone.take()) {
            // The empty board is written as nothing at all.
            (0, Some(0), None) => self.add(Board::of_columns(1, Vec::new()))?,
            (0, None, Some(Stated { line, number: column @ 0..=1 })) => {
                self.add_columns(line, vec![column])?
            }
            (.., lone) => self.lone = lone,
        }
        let is_miscount = |stated: &Stated| u64::from(stated.number) != self.count;
        self.announced.into_iter().chain(self.lone).find(is_miscount).map_or(Ok(()), unexplained)?;
        self.require_base()
    }

    fn admit(&mut self, board: &Board) -> Result<()> {
        self.set_size(board.line, board.n)?;
        self.count += 1;
        if board.n == 1 && self.count > 1 && self.given_size.is_none() {
            let doubt = "this may be a second 1 by 1 board, or a row with its empty squares left out";
            return refuse(board.line, format!("{doubt}; write them as dots, or give the size"));
        }
        match self.lone.take() {
            Some(lone) if u64::from(lone.number) == self.count || lone.number as usize == board.n => {}
            Some(lone) if self.count == 1 => self.announced = Some(lone),
            Some(lone) => return unexplained(lone),
            None => {}
        }
        Ok(())
    }

    fn enqueue(&mut self, board: Board, is_numbered: bool) -> Result<()> {
        let most_waiting = WAITING_BOARDS.min(crate::MAX_SIZE / 100 / board.n.max(1));
        self.queue.push_back((board, is_numbered));
        let is_waiting = self.queue.front().is_some_and(|&(_, is_numbered)| is_numbered);
        if is_waiting && self.queue.len() > most_waiting { self.require_base() } else { Ok(()) }
    }

    fn require_base(&self) -> Result<()> {
        if self.base.is_none()
            && let Some((board, _)) = self.queue.iter().find(|(_, is_numbered)| *is_numbered)
        {
            let doubt = format!("these numbers could count from 0 or from 1, as none is 0 or {}", board.n);
            return refuse(board.line, format!("{doubt}; write a grid, or chess squares such as b4"));
        }
        Ok(())
    }
}

fn unexplained(lone: Stated) -> Result<()> {
    let doubt = format!("{} is not a board, nor the size or the number of the boards", lone.number);
    refuse(lone.line, format!("{doubt}; remove it, or put a word beside it"))
}
