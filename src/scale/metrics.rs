//! The formulas of parallel scaling.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

/// A curve through one point fits perfectly, and says nothing.
const FEWEST_POINTS: usize = 2;

pub(super) fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    match times.len() {
        0 => Duration::ZERO,
        length => (times[(length - 1) / 2] + times[length / 2]) / 2,
    }
}

/// The serial fraction that would explain this speed-up on more than one thread (Karp and Flatt, 1990).
pub(super) fn karp_flatt(threads: usize, speed_up: f64) -> Option<f64> {
    let share = 1.0 / threads as f64;
    (threads > 1).then(|| (1.0 / speed_up - share) / (1.0 - share))
}

/// The serial fraction that would explain this scaled speed-up on more than one thread (Gustafson, 1988).
pub(super) fn scaled_serial_fraction(threads: usize, speed_up: f64) -> Option<f64> {
    (threads > 1).then(|| (threads as f64 - speed_up) / (threads as f64 - 1.0))
}

/// The serial fraction s for which 1 / speed-up is nearest to s + (1 - s) / threads.
pub(super) fn amdahl(speed_ups: impl Iterator<Item = (usize, f64)>) -> Option<f64> {
    fit(speed_ups.map(|(threads, speed_up)| (1.0 - 1.0 / threads as f64, karp_flatt(threads, speed_up))))
}

/// The serial fraction s for which the scaled speed-up is nearest to s + (1 - s) * threads.
pub(super) fn gustafson(speed_ups: impl Iterator<Item = (usize, f64)>) -> Option<f64> {
    fit(speed_ups
        .map(|(threads, speed_up)| (threads as f64 - 1.0, scaled_serial_fraction(threads, speed_up))))
}

/// Both laws are a line through the origin, whose slope is the serial fraction. This finds it by least
/// squares, from each point's x and its own slope.
fn fit(points: impl Iterator<Item = (f64, Option<f64>)>) -> Option<f64> {
    let points: Vec<_> = points.filter_map(|(x, slope)| Some((x * x, slope?))).collect();
    let weighted: f64 = points.iter().map(|(weight, slope)| weight * slope).sum();
    let weights: f64 = points.iter().map(|(weight, _)| weight).sum();
    (points.len() >= FEWEST_POINTS).then(|| (weighted / weights).clamp(0.0, 1.0))
}

/// How long `tasks` take if each goes, in order, to the first of `cores` that is free.
pub(super) fn makespan(mut tasks: impl Iterator<Item = Duration>, cores: usize) -> Duration {
    let mut free_at: BinaryHeap<_> = tasks.by_ref().take(cores).map(Reverse).collect();
    for task in tasks {
        free_at.peek_mut().into_iter().for_each(|mut first| first.0 += task);
    }
    free_at.into_iter().map(|end| end.0).max().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(values: &[u64]) -> Vec<Duration> {
        values.iter().map(|&value| Duration::from_secs(value)).collect()
    }

    #[test]
    fn medians_of_odd_and_even_counts() {
        assert_eq!(median(seconds(&[9, 1, 4])), Duration::from_secs(4));
        assert_eq!(median(seconds(&[9, 1, 4, 2])), Duration::from_secs(3));
    }

    #[test]
    fn serial_fractions() {
        assert_eq!(karp_flatt(1, 1.0), None);
        assert_eq!(karp_flatt(4, 4.0), Some(0.0));
        assert_eq!(karp_flatt(4, 1.0), Some(1.0));
        assert!((karp_flatt(8, 4.0).unwrap() - 1.0 / 7.0).abs() < 1e-12);
    }

    #[test]
    fn the_amdahl_fit_recovers_its_own_law() {
        let law = [1, 2, 4, 16].map(|threads| (threads, 1.0 / (0.05 + 0.95 / threads as f64)));
        assert!((amdahl(law.into_iter()).unwrap() - 0.05).abs() < 1e-12);
        // x = 1/2 and 3/4, and y = 1/8 and 1/4, so the slope is (1/16 + 3/16) / (13/16).
        assert!((amdahl([(2, 1.6), (4, 2.0)].into_iter()).unwrap() - 4.0 / 13.0).abs() < 1e-12);
        assert_eq!(amdahl([(2, 2.1), (4, 4.1)].into_iter()), Some(0.0));
    }

    #[test]
    fn the_gustafson_fit_recovers_its_own_law() {
        let law = [1, 2, 4, 16].map(|threads| (threads, 0.05 + 0.95 * threads as f64));
        assert!((gustafson(law.into_iter()).unwrap() - 0.05).abs() < 1e-12);
    }

    #[test]
    fn nothing_is_fitted_to_a_single_point() {
        for points in [&[(1, 1.0)][..], &[(2, 1.5)], &[(1, 1.0), (2, 1.5)]] {
            assert_eq!((amdahl(points.iter().copied()), gustafson(points.iter().copied())), (None, None));
        }
    }

    #[test]
    fn a_long_task_at_the_end_holds_everyone_up() {
        let tasks = seconds(&[1, 1, 1, 1, 4]);
        let spans = [1, 2, 4, 5, 1024].map(|cores| makespan(tasks.iter().copied(), cores).as_secs());
        assert_eq!(spans, [8, 6, 5, 4, 4]);
    }
}
