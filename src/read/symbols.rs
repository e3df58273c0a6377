//! The characters that stand for squares, and when their meaning is in doubt.

use super::refuse;
use crate::error::Result;

/// The symbol given to a field with nothing in it.
pub(super) const BLANK: u8 = b' ';

const ALL: &[u8] = b"Qq1#._-0 *xXoO";
const BIT_OF: [u16; 256] = {
    let (mut bits, mut index) = ([0; 256], 0);
    while index < ALL.len() {
        bits[ALL[index] as usize] = 1 << index;
        index += 1;
    }
    bits
};

pub(super) fn is_square(symbol: u8) -> bool {
    BIT_OF[symbol as usize] != 0 && symbol != BLANK
}

/// A set of symbols.
#[derive(Clone, Copy, Default)]
pub(super) struct Symbols(u16);

impl Symbols {
    const QUEENS: Self = Self::of(b"Qq1");
    pub(super) const BLOCKED: Self = Self::of(b"#");
    pub(super) const EMPTY: Self = Self::of(b"._-0");
    /// Each of these is a queen to some people, and a blocked or an empty square to others.
    pub(super) const DOUBTFUL: Self = Self::of(b"*xXoO");

    pub(super) const fn of(cells: &[u8]) -> Self {
        let (mut set, mut index) = (0, 0);
        while index < cells.len() {
            set |= BIT_OF[cells[index] as usize];
            index += 1;
        }
        Self(set)
    }

    pub(super) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// The symbols of one grid.
#[derive(Default)]
pub(super) struct UsedSymbols {
    pub(super) symbols: Symbols,
    /// The first symbol that the others may put in doubt, and its line.
    suspect: Option<(u64, u8)>,
}

impl UsedSymbols {
    pub(super) fn add(&mut self, line: u64, cells: &[u8]) {
        self.symbols = self.symbols.with(Symbols::of(cells));
        if self.suspect.is_some() {
            return;
        }
        if self.symbols.meets(Symbols::DOUBTFUL) {
            let symbol = cells.iter().find(|&&symbol| Symbols::of(&[symbol]).meets(Symbols::DOUBTFUL));
            self.suspect = symbol.map(|&symbol| (line, symbol));
        }
        if self.has_two_kinds_of_queen() {
            self.suspect = Some((line, b'1'));
        }
    }

    /// A doubtful symbol is an empty square if it is the only one beside the queens, and is otherwise refused.
    pub(super) fn require_clear_meaning(&self) -> Result<()> {
        let Some((line, symbol)) = self.suspect else { return Ok(()) };
        let is_alone = self.symbols.0 & !Symbols::QUEENS.0 == Symbols::of(&[symbol]).0;
        if is_alone && self.symbols.meets(Symbols::QUEENS) && !self.has_two_kinds_of_queen() {
            return Ok(());
        }
        let mend = "write Q for a queen, # for a blocked square and . for an empty one";
        refuse(line, format!("{} may mean a queen or a blocked square; {mend}", char::from(symbol)))
    }

    fn has_two_kinds_of_queen(&self) -> bool {
        self.symbols.meets(Symbols::of(b"1")) && self.symbols.meets(Symbols::of(b"Qq"))
    }
}
