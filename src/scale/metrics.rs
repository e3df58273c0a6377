//! The formulas of parallel scaling.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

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

/// The serial fraction s for which 1 / speed-up is nearest to s + (1 - s) / threads, by least squares.
pub(super) fn amdahl(speed_ups: impl Iterator<Item = (usize, f64)>) -> Option<f64> {
    let (mut weighted, mut weights) = (0.0, 0.0);
    for (threads, speed_up) in speed_ups {
        let weight = (1.0 - 1.0 / threads as f64).powi(2);
        weighted += weight * karp_flatt(threads, speed_up).unwrap_or(0.0);
        weights += weight;
    }
    (weights > 0.0).then(|| (weighted / weights).clamp(0.0, 1.0))
}

/// How long `tasks` take if each goes, in order, to the first of `cores` that is free.
pub(super) fn makespan(tasks: &[Duration], cores: usize) -> Duration {
    let mut free_at = BinaryHeap::from(vec![Reverse(Duration::ZERO); cores.clamp(1, tasks.len().max(1))]);
    for &task in tasks {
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
        assert_eq!(amdahl([(1, 1.0)].into_iter()), None);
        assert_eq!(amdahl([(2, 2.1)].into_iter()), Some(0.0));
    }

    #[test]
    fn a_long_task_at_the_end_holds_everyone_up() {
        let tasks = seconds(&[1, 1, 1, 1, 4]);
        let spans = [1, 2, 4, 5, 1024].map(|cores| makespan(&tasks, cores).as_secs());
        assert_eq!(spans, [8, 6, 5, 4, 4]);
    }
}
