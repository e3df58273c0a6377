//! Drawing boards.
//!
//! One unit is one square. The squares are a repeating pattern, and what the puzzle adds is defined once,
//! so the picture grows with the number of queens and blocked squares, not with the area.

use std::io::{self, BufWriter, Write};

use super::{Puzzle, Solution, Square};

/// The most boards that one picture may hold.
pub(crate) const MAX_BOARDS: usize = 500;

const PIXELS_A_SQUARE: usize = 40;
const WIDEST_IN_PIXELS: usize = 1600;

const LIGHT: &str = "#f0d9b5";
const DARK: &str = "#b58863";
const QUEEN: &str = "#1d1d1f";
const FIXED: &str = "#1f5fbf";
const BLOCKED: &str = "#55555a";

/// A crown of five points on a base, drawn as shapes so that it needs no font.
const CROWN: &str = concat!(
    r#"<path d="M.27 .7 .15 .32 .33 .53 .32 .24 .44 .51 .5 .2 .56 .51 .68 .24 .67 .53 .85 .32 .73 .7z"/>"#,
    r#"<rect x=".24" y=".74" width=".52" height=".1" rx=".03"/>"#,
    r#"<circle cx=".15" cy=".3" r=".05"/><circle cx=".32" cy=".22" r=".05"/>"#,
    r#"<circle cx=".5" cy=".18" r=".05"/>"#,
    r#"<circle cx=".68" cy=".22" r=".05"/><circle cx=".85" cy=".3" r=".05"/>"#,
);

/// Draws `boards` in reading order, with the puzzle's fixed queens and blocked squares marked on each.
pub(crate) fn write(puzzle: &Puzzle, boards: &[Solution], out: &mut dyn Write) -> io::Result<()> {
    let out = &mut BufWriter::new(out);
    let n = puzzle.size();
    let across = (1..).find(|across| across * across >= boards.len()).unwrap_or(1);
    let margin = n.div_ceil(16).max(1);
    let step = n + margin;
    let (width, height) = (across * step + margin, boards.len().div_ceil(across) * step + margin);
    let pixels = (width * PIXELS_A_SQUARE).min(WIDEST_IN_PIXELS);

    write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" "#)?;
    let pixels_down = (pixels * height).div_ceil(width);
    writeln!(out, r#"width="{pixels}" height="{pixels_down}" viewBox="0 0 {width} {height}">"#)?;
    let plural = if boards.len() == 1 { "" } else { "s" };
    writeln!(out, "<title>{n} queens: {} board{plural}</title>", boards.len())?;
    define_shapes(puzzle, out)?;
    for (index, board) in boards.iter().enumerate() {
        let (x, y) = (margin + index % across * step, margin + index / across * step);
        writeln!(out, r#"<g transform="translate({x} {y})" fill="{QUEEN}">"#)?;
        writeln!(out, r##"<use xlink:href="#puzzle"/>"##)?;
        for queen in (0..).zip(board.columns()).map(|(row, &column)| Square::new(row, column)) {
            let is_fixed = puzzle.queens().binary_search(&queen).is_ok();
            place(if is_fixed { "fixed" } else { "queen" }, queen, out)?;
        }
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")?;
    out.flush()
}

fn define_shapes(puzzle: &Puzzle, out: &mut impl Write) -> io::Result<()> {
    let n = puzzle.size();
    writeln!(
        out,
        r##"<defs>
<pattern id="squares" width="2" height="2" patternUnits="userSpaceOnUse">
<rect width="2" height="2" fill="{LIGHT}"/><path d="M1 0h1v1H0v1h1z" fill="{DARK}"/>
</pattern>
<g id="queen">{CROWN}</g>
<g id="fixed"><rect width="1" height="1" fill="{FIXED}"/><use xlink:href="#queen" fill="#fff"/></g>
<g id="blocked"><rect width="1" height="1" fill="{BLOCKED}"/>
<path d="M.3 .3l.4 .4m0-.4l-.4 .4" stroke="#ddd" stroke-width=".07" stroke-linecap="round"/></g>
<g id="puzzle">
<rect width="{n}" height="{n}" fill="url(#squares)" stroke="{DARK}" stroke-width=".05"/>"##
    )?;
    puzzle.blocked().iter().try_for_each(|&square| place("blocked", square, out))?;
    writeln!(out, "</g>\n</defs>")
}

fn place(shape: &str, square: Square, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, r##"<use xlink:href="#{shape}" x="{}" y="{}"/>"##, square.column, square.row)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_board_costs_a_line_a_queen() {
        let (n, mut text) = (10_000, Vec::new());
        let board = Solution::new((0..n as u32).collect::<Vec<_>>());
        write(&Puzzle::new(n).unwrap(), &[board], &mut text).unwrap();
        assert!((30 * n..60 * n).contains(&text.len()), "{} bytes", text.len());
    }
}
