//! Axes whose ticks are chosen here, since plotters' own can be too few or fall between whole numbers.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

/// Round numbers begin with one of these.
const ROUND: [f64; 3] = [1.0, 2.0, 5.0];
/// A logarithmic axis has ticks between its powers of ten if it spans at most so many.
const FEW_DECADES: f64 = 3.5;
/// It reaches this factor beyond its values. Its square is more than any step between round numbers, which
/// makes for three ticks at least.
const ROOM: f64 = 1.6;

#[derive(Clone)]
pub(super) struct Axis {
    name: &'static str,
    range: Range<f64>,
    is_logarithmic: bool,
    ticks: Vec<f64>,
    label: fn(f64) -> String,
}

impl Axis {
    /// A linear axis with these ticks.
    pub(super) fn marked(name: &'static str, range: Range<f64>, ticks: Vec<f64>) -> Self {
        Self { name, range, is_logarithmic: false, ticks, label: number }
    }

    /// Over `range`, in at most so many round `steps`.
    pub(super) fn linear(name: &'static str, range: Range<f64>, steps: usize) -> Self {
        let step = round_up((range.end - range.start) / steps as f64);
        let ticks = (0..).map(|tick| f64::from(tick) * step).take_while(|&tick| tick <= range.end);
        let ticks = ticks.filter(|&tick| tick >= range.start).collect();
        Self::marked(name, range, ticks)
    }

    /// Linear, from 0 to so many `seconds`. The unit is in its name, which leaves room for more ticks.
    pub(super) fn elapsed(seconds: f64, steps: usize) -> Self {
        match seconds {
            ..1.0 => {
                Self::linear("milliseconds", 0.0..seconds, steps).labelled(|seconds| number(seconds * 1e3))
            }
            _ => Self::linear("seconds", 0.0..seconds, steps),
        }
    }

    /// From 1 to `most`, with a tick at each power of two.
    pub(super) fn doublings(name: &'static str, most: f64) -> Self {
        let ticks = (0..).map(|power| 2f64.powi(power)).take_while(|&tick| tick <= most);
        Self { is_logarithmic: true, ..Self::marked(name, 1.0..most, ticks.collect()) }
    }

    /// Logarithmic, between round numbers that leave room around `least` and `most`.
    pub(super) fn logarithmic(name: &'static str, least: f64, most: f64) -> Self {
        let below = round_from(least / 10.0).take_while(|&round| round < least / ROOM).last();
        let range = below.unwrap_or(least)..round_up(most * ROOM);
        let has_few_decades = (range.end / range.start).log10() <= FEW_DECADES;
        let is_power_of_ten = |tick: f64| (tick.log10() - tick.log10().round()).abs() < 1e-9;
        let ticks = round_from(range.start).take_while(|&tick| tick <= range.end);
        let ticks = ticks.filter(|&tick| has_few_decades || is_power_of_ten(tick)).collect();
        Self { is_logarithmic: true, ..Self::marked(name, range, ticks) }
    }

    pub(super) fn labelled(self, label: fn(f64) -> String) -> Self {
        Self { label, ..self }
    }

    pub(super) fn name(&self) -> &'static str {
        self.name
    }
}

/// The round numbers from `least` up.
fn round_from(least: f64) -> impl Iterator<Item = f64> {
    let first = least.max(f64::EPSILON).log10().floor() as i32;
    let all = (first..).flat_map(|power| ROUND.map(|digit| digit * 10f64.powi(power)));
    all.filter(move |&round| round >= least)
}

pub(super) fn round_up(least: f64) -> f64 {
    round_from(least).next().expect("they never end")
}

/// Without the last digits of floating point.
fn number(value: f64) -> String {
    ((value * 1e6).round() / 1e6).to_string()
}

pub(super) fn percent(share: f64) -> String {
    format!("{}%", number(100.0 * share))
}

pub(super) fn time(seconds: f64) -> String {
    match seconds {
        ..0.999e-3 => format!("{} µs", number(seconds * 1e6)),
        ..0.999 => format!("{} ms", number(seconds * 1e3)),
        _ => format!("{} s", number(seconds)),
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let [start, value, end] = [self.range.start, *value, self.range.end]
            .map(|at| if self.is_logarithmic { at.ln() } else { at });
        first + ((value - start) / (end - start) * f64::from(last - first)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks.clone() }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        (self.label)(*value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis) -> String {
        axis.ticks.iter().map(|tick| axis.format_ext(tick)).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn ticks_are_round() {
        assert_eq!(labels(Axis::linear("", 0.0..1.1, 8).labelled(percent)), "0%, 20%, 40%, 60%, 80%, 100%");
        assert_eq!(labels(Axis::logarithmic("", 0.4, 2.9).labelled(time)), "200 ms, 500 ms, 1 s, 2 s, 5 s");
        assert_eq!(
            labels(Axis::logarithmic("", 3e-5, 0.1).labelled(time)),
            "10 µs, 100 µs, 1 ms, 10 ms, 100 ms"
        );
    }

    #[test]
    fn any_times_have_three_ticks_or_more_and_room_for_them() {
        let times = (0..200).map(|step| 1e-7 * 1.13f64.powi(step));
        for (least, most) in times.clone().flat_map(|least| times.clone().map(move |most| (least, most))) {
            if least <= most {
                let Axis { range, ticks, .. } = Axis::logarithmic("", least, most);
                assert!(
                    (3..=13).contains(&ticks.len()) && range.start < least && most < range.end,
                    "{least} {most}"
                );
            }
        }
    }
}
