//! Colours, fonts, and how the curves are told apart.

use plotters::element::DashedPathElement;
use plotters::prelude::*;

use super::{Area, Drawn};

/// Colours that stay apart under the common kinds of colour blindness (Okabe and Ito).
const COLOURS: [RGBColor; 7] = [
    BLUE,
    ORANGE,
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    BLACK,
];
pub(super) const BLUE: RGBColor = RGBColor(0, 114, 178);
pub(super) const PALE_BLUE: RGBColor = RGBColor(150, 200, 235);
pub(super) const ORANGE: RGBColor = RGBColor(213, 94, 0);
pub(super) const GREY: RGBColor = RGBColor(130, 130, 130);
pub(super) const GRID: RGBColor = RGBColor(230, 230, 230);

pub(super) const HEADING: (&str, u32) = ("sans-serif", 30);
pub(super) const TITLE: (&str, u32) = ("sans-serif", 24);
pub(super) const TEXT: (&str, u32) = ("sans-serif", 20);

/// The lengths of a dash and of a gap. They differ so that curves which coincide show through each other.
const DASHES: [(u32, u32); 6] = [(13, 5), (4, 7), (11, 4), (10, 9), (3, 5), (6, 10)];

/// A place in an area, in pixels.
pub(super) type Pixel = (i32, i32);

/// The look of the curve with this number.
#[derive(Clone, Copy)]
pub(super) struct Pen(pub(super) usize);

impl Pen {
    pub(super) fn colour(self) -> RGBColor {
        COLOURS[self.0 % COLOURS.len()]
    }

    pub(super) fn line(self, area: &Area, points: Vec<Pixel>) -> Drawn {
        area.draw(&PathElement::new(points, self.colour().stroke_width(2)))
    }

    pub(super) fn dashes(self, area: &Area, points: Vec<Pixel>) -> Drawn {
        let (dash, gap) = DASHES[self.0 % DASHES.len()];
        area.draw(&DashedPathElement::new(points, dash, gap, self.colour().stroke_width(3)))
    }

    /// A dot, or a square once the colours have run out. It is hollow if it is not to be trusted.
    pub(super) fn mark(self, area: &Area, at: Pixel, is_trusted: bool) -> Drawn {
        mark(area, at, self.colour(), self.0 / COLOURS.len() % 2 == 1, is_trusted)
    }
}

pub(super) fn mark(area: &Area, (x, y): Pixel, colour: RGBColor, is_square: bool, is_filled: bool) -> Drawn {
    let shape = |size: i32, colour: RGBColor| match is_square {
        true => area.draw(&Rectangle::new([(x - size, y - size), (x + size, y + size)], colour.filled())),
        false => area.draw(&Circle::new((x, y), size, colour.filled())),
    };
    shape(5, colour)?;
    if is_filled { Ok(()) } else { shape(3, WHITE) }
}
