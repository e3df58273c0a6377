//! Text that is no part of a board: titles, labels and rules. What might be a board is never taken for it.

use super::chess;
use super::numbers::digits;
use super::symbols::is_square;

fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    let is_break = |symbol: char| symbol.is_whitespace() || ",;|=:\"'".contains(symbol);
    text.split(is_break).filter(|word| !word.is_empty())
}

/// Whether `text` only draws lines.
pub(super) fn is_rule(text: &str) -> bool {
    text.chars().all(|symbol| symbol.is_whitespace() || "-=+*~_|:,;/%\"'`".contains(symbol))
}

/// Whether `text` names a grid's columns, from a, from 0 or from 1.
pub(super) fn names_columns(text: &str) -> bool {
    let letters = || words(text).flat_map(str::chars).map(|letter| letter.to_ascii_lowercase());
    let counts_from = |first: usize| words(text).zip(first..).all(|(word, it)| word.parse() == Ok(it));
    letters().count() > 1 && letters().eq(('a'..='z').take(letters().count()))
        || words(text).count() > 2 && (counts_from(0) || counts_from(1))
}

/// Whether `text` is a remark that can be passed over.
pub(super) fn is_title(text: &str) -> bool {
    let has_word = text.split(|symbol: char| !symbol.is_alphabetic()).any(|word| word.chars().count() > 1);
    let has_name = split_label(text)
        .is_some_and(|(label, rest)| rest.trim().is_empty() || label.contains(char::is_alphabetic));
    let has_figure = words(text).next().is_some_and(|first| match first.as_bytes() {
        [b'1' | b'2', _, _, _, b'-', _, _, b'-', ..] => true,
        _ => first.parse::<f64>().is_ok() && text.trim_end().ends_with(" s"),
    });
    (has_word || has_name || has_figure) && !resembles_board(text)
}

/// Whether `text` has a row, or a run of numbers or squares, that a board might have.
pub(super) fn resembles_board(text: &str) -> bool {
    let (mut all, mut entries, mut run) = (0, 0, 0);
    for word in words(text) {
        let is_entry = word.trim_end_matches('.').parse::<i64>().is_ok()
            || chess::square(word).is_some()
            || ["Q", ".", "_", "null", "none", "nan", "true", "false"]
                .iter()
                .any(|it| word.eq_ignore_ascii_case(it));
        (all, entries, run) = (all + 1, entries + usize::from(is_entry), if is_entry { run + 1 } else { 0 });
        if run == 4 && !text.contains(':') || run == 5 || is_packed_board(word) {
            return true;
        }
    }
    let is_list = entries >= 3 || entries == 2 && text.contains(',');
    is_list && 2 * entries > all && !is_time(text)
}

fn is_time(text: &str) -> bool {
    text.as_bytes().windows(4).any(|it| matches!(it, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']))
}

/// Whether one word is a row such as `.Q..`, a FEN position, or numbers such as `1-3-0-2`.
fn is_packed_board(word: &str) -> bool {
    let squares = word.bytes().filter(|&symbol| is_square(symbol)).count();
    let is_row = word.len() >= 4 && word.contains(['Q', 'q', '#']) && word.contains(['.', '_', '-', 'x']);
    let parts = |separator| word.split(separator).filter(|part| !part.is_empty());
    let is_list = |separator| parts(separator).count() >= 4 && parts(separator).all(is_short_code);
    // A row in letters of someone's own choosing, such as `FTFF`, has one letter in all places but one.
    let is_mostly = |letter: &u8| word.bytes().filter(|other| other == letter).count() + 1 >= word.len();
    let is_spelled = word.len() >= 4
        && word.bytes().all(|symbol| symbol.is_ascii_alphabetic())
        && word.as_bytes()[..2].iter().any(is_mostly);
    is_spelled || is_row && squares + 1 >= word.len() || ['-', '/', '.'].into_iter().any(is_list)
}

fn is_short_code(part: &str) -> bool {
    part.chars().all(|symbol| symbol.is_ascii_digit() || "QKRBNPqkrbnp".contains(symbol))
}

/// Splits `Solution 1: 1 3 0 2` or `q = 1 3 0 2` into its label and the rest.
pub(super) fn split_label(text: &str) -> Option<(&str, &str)> {
    text.rsplit_once([':', '='])
}

/// Whether what follows a label is a remark's one figure or symbol, as in `Total: 14200`.
pub(super) fn is_remark_value(rest: &str, n: Option<usize>) -> bool {
    let value = rest.trim_matches([' ', '\t', ',', ';', '"']);
    let is_board = digits(value, n).is_some_and(|columns| {
        let is_repeat = |(row, column)| columns[..row].contains(column);
        n.is_some() || !columns.iter().enumerate().any(is_repeat)
    });
    value.len() <= 1 || value.parse::<f64>().is_ok() && !is_board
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

/// The size in a remark that starts `n = 8`.
pub(super) fn stated_size(text: &str) -> Option<usize> {
    let mut words = words(text).skip_while(|&word| matches!(word, "#" | "%" | "//"));
    words.next().filter(|name| name.eq_ignore_ascii_case("n"))?;
    let size = words.next().filter(|size| size.bytes().all(|digit| digit.is_ascii_digit()))?;
    Some(size.parse().unwrap_or(usize::MAX))
}

/// Why pairs or squares under this title cannot be taken as queens by row and column, if they cannot.
pub(super) fn doubt_about_entries(title: &str) -> Option<&'static str> {
    let title = title.to_lowercase();
    let position = |name: &str| words(&title).position(|word| word.starts_with(name));
    if ["block", "forbid", "exclu", "obstacle", "hole"].into_iter().any(|name| position(name).is_some()) {
        return Some("its title says that these may be blocked squares; write them as # in a grid");
    }
    let is_column_first = position("col").zip(position("row")).is_some_and(|(column, row)| column < row);
    is_column_first.then_some("its title puts the column first; write each pair as row, then column")
}

/// The start of `text`, short enough for a message.
pub(super) fn excerpt(text: &str) -> String {
    let text = text.trim();
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
