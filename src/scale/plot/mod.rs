//! Drawing an experiment as SVG, as wide as a slide.

mod axis;
mod legend;
mod panel;
mod sizes;
mod speed_up;
mod style;
mod timeline;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::Study;
use crate::error::{Error, Result};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

const WIDTH: u32 = 1280;
const HEADING_HEIGHT: u32 = 48;

impl Study {
    /// An SVG picture. For several sizes it is time against size. For one, it is the measured speed-up beside
    /// the predicted one, or for weak scaling beside the efficiency, over a timeline of each series.
    pub fn plot(&self) -> Result<String> {
        let Some(first) = self.series.first() else {
            return Err(Error::Invalid("a study with no series has nothing to plot".into()));
        };
        let (mut svg, processor) = (String::new(), &self.machine.processor);
        let drawn = if self.compares_sizes() {
            let heading = format!("Time by board size, on {processor}");
            page(&mut svg, &heading, sizes::height(self), |area| sizes::draw(area, self))
        } else {
            let kind = if first.is_weak() { "Weak" } else { "Strong" };
            let heading = format!("{kind} scaling at n = {}, {}, on {processor}", first.n, first.method);
            let upper = speed_up::height(&self.series);
            page(&mut svg, &heading, upper + timeline::height(&self.series), |area| {
                let (upper, lower) = area.split_vertically(upper);
                speed_up::draw(&upper, &self.series)?;
                timeline::draw(&lower, &self.series)
            })
        };
        drawn.map_err(|error| Error::SelfCheck(format!("the plot could not be drawn: {error}")))?;
        Ok(svg)
    }
}

/// Lets `draw` fill this `height` under a heading.
fn page(svg: &mut String, heading: &str, height: u32, draw: impl FnOnce(&Area) -> Drawn) -> Drawn {
    let area = SVGBackend::with_string(svg, (WIDTH, HEADING_HEIGHT + height)).into_drawing_area();
    area.fill(&WHITE)?;
    area.draw(&Text::new(heading, (24, 16), style::HEADING))?;
    draw(&area.split_vertically(HEADING_HEIGHT).1)?;
    area.present()
}
