//! Time against board size.

use super::axis::{self, Axis};
use super::legend::Legend;
use super::panel::{MEASURED, Panel, Point};
use super::{Area, Drawn};
use crate::scale::{Growth, Study};

const PANEL_HEIGHT: u32 = 620;

pub(super) fn height(study: &Study) -> u32 {
    PANEL_HEIGHT + legend(&study.growth()).height()
}

pub(super) fn draw(area: &Area, study: &Study) -> Drawn {
    let growth = study.growth();
    let curves: Vec<Vec<_>> = growth.iter().map(|curve| curve.iter().map(point).collect()).collect();
    let times = || curves.iter().flatten().flat_map(|point| point.spread);
    let y = Axis::logarithmic("time", times().fold(f64::MAX, f64::min), times().fold(0.0, f64::max));
    let sizes: Vec<_> = curves[0].iter().map(|point| point.x).collect();
    let x = Axis::marked("board size n", sizes[0] - 0.25..sizes[sizes.len() - 1] + 0.25, sizes);

    let (upper, lower) = area.split_vertically(PANEL_HEIGHT);
    Panel::new(&upper, MEASURED, x, y.labelled(axis::time))?.measurements(&curves)?;
    legend(&growth).draw(&lower)
}

fn point(Growth { series, timing, .. }: &Growth) -> Point {
    let [y, least, most] =
        [timing.median, timing.shortest, timing.longest].map(|time| time.as_secs_f64().max(1e-9));
    Point { x: series.n as f64, y, spread: [least, most], is_trusted: timing.caveat.is_none() }
}

fn legend(growth: &[Vec<Growth>]) -> Legend {
    let names = growth.iter().filter_map(|curve| curve.last()).map(|Growth { series, timing, .. }| {
        format!("{}, {}, threads: {}", series.method, series.name(), timing.threads)
    });
    Legend::of_measurements(names, growth.iter().flatten().any(|step| step.timing.caveat.is_some()))
}
