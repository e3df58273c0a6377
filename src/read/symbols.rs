//! The characters that stand for squares, and what they mean in a grid.

use std::collections::BTreeMap;

use super::{BoardReader, Error, Result, Role, grid::Row, lines::plain};

/// The symbol given to a field with nothing in it.
pub(super) const BLANK: char = ' ';
pub(super) const EMPTY: [char; 4] = ['.', '_', '-', '0'];

/// What a grid writes for a queen, a blocked square and an empty one. It is parsed from those three, as `Q#.`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbols {
    pub(super) queen: char,
    pub(super) blocked: char,
    pub(super) empty: char,
}

impl Symbols {
    pub(super) const USUAL: Self = Self { queen: 'Q', blocked: '#', empty: '.' };

    pub(super) fn is_queen(self, symbol: char) -> bool {
        symbol == self.queen || (symbol, self.queen) == ('q', 'Q')
    }

    fn has(self, symbol: char) -> bool {
        self.is_queen(symbol) || [self.blocked, self.empty, BLANK].contains(&symbol)
    }
}

impl std::str::FromStr for Symbols {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let marks = plain(text.as_bytes()).replace(|it| ",;|/\"'[](){}".contains(it), "");
        let three = <[char; 3]>::try_from(Vec::from_iter(marks.chars())).ok();
        let differ = |it: &Self| !it.is_queen(it.blocked) && !it.is_queen(it.empty) && it.blocked != it.empty;
        let wanted = "write three marks, for a queen, a blocked square and an empty one, and no separators";
        let symbols = three.map(|[queen, blocked, empty]| Self { queen, blocked, empty });
        symbols.filter(differ).ok_or_else(|| Error::Invalid(wanted.into()))
    }
}

/// Whether `symbol` is often a square, or was `given` as one.
#[inline(always)]
pub(super) fn is_square(symbol: char, given: Option<Symbols>) -> bool {
    let usual = b"Qq1#._-0*xXoO".iter().fold(0u128, |set, &symbol| set | 1 << symbol);
    symbol.is_ascii() && usual >> symbol as u8 & 1 == 1 || given.is_some_and(|given| given.has(symbol))
}

/// Whether `cells` may be only a rule.
pub(super) fn is_filler(cells: &str, role: Role) -> bool {
    let lines: &[u8] = if role == Role::Answers { b"-_* #" } else { b"-_* " };
    cells.bytes().next().is_some_and(|first| lines.contains(&first) && cells.bytes().all(|it| it == first))
}

/// The different symbols in `rows`, each with the first line that has it.
pub(super) fn marks<'a>(rows: impl IntoIterator<Item = &'a Row>) -> BTreeMap<char, u64> {
    let mut marks = BTreeMap::new();
    for row in rows {
        row.cells.chars().for_each(|mark| _ = marks.entry(mark).or_insert(row.line));
    }
    marks
}

/// What the marks of a grid stand for, unless that is in doubt.
pub(super) fn meaning(rows: &[Row], reader: BoardReader) -> Result<Symbols> {
    let has = |mark| rows.iter().any(|row| row.cells.contains(mark));
    let (is_answer, has_q) = (reader.role == Role::Answers, has('Q') || has('q'));
    // The answers to a puzzle need not be drawn as it is.
    let given = reader.symbols.filter(|given| !is_answer || has(given.queen));
    let usual = Symbols { queen: if has_q { 'Q' } else { '1' }, ..Symbols::USUAL };
    if is_answer && (has_q || given.is_some()) {
        return Ok(given.unwrap_or(usual));
    }
    let marks = marks(rows);
    let those = |is_wanted: &dyn Fn(char) -> bool| Vec::from_iter(marks.keys().filter(|&&it| is_wanted(it)));
    if let Some(given) = given {
        let [stray, ..] = those(&|mark| !given.has(mark))[..] else { return Ok(given) };
        refuse!(marks[stray], "{stray} is none of the three marks of --symbols");
    }
    let is_empty = |mark| mark == BLANK || EMPTY.contains(&mark);
    let once = those(&|mark| rows.len() > 2 && rows.iter().all(|row| row.cells.matches(mark).count() == 1));
    // In a wrong board no mark may stand once in each row, and yet only one can be the queen.
    let candidates = if once.len() == 1 { once } else { those(&|mark| !is_empty(mark)) };
    if let (true, &[&queen]) = (is_answer, &candidates[..]) {
        return Ok(Symbols { queen, ..usual });
    }
    // A symbol that people use for anything is the empty square if it is all there is beside the queens.
    let is_alone = marks.len() > 1 && those(&|mark| !usual.is_queen(mark)).len() == 1;
    let is_clear = |mark| usual.has(mark) || is_empty(mark) || is_alone && "*xXoO".contains(mark);
    if let [mark, ..] = those(&|mark| !is_clear(mark))[..] {
        refuse!(marks[mark], "{mark} may mean a queen or a blocked square; write Q or #, or give --symbols");
    }
    let crowded = rows.iter().find(|row| !is_answer && row.cells.matches('1').count() > 1);
    let Some(row) = crowded else { return Ok(usual) };
    refuse!(row.line, "two 1s in a row are no queens; give --symbols Q01 if 1 is open, or Q10 if blocked");
}
