//! The instance files of CSPLib's problems 79 and 80: completion, blocked squares and excluded diagonals.

use serde::de::DeserializeOwned;

use super::limits::{CSPLIB_BYTES, DIAGONAL_SQUARES};
use super::{BoardReader, Error, Puzzle, Result, Sequence, Square, prose};

const NAMES: [&str; 5] = ["n", "numdiags", "diags", "blocks", "init"];

/// Each `name = value`, after its line.
struct Settings<'a>(Vec<(u64, &'a str, String)>);

/// Whether a text that starts with `head` is a CSPLib file.
pub(super) fn is_instance(head: &str) -> bool {
    let is_setting = |line: &str| line.split_once('=').is_some_and(|it| NAMES[1..].contains(&it.0.trim()));
    code_lines(head).any(|(_, line)| line.starts_with("letting ") || is_setting(line))
}

pub(super) fn read(text: &str, reader: BoardReader) -> Result<Puzzle> {
    require!(text.len() as u64 <= CSPLIB_BYTES, 1, "this CSPLib file is past the limit of 64 MiB");
    let settings = Settings::new(text)?;
    let Some((line, n)) = settings.get("n")? else {
        refuse!(1, "there is no size; add a line such as n = 8")
    };
    Sequence::new(reader).set_size(line, n)?;
    require!(settings.0.len() > 1, line, "nothing follows the size; add init, blocks or diags");
    let puzzle = Puzzle::new(n)?.with_queens(settings.squares("init", n, 0)?)?;
    let mut blocked = settings.squares("blocks", n, 1)?;

    let (line, diagonals) = settings.get::<Vec<[u32; 2]>>("diags")?.unwrap_or((line, Vec::new()));
    let (listed, wanted) = (diagonals.len(), reader.diagonals.unwrap_or(diagonals.len()));
    if let Some((line, stated)) = settings.get::<usize>("numdiags")? {
        require!(stated == listed, line, "numdiags is {stated}, but diags lists {listed}");
    } else if listed == 0 && reader.diagonals.is_some() {
        return Err(no_diagonals());
    }
    require!(wanted <= listed, line, "{wanted} diagonals were asked for, but the file has {listed}");
    let last = (n as u32).saturating_sub(1);
    // `[k, 1]` is r + c = k, and `[k, 0]` is r - c = k - (n - 1).
    for &[k, is_sum] in &diagonals[..wanted] {
        let mend = "write [k, 0] or [k, 1], with k from 0 to 2n - 2";
        require!(k <= 2 * last && is_sum <= 1, line, "[{k}, {is_sum}] is no diagonal of this board; {mend}");
        let rows = k.saturating_sub(last)..k.min(last) + 1;
        let fits = blocked.len() + rows.len() <= DIAGONAL_SQUARES;
        require!(fits, line, "the diagonals cover more than the limit of {DIAGONAL_SQUARES} squares");
        blocked.extend(rows.map(|row| Square::new(row, if is_sum == 1 { k - row } else { last + row - k })));
    }
    puzzle.with_blocked(blocked)
}

pub(super) fn no_diagonals() -> Error {
    Error::Invalid("diagonals were asked for, but this is not a CSPLib file of excluded diagonals".into())
}

/// The numbered lines without their comments.
fn code_lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let code = lines.map(|line| line.split(['$', '%', '#']).next().unwrap_or(line).trim_start());
    (1..).zip(code).filter(|(_, line)| !line.starts_with("language "))
}

impl<'a> Settings<'a> {
    fn new(text: &'a str) -> Result<Self> {
        let mut settings = Vec::<(u64, &str, String)>::new();
        for (line, code) in code_lines(text) {
            for word in code.split(|symbol: char| symbol.is_whitespace() || "=;".contains(symbol)) {
                let is_value = word.chars().all(|symbol| symbol.is_ascii_digit() || "[],".contains(symbol));
                if let Some((.., value)) = settings.last_mut().filter(|_| is_value) {
                    value.extend([word, " "]);
                } else if !matches!(word, "" | "letting" | "be") {
                    let known = "whole numbers, n, init, blocks, diags or numdiags; a comment starts with $";
                    require!(NAMES.contains(&word), line, "{:?} is not {known}", prose::excerpt(word));
                    require!(settings.iter().all(|it| it.1 != word), line, "{word} is set twice; keep one");
                    settings.push((line, word, String::new()));
                }
            }
        }
        Ok(Self(settings))
    }

    /// A setting's line and its value, which is JSON but for a comma after the last item.
    fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<(u64, T)>> {
        let Some((line, _, text)) = self.0.iter().find(|it| it.1 == name) else { return Ok(None) };
        let items: Vec<_> = text.split(']').map(|item| item.trim_end_matches([' ', ','])).collect();
        match serde_json::from_str(&items.join("]")) {
            Ok(value) => Ok(Some((*line, value))),
            Err(error) if error.is_eof() => refuse!(*line, "{name} is not complete; was the file cut short?"),
            Err(_) if name.starts_with('n') => refuse!(*line, "{name} must be one whole number"),
            Err(_) => refuse!(*line, "{name} must be a list of pairs, such as [[1, 2], [3, 4]]"),
        }
    }

    fn squares(&self, name: &str, n: usize, base: u32) -> Result<Vec<Square>> {
        let (line, pairs) = self.get::<Vec<[u32; 2]>>(name)?.unwrap_or_default();
        let square = |pair: [u32; 2]| {
            let is_on_board = pair.iter().all(|number| (base..base + n as u32).contains(number));
            require!(is_on_board, line, "{pair:?} is off the {n} by {n} board; {name} counts from {base}");
            Ok(Square::new(pair[0] - base, pair[1] - base))
        };
        pairs.into_iter().map(square).collect()
    }
}
