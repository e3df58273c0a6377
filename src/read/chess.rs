//! Chess notation: squares such as `b4`, and FEN.

use super::limits::GRID_WIDTH;
use super::numbers::leading_number;
use super::row::Rows;
use crate::board::Square;

/// The rank, from 1 at the bottom, and the file, from 0, of a square such as `b4` or `Qb4`.
pub(super) fn square(word: &str) -> Option<(u32, u32)> {
    let ([b'Q', file, rank @ ..] | [file, rank @ ..]) = word.as_bytes() else { return None };
    match leading_number(rank) {
        (rank @ 1.., []) if file.is_ascii_alphabetic() => {
            Some((rank, (file.to_ascii_lowercase() - b'a').into()))
        }
        _ => None,
    }
}

/// The ranks and files in `text`, if it holds squares and nothing else.
pub(super) fn squares(text: &str) -> Option<Vec<(u32, u32)>> {
    let words = text.split([' ', '\t', ',', ';', '"', '\'']).filter(|word| !word.is_empty());
    words.map(square).collect::<Option<Vec<_>>>().filter(|squares| !squares.is_empty())
}

/// Where a rank and file are on an n by n board, or why they are not on it.
pub(super) fn locate((rank, file): (u32, u32), n: usize) -> Result<Square, String> {
    if rank as usize > n || file as usize >= n {
        return Err(format!("square {}{rank} is off the {n} by {n} board", char::from(b'a' + file as u8)));
    }
    Ok(Square::new(n as u32 - rank, file))
}

/// The ranks of `text`, if it is a FEN position of queens alone.
pub(super) fn fen(text: &str) -> Option<impl Iterator<Item = Rows>> {
    let mut fields = text.trim_matches([' ', '\t', '"', ',']).split_ascii_whitespace();
    let position = fields.next()?;
    let is_fen = position.matches('/').count() >= 3
        && position.bytes().all(|symbol| matches!(symbol, b'0'..=b'9' | b'Q' | b'q' | b'/'))
        && matches!(fields.next(), None | Some("w" | "b"))
        && fields.count() <= 4;
    is_fen.then(|| position.split('/').map(expand))
}

fn expand(rank: &str) -> Rows {
    let (mut rank, mut cells) = (rank.as_bytes(), Vec::new());
    // One square past the limit is enough for the grid to refuse the row.
    while let ([first, rest @ ..], ..=GRID_WIDTH) = (rank, cells.len()) {
        if first.is_ascii_digit() {
            let empty;
            (empty, rank) = leading_number(rank);
            cells.resize(cells.len() + (empty as usize).min(GRID_WIDTH + 1), b'.');
        } else {
            cells.push(b'Q');
            rank = rest;
        }
    }
    Rows::single(cells)
}
