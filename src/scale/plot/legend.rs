//! A legend under a panel, where it hides nothing.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::style::{self, GREY, Pen, Pixel, TEXT};
use super::{Area, Drawn};

const COLUMNS: usize = 2;
const ROW_HEIGHT: u32 = 26;
const LEFT: u32 = 40;
/// Long enough for three dashes.
const SAMPLE_WIDTH: i32 = 50;

/// What stands beside a name.
#[derive(Clone, Copy)]
pub(super) enum Sample {
    Measured(Pen),
    Predicted(Pen),
    Ideal,
    Untrusted,
    /// Blocks of two colours, in turn.
    Blocks([RGBColor; 2]),
}

pub(super) struct Legend {
    /// These go down the columns, which keeps the schedules of a split together.
    pub(super) curves: Vec<(Sample, String)>,
    /// One for each column at most. They come last.
    pub(super) notes: Vec<(Sample, String)>,
}

impl Legend {
    /// The names of some measured curves, and what a hollow mark means if `has_caveats`.
    pub(super) fn of_measurements(names: impl Iterator<Item = String>, has_caveats: bool) -> Self {
        let curves = names.enumerate().map(|(number, name)| (Sample::Measured(Pen(number)), name));
        let untrusted = has_caveats.then(|| (Sample::Untrusted, "not to be trusted".into()));
        Self { curves: curves.collect(), notes: untrusted.into_iter().collect() }
    }

    pub(super) fn height(&self) -> u32 {
        (self.rows_of_curves() + self.notes.len().min(1)) as u32 * ROW_HEIGHT + 12
    }

    pub(super) fn draw(&self, area: &Area) -> Drawn {
        let (column_width, rows) = ((area.dim_in_pixel().0 - LEFT) / COLUMNS as u32, self.rows_of_curves());
        let font = TextStyle::from(TEXT).pos(Pos::new(HPos::Left, VPos::Center));
        let curves =
            self.curves.iter().enumerate().map(|(number, entry)| (number % rows, number / rows, entry));
        let notes = self.notes.iter().enumerate().map(|(column, entry)| (rows, column, entry));
        for (row, column, (sample, name)) in curves.chain(notes) {
            let x = (LEFT + column as u32 * column_width) as i32;
            let y = (row as u32 * ROW_HEIGHT + ROW_HEIGHT / 2) as i32;
            sample.draw(area, (x, y))?;
            area.draw_text(name, &font, (x + SAMPLE_WIDTH + 10, y))?;
        }
        Ok(())
    }

    fn rows_of_curves(&self) -> usize {
        self.curves.len().div_ceil(COLUMNS)
    }
}

impl Sample {
    fn draw(self, area: &Area, (x, y): Pixel) -> Drawn {
        let (line, middle) = (vec![(x, y), (x + SAMPLE_WIDTH, y)], (x + SAMPLE_WIDTH / 2, y));
        match self {
            Self::Measured(pen) => pen.line(area, line).and_then(|()| pen.mark(area, middle, true)),
            Self::Predicted(pen) => pen.dashes(area, line),
            Self::Ideal => area.draw(&PathElement::new(line, GREY)),
            Self::Untrusted => style::mark(area, middle, GREY, false, false),
            Self::Blocks(colours) => colours.iter().zip([x, middle.0]).try_for_each(|(colour, left)| {
                area.draw(&Rectangle::new([(left, y - 7), (left + SAMPLE_WIDTH / 2, y + 7)], colour.filled()))
            }),
        }
    }
}
