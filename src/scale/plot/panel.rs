//! A pair of axes, and the curves in them.

use plotters::coord::CoordTranslate;
use plotters::prelude::*;

use super::axis::Axis;
use super::style::{GREY, GRID, Pen, Pixel, TEXT, TITLE};
use super::{Area, Drawn};

/// The title of a panel of [`Point`]s.
pub(super) const MEASURED: &str = "Measured: the median, the fastest and the slowest";
/// What a panel's title, labels and margins take of its height.
pub(super) const FRAME_HEIGHT: u32 = 112;

pub(super) struct Panel<'a, 'b> {
    area: &'a Area<'b>,
    axes: Cartesian2d<Axis, Axis>,
}

/// A median, and the least and the most that were measured.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) spread: [f64; 2],
    pub(super) is_trusted: bool,
}

impl<'a, 'b> Panel<'a, 'b> {
    pub(super) fn new(area: &'a Area<'b>, title: &str, x: Axis, y: Axis) -> Drawn<Self> {
        let (x_name, y_name) = (x.name(), y.name());
        area.draw(&Text::new(title, (24, 14), TITLE))?;
        let mut builder = ChartBuilder::on(area);
        builder.margin(8).margin_top(48).margin_right(32).x_label_area_size(56).y_label_area_size(92);
        let mut chart = builder.build_cartesian_2d(x, y)?;
        chart
            .configure_mesh()
            .x_desc(x_name)
            .y_desc(y_name)
            .label_style(TEXT)
            .bold_line_style(GRID)
            .draw()?;
        Ok(Self { area, axes: chart.as_coord_spec().clone() })
    }

    /// The line that perfect scaling would follow.
    pub(super) fn ideal(&self, from: (f64, f64), to: (f64, f64)) -> Drawn {
        self.area.draw(&PathElement::new([self.pixel(from), self.pixel(to)], GREY))
    }

    pub(super) fn prediction(&self, pen: Pen, points: impl Iterator<Item = (f64, f64)>) -> Drawn {
        pen.dashes(self.area, points.map(|point| self.pixel(point)).collect())
    }

    /// Each curve's points, joined by a line, with a bar over each one's spread.
    pub(super) fn measurements(&self, curves: &[Vec<Point>]) -> Drawn {
        for (number, points) in curves.iter().enumerate() {
            let (pen, place) = (Pen(number), |point: &Point, y| self.pixel((point.x, y)));
            pen.line(self.area, points.iter().map(|point| place(point, point.y)).collect())?;
            for point in points {
                let [(x, low), (_, high)] = point.spread.map(|y| place(point, y));
                let bar = [(x - 4, low), (x + 4, low), (x, low), (x, high), (x - 4, high), (x + 4, high)];
                self.area.draw(&PathElement::new(bar, pen.colour()))?;
                pen.mark(self.area, place(point, point.y), point.is_trusted)?;
            }
        }
        Ok(())
    }

    /// A filled rectangle, at least a pixel wide.
    pub(super) fn block(&self, corners: [(f64, f64); 2], colour: RGBColor) -> Drawn {
        let [(left, top), (right, bottom)] = corners.map(|corner| self.pixel(corner));
        self.area
            .draw(&Rectangle::new([(left, top), (right.max(left + 1), bottom.max(top + 1))], colour.filled()))
    }

    /// How much of the x axis a pixel covers, if that is linear.
    pub(super) fn x_per_pixel(&self) -> f64 {
        let range = self.axes.get_x_range();
        (range.end - range.start) / self.axes.get_x_axis_pixel_range().len() as f64
    }

    fn pixel(&self, point: (f64, f64)) -> Pixel {
        let ((x, y), (left, top)) = (self.axes.translate(&point), self.area.get_base_pixel());
        (x - left, y - top)
    }
}
