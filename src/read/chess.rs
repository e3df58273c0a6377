//! Chess notation: squares such as `b4`, and FEN.

use super::{Error, Puzzle, Result, Square, Symbols, limits::GRID_WIDTH};

/// Reads a square of an n by n board: `2,5` is row and column from 0, and `b4` is chess notation.
///
/// ```
/// assert_eq!(queens::read_square("b4", 8)?, queens::read_square("4,1", 8)?);
/// # Ok::<(), queens::Error>(())
/// ```
pub fn read_square(text: &str, n: usize) -> Result<Square> {
    let board = Puzzle::new(n)?;
    if let Some(square) = square(text.trim()) {
        return locate(square, n).map_err(Error::Invalid);
    }
    let number = |text: &str| text.trim().parse().ok();
    let pair = text.trim().trim_start_matches(['(', '[']).trim_end_matches([')', ']']).split_once(',');
    let Some(square) = pair.and_then(|(row, column)| number(row).zip(number(column))) else {
        let mend = "write its row and column from 0, such as 2,5, or chess notation, such as b4";
        return Err(Error::Invalid(format!("{text:?} is not a square; {mend}")));
    };
    board.with_queens([square]).map(|_| square.into())
}

/// The rank, from 1 at the bottom, and the file, from 1, of a square such as `b4` or `Qb4`.
pub(super) fn square(word: &str) -> Option<[i32; 2]> {
    let ([b'Q', file @ b'A'..=b'z', rank @ ..] | [file, rank @ ..]) = word.as_bytes() else { return None };
    let rank @ 1.. = str::from_utf8(rank).ok()?.parse().ok()? else { return None };
    file.is_ascii_alphabetic().then(|| [rank, i32::from(file.to_ascii_lowercase() - b'a') + 1])
}

/// The ranks and files in `text`, if it holds squares and nothing else.
pub(super) fn squares(text: &str) -> Option<Vec<[i32; 2]>> {
    let words = text.split([' ', '\t', ',', ';', '"', '\'']).filter(|word| !word.is_empty());
    words.map(square).collect::<Option<Vec<_>>>().filter(|squares| !squares.is_empty())
}

/// Where a rank and file are on an n by n board, or why they are not on it.
pub(super) fn locate([rank, file]: [i32; 2], n: usize) -> Result<Square, String> {
    if rank.max(file) as usize > n {
        let letter = char::from(b'a' - 1 + file as u8);
        return Err(format!("square {letter}{rank} is off the {n} by {n} board"));
    }
    Ok(Square::new(n as u32 - rank as u32, file as u32 - 1))
}

/// The ranks of `text`, if it is a FEN position of queens alone, as rows of symbols.
pub(super) fn fen(text: &str, Symbols { queen, empty, .. }: Symbols) -> Option<impl Iterator<Item = String>> {
    let mut fields = text.trim_matches([' ', '\t', '"', ',']).split_ascii_whitespace();
    let position = fields.next()?;
    let is_fen = position.matches('/').count() >= 3
        && position.bytes().all(|symbol| matches!(symbol, b'0'..=b'9' | b'Q' | b'q' | b'/'))
        && matches!(fields.next(), None | Some("w" | "b"))
        && fields.count() <= 4;
    let gap = move |digits: &str| std::iter::repeat_n(empty, digits.parse().unwrap_or(0));
    let expand = move |rank: &str| {
        let cells = rank.split(['Q', 'q']).flat_map(|digits| [queen].into_iter().chain(gap(digits)));
        // One square past the limit is enough for the grid to refuse the row.
        cells.skip(1).take(GRID_WIDTH + 1).collect()
    };
    is_fen.then(|| position.split('/').map(expand))
}
