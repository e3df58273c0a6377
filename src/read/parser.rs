//! Cutting lines at their brackets, and telling what each stretch of text between them is.

use super::limits::{IDLE_BYTES, NESTING};
use super::lines::{Line, require_text};
use super::{BoardReader, Entry, Numbers, Result, Role, Symbols};
use super::{chess, gather::Gatherer, numbers, prose, row, symbols::is_square};

const PADDING: [char; 6] = [' ', '\t', '"', '\'', ',', ';'];

/// The weightiest thing on a line so far, which decides what the line's end does to an open board.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    #[default]
    Nothing,
    Rule,
    Remark,
    OnePart,
    SeveralParts,
}

#[derive(Default)]
pub(super) struct Parser {
    pub(super) reader: BoardReader,
    pub(super) gatherer: Gatherer,
    line: u64,
    content: Content,
    /// The open brackets, and the last line that began outside them.
    brackets: Vec<u8>,
    bracket_line: u64,
    is_bracket_empty: bool,
    idle_bytes: usize,
    numbers: Numbers,
}

impl Parser {
    pub(super) fn read(&mut self, line: &Line) -> Result<()> {
        (self.line, self.idle_bytes) = (line.number, self.idle_bytes + line.text.len() + 1);
        require!(self.idle_bytes <= IDLE_BYTES, self.line, "4 MiB of text with no board is past the limit");
        let is_outermost = line.starts && self.brackets.is_empty();
        self.bracket_line = if is_outermost { self.line } else { self.bracket_line };
        let may_be_header = is_outermost && line.ends && self.gatherer.is_at_top(0);
        if is_outermost && line.ends && row::is_plain(&line.text) {
            self.idle_bytes = 0;
            return self.gatherer.add_row(self.line, 0, line.text.to_string(), false).map(drop);
        } else if may_be_header && self.gatherer.table.read_header(&line.text, self.reader.role) {
            self.content = Content::Remark;
            return self.end_line(&line.text);
        }
        let mut text = if is_outermost { prose::without_numbering(&line.text) } else { &line.text };
        let has = |[a, b, c]: [u8; 3]| memchr::memchr3(a, b, c, text.as_bytes()).is_some();
        let has_brackets = has(*b"[({") || has(*b"])}");
        let plain = has_brackets.then(|| row::unbracketed(text).or(numbers::without_types(text))).flatten();
        text = plain.as_deref().unwrap_or(text);
        let mut is_after_opening = false;
        let is_bracket = |symbol| matches!(symbol, b'[' | b']' | b'(' | b')' | b'{' | b'}');
        while has_brackets && let Some(at) = text.bytes().position(is_bracket) {
            let bracket = text.as_bytes()[at];
            let opens = matches!(bracket, b'[' | b'(' | b'{');
            self.read_stretch(text[..at].trim_ascii(), is_after_opening && !opens, true)?;
            self.end_numbers()?;
            self.brackets.extend(opens.then_some(bracket));
            if !opens {
                self.close_bracket(bracket)?;
            }
            require!(self.brackets.len() <= NESTING, self.line, "brackets nest past the limit of {NESTING}");
            self.is_bracket_empty = opens;
            (text, is_after_opening) = (&text[at + 1..], opens);
        }
        // Only on a line of its own can a tab be the edge of a spreadsheet's empty cell.
        let is_whole = is_outermost && text.len() == line.text.len();
        self.read_stretch(if is_whole { text } else { text.trim_ascii() }, false, !is_whole)?;
        if line.ends { self.end_line(&line.text) } else { Ok(()) }
    }

    pub(super) fn end(&mut self) -> Result<()> {
        let is_closed = self.brackets.is_empty();
        require!(is_closed, self.bracket_line, "a bracket here is never closed; was the text cut short?");
        self.gatherer.end()?;
        self.gatherer.boards.end()
    }

    fn close_bracket(&mut self, bracket: u8) -> Result<()> {
        self.brackets.pop();
        // `[]` is a list of nothing, unless it is in a list of boards, or the board of size 0 is expected.
        let may_be_board = self.brackets.ends_with(b"[") || self.gatherer.boards.size() == Some(0);
        if self.is_bracket_empty && bracket == b']' && may_be_board {
            self.gatherer.end()?;
            self.gatherer.boards.add_columns(self.line, Vec::new())?;
        }
        if self.brackets.len() < self.gatherer.depth { self.gatherer.end() } else { Ok(()) }
    }

    fn end_line(&mut self, text: &str) -> Result<()> {
        if self.content == Content::Remark {
            self.gatherer.boards.pass_over(self.line, text);
        }
        match std::mem::take(&mut self.content) {
            _ if !self.brackets.is_empty() => Ok(()),
            Content::Nothing => self.gatherer.pause(),
            Content::Rule => self.gatherer.end_list_if_full(),
            Content::Remark => self.gatherer.end(),
            Content::OnePart => self.end_numbers(),
            Content::SeveralParts => self.end_numbers().and_then(|()| self.gatherer.end_list_if_full()),
        }
    }

    fn end_numbers(&mut self) -> Result<()> {
        self.gatherer.add_numbers(self.brackets.len().saturating_sub(1), &mut self.numbers)
    }

    /// `is_enclosed` says that `text` has a pair of brackets to itself.
    fn read_stretch(&mut self, text: &str, is_enclosed: bool, shares_line: bool) -> Result<()> {
        // The `q` and the full stop of `q(1,2).`
        let is_tag = matches!(text.as_bytes(), [symbol] | [b'.', b' ', symbol] if !symbol.is_ascii_digit());
        if is_tag && shares_line && self.brackets.is_empty() {
            self.gatherer.label.update(text);
        } else if text != "," && text.bytes().any(|symbol| symbol != b' ') {
            self.is_bracket_empty = false;
            if !self.read_part(text, is_enclosed)? {
                self.read_prose(text, is_enclosed)?;
            }
        }
        Ok(())
    }

    /// Takes the board after a label, passes over a rule or a remark, and refuses anything else.
    fn read_prose(&mut self, mut text: &str, is_enclosed: bool) -> Result<()> {
        require_text(self.line, text.as_bytes())?;
        // In square brackets only a tag such as `[info]` is a remark; the rest are items of a list.
        let is_item = self.brackets.ends_with(b"[") && (!is_enclosed || text.contains([',', '"', '\'']));
        self.content = self.content.max(Content::Rule);
        if prose::is_rule(text) || !is_item && prose::names_columns(text) {
            return Ok(());
        }
        self.end_numbers()?;
        if let Some((n, rest)) = prose::stated_size(text) {
            self.gatherer.end()?;
            self.gatherer.boards.set_size(self.line, n)?;
            text = rest;
        }
        let (label, rest) = text.rsplit_once([':', '=']).unwrap_or((text, ""));
        let (line, value) = (self.line, rest.trim_matches(PADDING));
        // In JSON, the label of what follows is the last key.
        let key = label.rsplit(',').next().filter(|_| self.brackets.ends_with(b"{"));
        self.gatherer.label.update(key.unwrap_or(label));
        let has_part = match value.parse::<f64>() {
            _ if value.len() < 2 || prose::resembles_board(label) => false,
            Ok(_) => self.gatherer.add_digits(line, value, true)? && self.count_part(1),
            Err(_) => self.read_part(rest.trim_ascii(), false)?,
        };
        if !has_part && (is_item && label == text || prose::resembles_board(text)) {
            let forms = "a row of Q, . and #, a list of whole numbers or squares, or a title";
            refuse!(line, "cannot read {:?} as {forms}; mend it, or give --symbols", prose::excerpt(text));
        } else if !has_part && !prose::is_rule(text) {
            self.gatherer.label.update(key.unwrap_or(text));
            self.content = self.content.max(Content::Remark);
        }
        if self.reader.role != Role::Answers {
            let remark = if has_part { label } else { text };
            self.gatherer.doubts.note_remark(line, remark, self.brackets.ends_with(b"[{"));
        }
        Ok(())
    }

    /// Takes `text` if it is a board or a part of one.
    fn read_part(&mut self, text: &str, is_enclosed: bool) -> Result<bool> {
        if self.read_numbers(text)? {
            return Ok(self.count_part(1));
        }
        let (line, given, brackets) = (self.line, self.reader.symbols, self.brackets.len());
        let depth = |parts| brackets - usize::from(is_enclosed && parts == 1);
        let unlabelled = row::without_label(text, self.gatherer.grid.has_labels);
        if let Some(rows) = row::rows(unlabelled.unwrap_or(text), given) {
            self.end_numbers()?;
            (self.content, self.idle_bytes) = (self.content.max(Content::Rule), 0);
            let (depth, has_label) = (depth(rows.len()), unlabelled.is_some());
            for cells in rows {
                self.gatherer.add_row(line, depth, cells, has_label)?.then(|| self.count_part(1));
            }
            Ok(true)
        } else if let Some(squares) = chess::squares(text) {
            self.end_numbers()?;
            let depth = depth(squares.len());
            squares.iter().try_for_each(|&it| self.gatherer.add_entry(line, depth, Entry::Chess, it))?;
            Ok(self.count_part(squares.len()))
        } else if let Some(mut ranks) = chess::fen(text, given.unwrap_or(Symbols::USUAL)) {
            self.end_numbers().and_then(|()| self.gatherer.end())?;
            ranks.try_for_each(|rank| self.gatherer.add_row(line, brackets, rank, false).map(drop))?;
            self.gatherer.end().map(|()| self.count_part(1))
        } else {
            Ok(false)
        }
    }

    /// Returns true, for the part that was taken.
    fn count_part(&mut self, parts: usize) -> bool {
        let is_only_part = parts == 1 && self.content < Content::OnePart;
        self.content = if is_only_part { Content::OnePart } else { Content::SeveralParts };
        self.idle_bytes = 0;
        true
    }

    /// Takes `text` if it is numbers. A long word of digits may be a row, as `0100`, a board, or a total.
    fn read_numbers(&mut self, text: &str) -> Result<bool> {
        let word = text.trim_matches(PADDING);
        let digits = word.bytes().take_while(u8::is_ascii_digit).count();
        let is_outside = self.numbers.values.is_empty() && self.brackets.is_empty();
        if digits >= 4 && (is_outside || text.contains(['"', '\''])) && !self.gatherer.is_in_list(digits) {
            if word.chars().all(|it| PADDING.contains(&it) || is_square(it, self.reader.symbols)) {
                return Ok(false);
            } else if self.gatherer.add_digits(self.line, word, false)? {
                return Ok(true);
            } else if let (10.., Ok(total)) = (digits, word.parse()) {
                self.gatherer.end()?;
                return self.gatherer.boards.add_lone_number(self.line, total).map(|()| true);
            }
        }
        // A spreadsheet may add empty columns, which in a puzzle could be free rows.
        let is_answer = is_outside && self.reader.role == Role::Answers && word.len() > 4;
        let text = if is_answer { text.trim_end_matches(PADDING) } else { text };
        Ok((digits > 0 || word.starts_with("-1")) && self.numbers.extend(self.line, text)?)
    }
}
