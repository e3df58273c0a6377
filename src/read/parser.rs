//! Cutting lines at their brackets, and telling what each stretch of text between them is.

use super::entries::Entry;
use super::gather::{Gatherer, Place};
use super::grid::Grid;
use super::limits::{IDLE_BYTES, NESTING};
use super::lines::{Line, require_text};
use super::numbers::{self, Numbers};
use super::row::{self, Rows};
use super::{Board, chess, prose, refuse};
use crate::error::Result;

/// The weightiest thing on a line so far, which decides what the line's end does to an open board.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    #[default]
    Nothing,
    Rule,
    Title,
    OnePart,
    SeveralParts,
}

#[derive(Default)]
pub(super) struct Parser {
    gatherer: Gatherer,
    line: u64,
    content: Content,
    /// Each open bracket, and its line.
    brackets: Vec<(u8, u64)>,
    is_bracket_empty: bool,
    idle_bytes: usize,
    numbers: Numbers,
    rows: Rows,
}

impl Parser {
    pub(super) fn new(size: Option<usize>) -> Self {
        Self { gatherer: Gatherer::new(size), ..Self::default() }
    }

    /// The next finished board.
    pub(super) fn pop(&mut self) -> Option<Board> {
        self.gatherer.boards.pop()
    }

    pub(super) fn read(&mut self, line: &Line) -> Result<()> {
        self.line = line.number;
        self.idle_bytes += line.text.len() + 1;
        if self.idle_bytes > IDLE_BYTES {
            return refuse(
                self.line,
                "4 MiB of text with no board in it is past the limit; leave that text out",
            );
        }
        let is_outermost = line.starts && self.brackets.is_empty();
        let mut text = if is_outermost { prose::without_numbering(&line.text) } else { &line.text };
        let bracketed_row = row::unbracketed(text);
        text = bracketed_row.as_deref().unwrap_or(text);
        let mut is_after_opening = false;
        while let Some(at) = find_bracket(text) {
            let bracket = text.as_bytes()[at];
            let opens = matches!(bracket, b'[' | b'(' | b'{');
            self.read_stretch(text[..at].trim_ascii(), is_after_opening && !opens, true)?;
            self.end_numbers()?;
            if opens { self.open_bracket(bracket) } else { self.close_bracket(bracket) }?;
            (text, is_after_opening) = (&text[at + 1..], opens);
        }
        // Only on a line of its own can a tab be the edge of a spreadsheet's empty cell.
        let is_whole = is_outermost && text.len() == line.text.len();
        self.read_stretch(if is_whole { text } else { text.trim_ascii() }, false, !is_whole)?;
        if line.ends { self.end_line() } else { Ok(()) }
    }

    pub(super) fn end(&mut self) -> Result<()> {
        if let Some(&(_, line)) = self.brackets.last() {
            return refuse(line, "a bracket opened here is never closed; the text may have been cut short");
        }
        self.gatherer.end()?;
        self.gatherer.boards.end()
    }

    fn open_bracket(&mut self, bracket: u8) -> Result<()> {
        if self.brackets.len() == NESTING {
            return refuse(self.line, format!("brackets are nested past the limit of {NESTING}"));
        }
        self.brackets.push((bracket, self.line));
        self.is_bracket_empty = true;
        Ok(())
    }

    fn close_bracket(&mut self, bracket: u8) -> Result<()> {
        self.brackets.pop();
        // An outermost `[]` is a list of no boards, unless the board of size 0 is expected.
        let may_be_board = !self.brackets.is_empty() || self.gatherer.boards.size() == Some(0);
        if std::mem::take(&mut self.is_bracket_empty) && bracket == b']' && may_be_board {
            self.gatherer.add_empty_board(self.line)?;
        }
        self.gatherer.close_bracket(self.brackets.len())
    }

    fn end_line(&mut self) -> Result<()> {
        let is_inside_brackets = !self.brackets.is_empty();
        if !is_inside_brackets {
            self.end_numbers()?;
        }
        match std::mem::take(&mut self.content) {
            _ if is_inside_brackets => Ok(()),
            Content::Nothing => self.gatherer.pause(),
            Content::Rule | Content::SeveralParts => self.gatherer.end_list_if_full(),
            Content::Title => self.gatherer.end(),
            Content::OnePart => Ok(()),
        }
    }

    fn end_numbers(&mut self) -> Result<()> {
        self.gatherer.add_numbers(self.brackets.len().saturating_sub(1), &mut self.numbers)
    }

    /// `is_enclosed` says that `text` has a pair of brackets to itself.
    fn read_stretch(&mut self, text: &str, is_enclosed: bool, shares_line: bool) -> Result<()> {
        let is_punctuation = match text.as_bytes() {
            [] | [b','] => true,
            // The `q` and the full stop of `q(1,2).`
            [symbol] | [b'.', b' ', symbol] if shares_line && self.brackets.is_empty() => {
                !symbol.is_ascii_digit()
            }
            bytes => bytes.iter().all(|&symbol| symbol == b' '),
        };
        if is_punctuation {
            return Ok(());
        }
        self.is_bracket_empty = false;
        if self.read_board_part(text, is_enclosed)? { Ok(()) } else { self.read_prose(text, is_enclosed) }
    }

    /// Takes the board after a label, passes over a rule or a title, and refuses anything else.
    fn read_prose(&mut self, text: &str, is_enclosed: bool) -> Result<()> {
        require_text(self.line, text.as_bytes())?;
        // In square brackets only a tag such as `[info]` is a remark; the rest are items of a list.
        let is_item = matches!(self.brackets.last(), Some((b'[', _)))
            && (!is_enclosed || text.contains([',', '"', '\'']))
            && prose::split_label(text).is_none();
        if prose::is_rule(text) || !is_item && prose::names_columns(text) {
            self.content = self.content.max(Content::Rule);
            return Ok(());
        }
        self.end_numbers()?;
        if let Some(n) = prose::stated_size(text) {
            self.gatherer.end()?;
            self.gatherer.boards.set_size(self.line, n)?;
        }
        self.gatherer.doubt = prose::doubt_about_entries(text).or(self.gatherer.doubt);
        if let Some((label, rest)) = prose::split_label(text)
            && !prose::resembles_board(label)
            && !prose::is_remark_value(rest, self.gatherer.boards.size())
            && self.read_board_part(rest.trim_ascii(), false)?
        {
            return Ok(());
        }
        if is_item || !prose::is_title(text) {
            let forms = "a row of Q, . and #, a list of whole numbers or squares, or a title";
            return refuse(
                self.line,
                format!("cannot read {} as {forms}; mend or remove it", prose::excerpt(text)),
            );
        }
        self.content = self.content.max(Content::Title);
        Ok(())
    }

    /// Takes `text` if it is a board or a part of one.
    fn read_board_part(&mut self, text: &str, is_enclosed: bool) -> Result<bool> {
        let (line, depth) = (self.line, self.brackets.len());
        let place = |parts| Place { line, depth: depth - usize::from(is_enclosed && parts == 1) };
        let mut parts = 1;
        if self.read_numbers(text)? {
        } else if self.rows.read(text, self.gatherer.grid_has_labels()) {
            self.end_numbers()?;
            self.gatherer.add_rows(place(self.rows.iter().len()), &self.rows)?;
            if self.rows.iter().all(Grid::is_filler) {
                (self.content, self.idle_bytes) = (self.content.max(Content::Rule), 0);
                return Ok(true);
            }
        } else if let Some(squares) = chess::squares(text) {
            self.end_numbers()?;
            parts = squares.len();
            squares.into_iter().try_for_each(|it| self.gatherer.add_entry(place(parts), Entry::Chess, it))?;
        } else if let Some(mut ranks) = chess::fen(text) {
            self.end_numbers()?;
            self.gatherer.end()?;
            ranks.try_for_each(|rank| self.gatherer.add_rows(place(0), &rank))?;
            self.gatherer.end()?;
        } else {
            return Ok(false);
        }
        let is_only_part = parts == 1 && self.content < Content::OnePart;
        self.content = if is_only_part { Content::OnePart } else { Content::SeveralParts };
        self.idle_bytes = 0;
        Ok(true)
    }

    /// Takes `text` if it is numbers. A long word of digits may be a row, as `0100`, or a board, as `2413`.
    fn read_numbers(&mut self, text: &str) -> Result<bool> {
        let first = text.bytes().find(|symbol| !b" \t\"',;".contains(symbol));
        if !first.is_some_and(|symbol| symbol.is_ascii_digit()) {
            return Ok(false);
        }
        if self.numbers.values.is_empty() && (self.brackets.is_empty() || text.contains(['"', '\''])) {
            if numbers::bit_rows(text).is_some_and(|width| !self.gatherer.expects_number(width)) {
                return Ok(false);
            }
            let columns = numbers::digits(text, self.gatherer.boards.size());
            if let Some(columns) = columns.filter(|columns| !self.gatherer.expects_number(columns.len())) {
                return self.gatherer.add_columns(self.line, columns).map(|()| true);
            }
        }
        self.numbers.extend(self.line, text)
    }
}

fn find_bracket(text: &str) -> Option<usize> {
    let is_bracket = |symbol: u8| matches!(symbol, b'[' | b']' | b'(' | b')' | b'{' | b'}');
    text.bytes().position(is_bracket)
}
