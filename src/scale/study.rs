//! The results of an experiment, and how they grow with the board.

use super::{Machine, Series, Timing};

/// The results of a [`Scale`](super::Scale).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Study {
    /// What it ran on.
    pub machine: Machine,
    /// One for each board size, split and schedule, in that order.
    pub series: Vec<Series>,
}

/// One board size among several.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Growth<'a> {
    /// The size's runs.
    pub series: &'a Series,
    /// Those with one number of threads.
    pub timing: Timing,
    /// The median time over that of the size before.
    pub factor: Option<f64>,
}

impl Study {
    /// Whether the experiment compares board sizes, rather than threads, splits and schedules.
    pub fn compares_sizes(&self) -> bool {
        self.series.iter().any(|series| series.n != self.series[0].n)
    }

    /// For each split, schedule and number of threads, the sizes in order.
    pub fn growth(&self) -> Vec<Vec<Growth<'_>>> {
        let Some(first) = self.series.first() else { return Vec::new() };
        let sizes: Vec<_> = self.series.chunk_by(|a, b| a.n == b.n).collect();
        let schedules = sizes[0].iter().filter(|series| series.split_rows == first.split_rows).count();
        let curve = |variant: usize, threads: usize| {
            let mut before = None;
            let steps = sizes.iter().map(|size| {
                // A small board has fewer splits, since they are clamped to its rows. Its last one stands in.
                let series = &size[variant.min(size.len() - schedules + variant % schedules)];
                let timing = series.timings()[threads];
                let factor =
                    before.replace(timing.median).map(|before| timing.median.div_duration_f64(before));
                Growth { series, timing, factor }
            });
            steps.collect()
        };
        let variants = sizes.iter().map(|size| size.len()).max().unwrap_or(0);
        let thread_counts = first.timings().len();
        (0..variants)
            .flat_map(|variant| (0..thread_counts).map(move |threads| curve(variant, threads)))
            .collect()
    }
}
