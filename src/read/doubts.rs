//! What could make a puzzle mean something else. It is noted as the text goes by, and judged at the end.

use super::{Entry, Label, Puzzle, Result, Role, Sequence, prose, row::DELIMITERS};

#[derive(Default)]
pub(super) struct Doubts {
    /// The puzzle's pairs or chess squares, if it has any.
    pub(super) list: Option<List>,
    /// The smallest board on which a remark may name a square, and that remark's line.
    remark: Option<(usize, u64)>,
}

pub(super) struct List {
    line: u64,
    label: Label,
    /// The first pair, or zeroes for chess squares.
    first: [usize; 2],
    length: usize,
    /// The line of the first square that has another label.
    relabelled: Option<u64>,
}

impl Doubts {
    pub(super) fn note_entry(&mut self, line: u64, kind: Entry, entry: [i32; 2], label: &Label) {
        let first = if kind == Entry::Pair { entry.map(|number| number as usize) } else { [0; 2] };
        let new = || List { line, label: label.clone(), first, length: 0, relabelled: None };
        let list = self.list.get_or_insert_with(new);
        list.length += 1;
        list.relabelled = list.relabelled.or((!label.is_like(&list.label)).then_some(line));
    }

    /// `is_field` says that `text` is in a list of records, where each number may have a line to itself.
    pub(super) fn note_remark(&mut self, line: u64, text: &str, is_field: bool) {
        let is_number = |field: &str| field.trim().parse::<u16>().is_ok();
        // These may be squares with a slip in them, such as `3,?` or `b4x`.
        let is_half_pair = text.split_once(DELIMITERS).is_some_and(|(a, b)| is_number(a) != is_number(b));
        let is_stray = self.list.is_some() && text.trim().chars().all(char::is_alphanumeric);
        let is_suspect = (is_field || is_half_pair || is_stray) && text.contains(char::is_numeric);
        let n = if is_suspect { Some(0) } else { prose::board_named(text) };
        self.remark = self.remark.into_iter().chain(n.map(|n| (n, line))).min();
    }

    /// Returns what was `read`, unless it is in doubt. `last` is the text's last label.
    pub(super) fn judge(&self, read: Result<Puzzle>, text: &Sequence, last: &Label) -> Result<Puzzle> {
        let (role, size) = (text.reader.role, text.size());
        // A whole solution shows by itself that it is made of queens.
        let is_full = |it: &&Puzzle| it.size() >= 4 && it.queens().len() == it.size();
        let solution = read.as_ref().ok().filter(is_full).filter(|it| it.contradiction().is_none());
        let solved = solution.map(Puzzle::size);
        if let Some(list) = self.list.as_ref().filter(|list| solved != Some(list.length)) {
            let is_header = list.first == [size.unwrap_or(list.first[0].max(4)), list.length - 1];
            let mend = "write the size as n = 8 instead, or move the pair down the list if it is a square";
            require!(!is_header, list.line, "this may be a header: size, and number of pairs; {mend}");
            if let Some(line) = list.relabelled {
                refuse!(line, "another label starts here; split the file, for --queen-file and --block-file");
            }
            let label = if list.label.is_empty() { last } else { &list.label };
            let is_clear = role != Role::Puzzle || label.is_empty() || label.names_queens();
            let mend = "label them queens, or read the file with --queen-file or --block-file";
            require!(is_clear, list.line, "under this label, these may be queens or blocked squares; {mend}");
        }
        let may_be_cause = read.is_ok() || text.count == 0 && self.list.is_none();
        if let Some((_, line)) = self.remark.filter(|&(n, _)| Some(n) <= size && may_be_cause) {
            refuse!(line, "this line may name a square; remove it, and use --queen or --block if it does");
        }
        read
    }
}
