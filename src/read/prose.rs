//! Text that is no part of a board: titles, labels and rules. What might be a board is never taken for it.

use super::{chess, numbers, row};

fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    let is_break = |symbol: char| symbol.is_whitespace() || ",;|=\"'".contains(symbol);
    text.split(is_break).map(|word| word.trim_matches(':')).filter(|word| !word.is_empty())
}

/// The words of a title or a label, in lower case.
#[derive(Clone, Default)]
pub(super) struct Label(String);

impl Label {
    /// Becomes `text`, unless that is only punctuation.
    pub(super) fn update(&mut self, text: &str) {
        if text.contains(char::is_alphanumeric) {
            self.0 = text.trim_matches(|symbol: char| !symbol.is_alphanumeric()).to_lowercase();
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn names_queens(&self) -> bool {
        matches!(self.0.as_str(), "queen" | "queens" | "init")
    }

    /// Whether the two differ only in their numbers, as `Queen 1` and `Queen 2` do.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.0.matches(char::is_alphabetic).eq(other.0.matches(char::is_alphabetic))
    }

    pub(super) fn puts_column_first(&self) -> bool {
        let position = |name| words(&self.0).position(|word| word.starts_with(name));
        position("col").zip(position("row")).is_some_and(|(column, row)| column < row)
    }
}

/// Whether `text` only draws lines.
pub(super) fn is_rule(text: &str) -> bool {
    text.chars().all(|symbol| symbol.is_whitespace() || "-=+*~_|:,;/%\"'`".contains(symbol))
}

/// Whether `text` names a grid's columns, from a, from 0 or from 1.
pub(super) fn names_columns(text: &str) -> bool {
    let letters = words(text).flat_map(str::chars).map(|letter| letter.to_ascii_lowercase());
    letters.clone().zip('a'..).all(|(letter, wanted)| letter == wanted) && letters.count() > 1
        || words(text).count() > 2 && numbers::counts_up(words(text).map(|word| word.parse().ok()))
}

/// Whether `text` has a row, or a run of numbers or squares, that a board might have.
pub(super) fn resembles_board(text: &str) -> bool {
    let (mut all, mut entries, mut run) = (0, 0, 0);
    for word in words(text) {
        let is_entry = word.trim_end_matches('.').parse::<i64>().is_ok()
            || chess::square(word).is_some()
            || ["Q", ".", "_", "null", "None", "nan", "True", "False", "true", "false"].contains(&word);
        (all, entries, run) = (all + 1, entries + usize::from(is_entry), if is_entry { run + 1 } else { 0 });
        let is_row = word.len() >= 4 && word.contains(['Q', 'q']) && row::is_row(word, None);
        // FEN with other pieces, or numbers such as `1-3-0-2`.
        let is_packed = |between| word.split(between).filter(|it| it.contains(char::is_numeric)).count() >= 4;
        if is_row || "-/.".chars().any(is_packed) || run == 4 + usize::from(text.contains(':')) {
            return true;
        }
    }
    (entries >= 3 || entries == 2 && text.contains(',')) && 2 * entries > all
}

/// The size of the smallest board on which `text` may name a square, as `b4` and `row 2, column 5` do.
pub(super) fn board_named(text: &str) -> Option<usize> {
    let text = text.to_lowercase().replace(" by ", "x").replace(" x ", "x").replace(" queens", "queens");
    let (mut numbers, mut sizes) = (Vec::<usize>::new(), Vec::new());
    // Sizes such as `8x8` and `8-queens`, dates, times and decimals stay in one word, and so are no numbers.
    for word in text.split(|symbol: char| !symbol.is_alphanumeric() && !".-:".contains(symbol)) {
        let parts: Vec<_> = word.split(['-', ':']).map(|part| part.trim_matches('.')).collect();
        let is_date = parts.iter().filter(|part| part.starts_with(char::is_numeric)).count() > 2;
        let digits = parts.iter().flat_map(|it| it.split(char::is_alphabetic)).flat_map(str::parse::<usize>);
        numbers.extend(digits.filter(|_| !is_date && !word.ends_with("queens") && !word.contains('x')));
        let squares = parts.iter().filter_map(|part| chess::square(&part.to_uppercase()));
        sizes.extend(squares.map(|[rank, file]| rank.max(file) as usize));
    }
    numbers.sort_unstable();
    sizes.into_iter().chain(numbers.get(1).copied()).min()
}

/// The line without a leading `1.` or `1)` that numbers its board.
pub(super) fn without_numbering(line: &str) -> &str {
    let rest = line.trim_start_matches(' ').trim_start_matches(|digit: char| digit.is_ascii_digit());
    let is_numbered = line.trim_start_matches(' ').len() > rest.len();
    match rest.as_bytes() {
        [b')', ..] | [b'.'] if is_numbered => &rest[1..],
        // A row of floating-point numbers has more points.
        [b'.', b' ', more @ ..] if is_numbered && !more.contains(&b'.') => &rest[1..],
        _ => line,
    }
}

/// The size in a remark that starts `n = 8`, and the rest of the remark.
pub(super) fn stated_size(text: &str) -> Option<(usize, &str)> {
    let gap = [' ', '\t', '"', '\'', '=', ':', ',', ';'];
    let name = text.trim_start_matches(|symbol| gap.contains(&symbol) || "#%/".contains(symbol));
    let value = name.strip_prefix(['n', 'N'])?.strip_prefix(gap)?.trim_start_matches(gap);
    let (size, rest) = value.split_at(value.find(gap).unwrap_or(value.len()));
    let is_number = !size.is_empty() && size.bytes().all(|digit| digit.is_ascii_digit());
    is_number.then(|| (size.parse().unwrap_or(usize::MAX), rest))
}

/// The start of `text`, short enough for a message.
pub(super) fn excerpt(text: &str) -> String {
    let text = text.trim();
    text.char_indices().nth(40).map_or(text.into(), |(end, _)| format!("{}...", &text[..end]))
}
