//! The instance files of CSPLib's problems 79 and 80: completion, blocked squares and excluded diagonals.

use super::limits::{self, DIAGONAL_SQUARES};
use super::prose::excerpt;
use super::refuse;
use super::sequence::Sequence;
use crate::board::{Puzzle, Square};
use crate::error::{Error, Result};

/// One `name = numbers`, with the line of each number.
struct Setting<'a> {
    line: u64,
    name: &'a str,
    numbers: Vec<(u64, u32)>,
    has_odd_bracket: bool,
}

const NAMES: [&str; 5] = ["n", "numdiags", "diags", "blocks", "init"];

/// Whether a text that starts with `head` is a CSPLib file.
pub(super) fn is_instance(head: &str) -> bool {
    code_lines(head).any(|(_, line)| {
        let line = line.trim_start();
        let name = line.split_once('=').map_or("", |(name, _)| name.trim_end());
        line.starts_with("letting ") || NAMES[1..].contains(&name)
    })
}

/// Reads an instance, of size `size` if that is given, with its first `diagonals` or all of them.
pub(super) fn read(text: &str, size: Option<usize>, diagonals: Option<usize>) -> Result<Puzzle> {
    let settings = settings(text)?;
    let find = |name| settings.iter().find(|setting| setting.name == name);
    let Some(stated) = find("n") else { return refuse(1, "the size is missing; add a line such as n = 8") };
    let n = stated.single()?;
    Sequence::new(size).set_size(stated.line, n)?;

    let queens = find("init").map_or(Ok(Vec::new()), |init| init.squares(n, 0))?;
    let mut blocked = find("blocks").map_or(Ok(Vec::new()), |blocks| blocks.squares(n, 1))?;
    let listed = find("diags").map_or(0, |diags| diags.numbers.len() / 2);
    if let Some(count) = find("numdiags")
        && count.single()? != listed
    {
        return refuse(count.line, format!("numdiags is {}, but diags lists {listed}", count.single()?));
    }
    match (find("diags"), diagonals) {
        (None, Some(_)) => return Err(no_diagonals()),
        (Some(diags), Some(wanted)) if wanted > listed => {
            return refuse(
                diags.line,
                format!("{wanted} diagonals were asked for, but the file has {listed}"),
            );
        }
        (Some(diags), wanted) => blocked.extend(diags.diagonals(n, wanted.unwrap_or(listed))?),
        (None, None) if find("init").or(find("blocks")).is_none() => {
            return refuse(stated.line, "nothing follows the size; add init, blocks or diags");
        }
        (None, None) => {}
    }
    Puzzle::new(n)?.with_queens(queens)?.with_blocked(blocked)
}

pub(super) fn no_diagonals() -> Error {
    Error::Invalid("diagonals were asked for, but this is not a CSPLib file of excluded diagonals".into())
}

/// The numbered lines without their comments.
fn code_lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let code = lines.map(|line| line.split(['$', '%', '#']).next().unwrap_or(line));
    (1..).zip(code).filter(|(_, line)| !line.trim_start().starts_with("language "))
}

fn settings(text: &str) -> Result<Vec<Setting<'_>>> {
    let mut settings = Vec::<Setting>::new();
    let mut open_brackets = 0isize;
    let is_separator = |symbol: char| symbol.is_whitespace() || "=[],;".contains(symbol);
    for (line, code) in code_lines(text) {
        for piece in code.split_inclusive(is_separator) {
            match (piece.trim_end_matches(is_separator), settings.last_mut()) {
                ("" | "letting" | "be", _) => {}
                (word, Some(setting)) if word.bytes().all(|digit| digit.is_ascii_digit()) => {
                    limits::reserve(&mut setting.numbers, 1)?;
                    setting.numbers.push((line, word.parse().unwrap_or(u32::MAX)));
                }
                (name, _) => settings.push(Setting::new(line, name, &settings)?),
            }
            open_brackets += isize::from(piece.ends_with('[')) - isize::from(piece.ends_with(']'));
            if let (Some(setting), true) = (settings.last_mut(), piece.ends_with(']')) {
                setting.has_odd_bracket |= setting.numbers.len() % 2 == 1;
            }
        }
    }
    if let (Some(last), true) = (settings.last(), open_brackets != 0) {
        return refuse(last.line, "the brackets do not match; the file may have been cut short");
    }
    Ok(settings)
}

impl<'a> Setting<'a> {
    fn new(line: u64, name: &'a str, earlier: &[Self]) -> Result<Self> {
        if !NAMES.contains(&name) {
            let known = format!("a whole number or one of {}", NAMES.join(", "));
            return refuse(line, format!("{} is not {known}; a comment starts with $", excerpt(name)));
        }
        if earlier.iter().any(|setting| setting.name == name) {
            return refuse(line, format!("{name} is set twice; keep one instance in a file"));
        }
        Ok(Self { line, name, numbers: Vec::new(), has_odd_bracket: false })
    }

    fn single(&self) -> Result<usize> {
        match self.numbers[..] {
            [(_, number)] => Ok(number as usize),
            _ => refuse(self.line, format!("{} must be one whole number", self.name)),
        }
    }

    fn pairs(&self) -> Result<impl Iterator<Item = (u64, u32, u32)>> {
        let (pairs, odd) = self.numbers.as_chunks();
        if !odd.is_empty() || self.has_odd_bracket {
            return refuse(self.line, format!("{} must be a list of pairs, such as [[1, 2]]", self.name));
        }
        Ok(pairs.iter().map(|&[(line, first), (_, second)]| (line, first, second)))
    }

    fn squares(&self, n: usize, base: u32) -> Result<Vec<Square>> {
        let square = |(line, row, column): (u64, u32, u32)| {
            if row.min(column) < base || (row.max(column) - base) as usize >= n {
                let off = format!("[{row}, {column}] is off the {n} by {n} board");
                return refuse(line, format!("{off}; {} counts from {base}", self.name));
            }
            Ok(Square::new(row - base, column - base))
        };
        self.pairs()?.map(square).collect()
    }

    /// The squares of the first `count` diagonals: `[k, 1]` is r + c = k, and `[k, 0]` is r - c = k - (n - 1).
    fn diagonals(&self, n: usize, count: usize) -> Result<Vec<Square>> {
        let (last, mut squares) = (n as i64 - 1, Vec::new());
        for (line, k, is_sum) in self.pairs()?.take(count) {
            let sum = i64::from(k);
            if sum > 2 * last || is_sum > 1 {
                let expected = format!("write [k, 0] or [k, 1] with k from 0 to {}", 2 * last);
                return refuse(line, format!("[{k}, {is_sum}] is no diagonal of this board; {expected}"));
            }
            let rows = (sum - last).max(0) as u32..sum.min(last) as u32 + 1;
            if squares.len() + rows.len() > DIAGONAL_SQUARES {
                return refuse(
                    line,
                    format!("the diagonals cover more than the limit of {DIAGONAL_SQUARES} squares"),
                );
            }
            let column = |row| if is_sum == 1 { k - row } else { last as u32 - (k - row) };
            squares.extend(rows.map(|row| Square::new(row, column(row))));
        }
        Ok(squares)
    }
}
