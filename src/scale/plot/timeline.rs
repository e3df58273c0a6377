//! What each worker ran, in each series' median run on the most threads.

use std::time::Duration;

use plotters::element::Text;

use super::axis::{self, Axis};
use super::legend::{Legend, Sample};
use super::panel::{FRAME_HEIGHT, Panel};
use super::style::{BLUE, ORANGE, PALE_BLUE, TEXT, TITLE};
use super::{Area, Drawn};
use crate::run::Span;
use crate::scale::{Measurement, Series};

const MOST_COLUMNS: usize = 3;
/// The pixels for a worker's row, and the least and the most for all rows.
const ROW_HEIGHT: u32 = 14;
const ROWS_HEIGHT: [u32; 2] = [64, 260];
/// Tasks are drawn together while they cover fewer pixels than this, which also bounds the size of the file.
const THINNEST: f64 = 3.0;
/// The heading over the panels.
const TITLE_HEIGHT: u32 = 44;

/// Tasks in a row, of one worker.
struct Bar {
    start: Duration,
    end: Duration,
    is_stolen: bool,
}

pub(super) fn height(all: &[Series]) -> u32 {
    TITLE_HEIGHT + grid_height(all) + legend().height()
}

pub(super) fn draw(area: &Area, all: &[Series]) -> Drawn {
    let (title, rest) = area.split_vertically(TITLE_HEIGHT);
    let text = "What each worker ran, in the median run on the most threads";
    title.draw(&Text::new(text, (24, 14), TITLE))?;
    let (grid, lower) = rest.split_vertically(grid_height(all));
    let runs: Vec<_> = all.iter().filter_map(|series| series.median_run(most_threads(all))).collect();
    // One time axis for all, so that the faster run is the shorter.
    let longest = runs.iter().map(|run| run.time).max().unwrap_or_default().as_secs_f64();
    let time = Axis::elapsed(longest, 18 / columns(all));
    let cells = grid.split_evenly((all.len().div_ceil(columns(all)), columns(all)));
    cells.iter().zip(runs).try_for_each(|(cell, run)| draw_run(cell, run, time.clone()))?;
    legend().draw(&lower)
}

fn draw_run(area: &Area, run: &Measurement, time: Axis) -> Drawn {
    let step = axis::round_up(run.threads as f64 / 6.0).max(1.0);
    let ticks = (0..run.threads).step_by(step as usize).map(|worker| worker as f64).collect();
    let workers = Axis::marked("worker", run.threads as f64 - 0.5..-0.5, ticks);
    let panel = Panel::new(area, "", time, workers)?;
    let name = run.series_name() + if run.is_disturbed { " (disturbed)" } else { "" };
    let figures = format!("imbalance {:.1}%, steals: {}", 100.0 * run.imbalance(), run.steals());
    for (line, y) in [(name, 6), (figures, 26)] {
        area.draw(&Text::new(line, (100, y), TEXT))?;
    }

    let thinnest = Duration::from_secs_f64(THINNEST * panel.x_per_pixel());
    for spans in run.timeline.chunk_by(|a, b| a.worker == b.worker) {
        let row = spans[0].worker as f64;
        for (bar, shade) in bars(spans, thinnest).iter().zip([BLUE, PALE_BLUE].into_iter().cycle()) {
            let corners = [(bar.start.as_secs_f64(), row - 0.4), (bar.end.as_secs_f64(), row + 0.4)];
            panel.block(corners, if bar.is_stolen { ORANGE } else { shade })?;
        }
    }
    Ok(())
}

fn bars(spans: &[Span], thinnest: Duration) -> Vec<Bar> {
    let mut bars = Vec::<Bar>::new();
    for &Span { start, end, is_stolen, .. } in spans {
        match bars.last_mut() {
            Some(bar) if end - bar.start < thinnest => {
                (bar.end, bar.is_stolen) = (end, bar.is_stolen || is_stolen)
            }
            _ => bars.push(Bar { start, end, is_stolen }),
        }
    }
    bars
}

fn most_threads(all: &[Series]) -> usize {
    all[0].runs.iter().map(|run| run.threads).max().unwrap_or(1)
}

/// A column for each schedule, if there are several, so that each row is one split.
fn columns(all: &[Series]) -> usize {
    let schedules = all.iter().filter(|series| series.split_rows == all[0].split_rows).count();
    if schedules > 1 { schedules } else { all.len().min(MOST_COLUMNS) }
}

fn grid_height(all: &[Series]) -> u32 {
    let rows = (ROW_HEIGHT * most_threads(all) as u32).clamp(ROWS_HEIGHT[0], ROWS_HEIGHT[1]);
    all.len().div_ceil(columns(all)) as u32 * (FRAME_HEIGHT + rows)
}

fn legend() -> Legend {
    let tasks = (Sample::Blocks([BLUE, PALE_BLUE]), "tasks, in alternate shades".into());
    let stolen = (Sample::Blocks([ORANGE; 2]), "a stolen part of a task".into());
    Legend { curves: Vec::new(), notes: vec![tasks, stolen] }
}
