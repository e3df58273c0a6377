//! The rows of a grid in one stretch of text: which characters are squares, and which only part them.

use super::symbols::{BLANK, EMPTY, Symbols, is_square};

pub(super) const DELIMITERS: [char; 3] = [',', ';', '\t'];

/// The rows in `text`, at one symbol a square, if it is made of rows.
pub(super) fn rows(text: &str, given: Option<Symbols>) -> Option<Vec<String>> {
    let is_break = |symbol| matches!(symbol, ' ' | '\t' | ',' | ';' | '|' | '/' | '"' | '\'');
    let words = text.split(is_break).filter(|word| !word.is_empty());
    let rows = if words.clone().all(|word| word.chars().nth(1).is_none()) {
        vec![fields(text).unwrap_or_else(|| words.collect())]
    } else {
        words.map(String::from).collect()
    };
    // Unquoted rows on one line must be a whole board, or they may be boards side by side.
    let is_whole = || rows.iter().all(|row| row.chars().count() == rows.len());
    let are_rows = rows.len() == 1 || text.contains(['"', '\'']) || is_whole();
    (are_rows && rows.iter().all(|row| is_row(row, given))).then_some(rows)
}

/// Whether `cells` are a row as `queens` writes it, which is worth a short cut.
pub(super) fn is_plain(cells: &str) -> bool {
    cells.bytes().fold(!cells.is_empty(), |all, cell| all & ((cell == b'.') | (cell == b'Q')))
}

/// Whether `cells` are symbols for squares, or would be but for one mark of someone's own choosing.
pub(super) fn is_row(cells: &str, given: Option<Symbols>) -> bool {
    if is_plain(cells) || cells.chars().all(|cell| cell == BLANK || is_square(cell, given)) {
        return !cells.is_empty();
    }
    let width = cells.chars().count();
    let has_one_odd = cells.chars().take(2).any(|common| cells.matches(common).count() + 1 == width);
    let mut marks = cells.chars().filter(|&cell| !"Qq#._- ".contains(cell));
    let has_one_kind = marks.next().is_some_and(|one| !one.is_numeric() && marks.all(|it| it == one));
    let has_usual = cells.contains(['Q', '.', '_', '-', BLANK]) && !super::prose::is_rule(cells);
    width >= 4 && (has_one_odd || has_one_kind && has_usual)
}

/// With no symbol for an empty square, the delimiters of a table or a spreadsheet show where they are.
fn fields(text: &str) -> Option<String> {
    let delimiter = "|;,\t".chars().find(|&it| text.contains(it)).filter(|_| !text.contains(EMPTY))?;
    let boxed = text.trim().strip_prefix('|').and_then(|text| text.strip_suffix('|'));
    boxed.unwrap_or(text).split(delimiter).map(symbol).collect()
}

fn symbol(field: &str) -> Option<char> {
    let field = field.trim_matches([' ', '\t', '"', '\'', '[']);
    if field.is_empty() { Some(BLANK) } else { field.parse().ok() }
}

/// The row without its number, which may be on the left or on both sides, if it has one.
///
/// `has_labels` is what the grid's first row showed, since a leading 0 or 1 may be a label or a square.
pub(super) fn without_label(text: &str, has_labels: Option<bool>) -> Option<&str> {
    let text = text.trim_start_matches([' ', '"']);
    let (label, rest) = text.split_at(text.bytes().take(3).take_while(u8::is_ascii_digit).count());
    let rest = Some(rest.trim_start_matches('"')).filter(|_| !label.is_empty())?;
    let row = rest.strip_prefix(DELIMITERS).or(rest.starts_with([' ', '|']).then_some(rest))?;
    let has_digits = |row: &str| row.contains(char::is_numeric);
    let inner = row.trim_end().strip_suffix(label).filter(|row| !has_digits(row));
    let row = inner.map_or(row, |row| row.strip_suffix(DELIMITERS).unwrap_or(row));
    // A digit is no square if it is outside the box, or if the row writes such squares in another way.
    let is_boxed = row.trim().starts_with('|') && row.trim().ends_with('|');
    let is_other_way = |mark| !" \t,;|\"#Qq".contains(mark) || label == "1" && "Qq".contains(mark);
    let has_blank = label == "0" && row.split(DELIMITERS).any(|field| field.trim().is_empty());
    let is_label = is_boxed || !has_digits(row) && (has_blank || row.contains(is_other_way));
    has_labels.unwrap_or(is_label || !matches!(label, "0" | "1")).then_some(row)
}

/// A row written as `[ ][Q][ ]`, rewritten without the brackets, which would otherwise be lists.
pub(super) fn unbracketed(line: &str) -> Option<String> {
    let row = line.trim_ascii().strip_prefix('[')?.strip_suffix(']').filter(|row| !row.starts_with('['))?;
    let row: String = row.split(']').map(symbol).collect::<Option<_>>()?;
    (row.len() > 3 && is_row(&row, None)).then(|| row.replace(BLANK, "."))
}
