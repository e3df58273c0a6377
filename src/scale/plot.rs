//! Drawing an experiment as SVG.

use plotters::coord::Shift;
use plotters::prelude::*;

use super::{Measurement, Series, Study};
use crate::error::{Error, Result};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// Colours that stay apart under the common kinds of colour blindness (Okabe and Ito).
const COLOURS: [RGBColor; 5] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
];
const PALE: RGBColor = RGBColor(150, 200, 235);
const GREY: RGBColor = RGBColor(130, 130, 130);
const GRID: RGBColor = RGBColor(230, 230, 230);
const TEXT: (&str, u32) = ("sans-serif", 16);
const TITLE: (&str, u32) = ("sans-serif", 20);
const WIDTH: u32 = 860;
const MOST_CORES: usize = 1024;

impl Study {
    /// An SVG picture: time against size, or else speed-up against threads over a timeline of the workers.
    pub fn plot(&self) -> Result<String> {
        let mut svg = String::new();
        let height = if self.compares_sizes() { 480 } else { 700 };
        self.draw(&SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area())
            .map_err(|error| Error::SelfCheck(format!("the plot could not be drawn: {error}")))?;
        Ok(svg)
    }

    fn draw(&self, area: &Area) -> Drawn {
        area.fill(&WHITE)?;
        if self.compares_sizes() {
            self.draw_growth(area)?;
        } else if let Some(series) = self.series.first() {
            let (top, bottom) = area.split_vertically(470);
            self.draw_speed_up(&top, series)?;
            let most = series.timings().last().map_or(1, |timing| timing.threads);
            let mut runs: Vec<_> = series.runs_on(most).collect();
            runs.sort_by_key(|run| run.time);
            draw_timeline(&bottom, runs[runs.len() / 2])?;
        }
        area.present()
    }

    fn draw_speed_up(&self, area: &Area, first: &Series) -> Drawn {
        let most = first.timings().iter().map(|timing| timing.threads).fold(MOST_CORES, usize::max) as f64;
        let timings = self.series.iter().flat_map(Series::timings);
        let least = timings.filter_map(|timing| timing.speed_up).fold(1.0, f64::min);
        let title = format!("Speed-up at n = {}, {}, on {}", first.n, first.method, self.machine.processor);
        let mut chart = frame(area, &title)
            .build_cartesian_2d((1.0..most).log_scale().base(2.0), (least..most).log_scale().base(2.0))?;
        let whole = |value: &f64| format!("{value}");
        (chart.configure_mesh().x_desc("threads").y_desc("speed-up").x_labels(11).y_labels(11))
            .x_label_formatter(&whole)
            .y_label_formatter(&whole)
            .label_style(TEXT)
            .bold_line_style(GRID)
            .light_line_style(TRANSPARENT)
            .max_light_lines(1)
            .draw()?;

        let dash = |colour: RGBColor| move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour);
        chart
            .draw_series(LineSeries::new([(1.0, 1.0), (most, most)], GREY))?
            .label("ideal")
            .legend(dash(GREY));
        for (series, &colour) in self.series.iter().zip(COLOURS.iter().cycle()) {
            let name = series.split_rows.map_or(String::new(), |rows| format!("{rows}-row split, "));
            let measured = series
                .timings()
                .into_iter()
                .filter_map(|timing| Some((timing.threads as f64, timing.speed_up?)));
            (chart.draw_series(measured.map(|point| Circle::new(point, 5, colour.filled())))?)
                .label(format!("{name}measured"))
                .legend(move |(x, y)| Circle::new((x + 10, y), 5, colour.filled()));
            let Some(subtrees) = series.subtrees() else { continue };
            let cores = (0..=4 * MOST_CORES.ilog2()).map(|step| (f64::from(step) / 4.0).exp2().round());
            let predicted: Vec<_> = cores.map(|cores| (cores, subtrees.predict(cores as usize))).collect();
            (chart.draw_series(DashedLineSeries::new(predicted, 6, 4, colour.stroke_width(2)))?)
                .label(format!("{name}predicted"))
                .legend(dash(colour));
        }
        draw_legend(&mut chart)
    }

    fn draw_growth(&self, area: &Area) -> Drawn {
        let curves = self.growth();
        let seconds = || curves.iter().flatten().map(|step| step.timing.median.as_secs_f64().max(1e-9));
        let (least, most) = (seconds().fold(f64::MAX, f64::min), seconds().fold(0.0, f64::max));
        let (first, last) = (self.series[0].n as i32, self.series[self.series.len() - 1].n as i32);
        let decades = 10f64.powf(least.log10().floor())..10f64.powf(most.log10().floor() + 1.0);
        let title = format!("Time by board size on {}", self.machine.processor);
        let mut chart = frame(area, &title).build_cartesian_2d(first..last, decades.log_scale())?;
        (chart
            .configure_mesh()
            .x_desc("board size n")
            .y_desc("seconds")
            .x_labels((last - first + 1) as usize))
        .y_label_formatter(&|seconds| format!("{seconds:.0e}"))
        .label_style(TEXT)
        .bold_line_style(GRID)
        .light_line_style(TRANSPARENT)
        .max_light_lines(1)
        .draw()?;

        for (curve, &colour) in curves.iter().zip(COLOURS.iter().cycle()) {
            let Some(last) = curve.last() else { continue };
            let split = last.series.split_rows.map_or(String::new(), |rows| format!(", {rows}-row split"));
            let points = curve.iter().map(|step| (step.series.n as i32, step.timing.median.as_secs_f64()));
            (chart.draw_series(LineSeries::new(points, colour.filled().stroke_width(2)).point_size(4))?)
                .label(format!("{}{split}, threads: {}", last.series.method, last.timing.threads))
                .legend(move |(x, y)| Circle::new((x + 10, y), 4, colour.filled()));
        }
        draw_legend(&mut chart)
    }
}

fn frame<'a, 'b, 'c>(area: &'a Area<'c>, title: &str) -> ChartBuilder<'a, 'b, SVGBackend<'c>> {
    let mut builder = ChartBuilder::on(area);
    builder.caption(title, TITLE).margin(16).margin_right(32).x_label_area_size(48).y_label_area_size(68);
    builder
}

fn draw_legend<'a, 'b: 'a>(chart: &mut ChartContext<'a, SVGBackend<'b>, impl CoordTranslate>) -> Drawn {
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::UpperLeft).label_font(TEXT).background_style(WHITE).draw()
}

/// A row for each worker, with its tasks in alternating shades.
fn draw_timeline(area: &Area, run: &Measurement) -> Drawn {
    let (end, workers) = (run.time.as_secs_f64(), run.threads as f64);
    let split = run.split_rows.map_or(String::new(), |rows| format!(" of a {rows}-row split"));
    let title = format!("What each worker ran: {} tasks{split}", run.timeline.len());
    let mut chart = frame(area, &title).build_cartesian_2d(0.0..end, -0.5..workers - 0.5)?;
    (chart
        .configure_mesh()
        .disable_mesh()
        .x_desc("seconds")
        .y_desc("worker")
        .y_labels(run.threads.clamp(2, 6) + 1))
    .y_label_formatter(&|worker| {
        if worker.fract() == 0.0 { format!("{}", worker.abs()) } else { String::new() }
    })
    .label_style(TEXT)
    .draw()?;

    // Tasks too thin to see are drawn together, which also bounds the size of the file.
    let thinnest = run.time / WIDTH * 2;
    for spans in run.timeline.chunk_by(|a, b| a.worker == b.worker) {
        let (row, mut bars) = (spans[0].worker as f64, Vec::<[std::time::Duration; 2]>::new());
        for span in spans {
            match bars.last_mut() {
                Some([start, end]) if span.end - *start < thinnest => *end = span.end,
                _ => bars.push([span.start, span.end]),
            }
        }
        chart.draw_series(bars.iter().zip([COLOURS[0], PALE].into_iter().cycle()).map(
            |([start, end], colour)| {
                Rectangle::new(
                    [(start.as_secs_f64(), row - 0.4), (end.as_secs_f64(), row + 0.4)],
                    colour.filled(),
                )
            },
        ))?;
    }
    Ok(())
}
