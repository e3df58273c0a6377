//! Speed-up against threads: what was measured, and beside it what is predicted or the efficiency.

use super::axis::{self, Axis};
use super::legend::{Legend, Sample};
use super::panel::{MEASURED, Panel, Point};
use super::style::Pen;
use super::{Area, Drawn, WIDTH};
use crate::scale::{Series, Timing};

const PANEL_HEIGHT: u32 = 440;
const MOST_CORES: usize = 1024;
/// A prediction is drawn through so many points for each doubling of the cores.
const POINTS_A_DOUBLING: u32 = 4;
/// Ticks that are nearer than this share of their axis would run into each other.
const NEAREST_TICKS: f64 = 0.05;

pub(super) fn height(all: &[Series]) -> u32 {
    PANEL_HEIGHT + measured_legend(all).height()
}

pub(super) fn draw(area: &Area, all: &[Series]) -> Drawn {
    let (panels, legends) = area.split_vertically(PANEL_HEIGHT);
    let (left, right) = panels.split_horizontally(WIDTH / 2);
    let (left_legend, right_legend) = legends.split_horizontally(WIDTH / 2);
    let curves: Vec<Vec<_>> =
        all.iter().map(|series| series.timings().iter().map(speed_up).collect()).collect();
    measured_legend(all).draw(&left_legend)?;
    if all[0].is_weak() {
        draw_measured(&left, "scaled speed-up", &curves)?;
        draw_efficiency(&right, &curves)
    } else {
        draw_measured(&left, "speed-up", &curves)?;
        draw_predicted(&right, all)?;
        predicted_legend(all).draw(&right_legend)
    }
}

fn draw_measured(area: &Area, name: &'static str, curves: &[Vec<Point>]) -> Drawn {
    // The ideal line may leave the panel, so that poor speed-ups do not crowd along its foot.
    let ideal = most_threads(curves).min(1.25 * highest(curves));
    let lowest = curves.iter().flatten().map(|point| point.spread[0]).fold(1.0, f64::min);
    let top = 1.05 * highest(curves).max(ideal);
    let y = Axis::linear(name, (lowest - 0.05 * top).max(0.0)..top, 10);
    let panel = Panel::new(area, MEASURED, threads(curves), y)?;
    panel.ideal((1.0, 1.0), (ideal, ideal))?;
    panel.measurements(curves)
}

fn draw_efficiency(area: &Area, speed_ups: &[Vec<Point>]) -> Drawn {
    let per_thread =
        |&point: &Point| Point { y: point.y / point.x, spread: point.spread.map(|y| y / point.x), ..point };
    let curves: Vec<Vec<_>> = speed_ups.iter().map(|curve| curve.iter().map(per_thread).collect()).collect();
    let y = Axis::linear("efficiency", 0.0..1.05 * highest(&curves), 8).labelled(axis::percent);
    let panel = Panel::new(area, "Efficiency: the time on one thread over this time", threads(&curves), y)?;
    panel.ideal((1.0, 1.0), (most_threads(&curves), 1.0))?;
    panel.measurements(&curves)
}

fn draw_predicted(area: &Area, all: &[Series]) -> Drawn {
    let best = all.iter().filter_map(Series::subtrees).map(|subtrees| subtrees.predict(MOST_CORES));
    let (most, top) = (MOST_CORES as f64, (1.1 * best.fold(4.0, f64::max)).log2().ceil().exp2());
    let (x, y) = (Axis::doublings("cores", most), Axis::doublings("speed-up", top.min(most)));
    let caveat = all.iter().find_map(|series| series.timings()[0].caveat);
    let mark = caveat.map_or(String::new(), |caveat| format!(" ({caveat})"));
    let panel = Panel::new(area, &format!("Predicted from one thread's times{mark}"), x, y)?;
    panel.ideal((1.0, 1.0), (top.min(most), top.min(most)))?;
    let steps = 0..=POINTS_A_DOUBLING * MOST_CORES.ilog2();
    let mut cores: Vec<_> =
        steps.map(|step| (f64::from(step) / f64::from(POINTS_A_DOUBLING)).exp2().round()).collect();
    cores.dedup();
    for (number, series) in all.iter().enumerate() {
        let Some(subtrees) = series.subtrees() else { continue };
        panel
            .prediction(Pen(number), cores.iter().map(|&cores| (cores, subtrees.predict(cores as usize))))?;
    }
    Ok(())
}

fn speed_up(timing: &Timing) -> Point {
    let y = timing.speed_up.unwrap_or(1.0);
    let spread = [timing.longest, timing.shortest].map(|time| y * timing.median.div_duration_f64(time));
    Point { x: timing.threads as f64, y, spread, is_trusted: timing.caveat.is_none() }
}

/// A tick for each number of threads that has room for one.
fn threads(curves: &[Vec<Point>]) -> Axis {
    let most = most_threads(curves);
    let mut ticks: Vec<_> = curves[0].iter().rev().map(|point| point.x).collect();
    ticks.dedup_by(|tick, kept| *kept - *tick < NEAREST_TICKS * most);
    let margin = 0.05 * (most - 1.0).max(1.0);
    Axis::marked("threads", 1.0 - margin..most + margin, ticks)
}

fn most_threads(curves: &[Vec<Point>]) -> f64 {
    curves[0].last().map_or(1.0, |point| point.x)
}

fn highest(curves: &[Vec<Point>]) -> f64 {
    curves.iter().flatten().map(|point| point.spread[1]).fold(1.0, f64::max)
}

fn measured_legend(all: &[Series]) -> Legend {
    let has_caveats = all.iter().flat_map(Series::timings).any(|timing| timing.caveat.is_some());
    let mut legend = Legend::of_measurements(all.iter().map(|series| series.name()), has_caveats);
    legend.notes.push((Sample::Ideal, "ideal".into()));
    legend
}

fn predicted_legend(all: &[Series]) -> Legend {
    let entry = |(number, series): (usize, &Series)| (Sample::Predicted(Pen(number)), series.name());
    Legend {
        curves: all.iter().enumerate().map(entry).collect(),
        notes: vec![(Sample::Ideal, "ideal".into())],
    }
}
