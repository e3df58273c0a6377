//! The figures of made-up runs.

use std::time::Duration;

use super::measurement::is_disturbed;
use super::{Caveat, Measurement, Series, Subtrees};
use crate::count::CountMethod;
use crate::run::{Schedule, Span};

/// A run of this many seconds, in which each worker did tasks of these lengths back to back, a slice a second.
fn run(repeat: usize, seconds: u64, workers: &[&[u32]]) -> Measurement {
    let mut timeline = Vec::new();
    for (worker, tasks) in workers.iter().enumerate() {
        let mut end = Duration::ZERO;
        for &slices in *tasks {
            let (start, processor_time) = (end, Duration::from_secs(slices.into()));
            end += processor_time;
            timeline.push(Span {
                worker,
                start,
                end,
                processor_time,
                is_stolen: false,
                piece: 0,
                step: 0,
                slices,
            });
        }
    }
    Measurement {
        n: 8,
        method: CountMethod::Backtrack,
        threads: workers.len(),
        split_rows: Some(2),
        schedule: Schedule::Queue,
        shares: None,
        repeat,
        time: Duration::from_secs(seconds),
        count: 92,
        timeline,
        is_disturbed: false,
    }
}

/// A run of this many seconds, in which only the threads matter.
fn run_on(threads: usize, repeat: usize, seconds: u64) -> Measurement {
    run(repeat, seconds, &vec![&[1][..]; threads])
}

/// On four cores that run eight threads.
fn series(runs: Vec<Measurement>) -> Series {
    Series {
        n: 8,
        method: CountMethod::Backtrack,
        split_rows: Some(2),
        schedule: Schedule::Queue,
        solutions: 92,
        partial_boards: None,
        share_times: Vec::new(),
        physical_cores: 4,
        logical_cores: 8,
        runs,
        subtrees: None,
    }
}

fn caveats(series: &Series) -> Vec<Option<Caveat>> {
    series.timings().iter().map(|timing| timing.caveat).collect()
}

#[test]
fn timings_have_the_expected_figures() {
    let round = |repeat, alone| {
        let mut stealing = run(repeat, 5, &[&[5], &[2, 1]]);
        stealing.timeline[2].is_stolen = true;
        [run(repeat, alone, &[&[2, 2, 4]]), stealing, run_on(16, repeat, 5)]
    };
    let series = series([round(1, 9), round(2, 14), round(3, 10)].concat());
    let [one, two, many] = series.timings()[..] else { panic!("three numbers of threads were run") };
    assert_eq!((one.median.as_secs(), one.spread, one.serial_fraction), (10, 0.5, None));
    assert_eq!(
        (one.shortest.as_secs(), one.longest.as_secs(), series.median_run(1).unwrap().repeat),
        (9, 14, 3)
    );
    assert_eq!((two.speed_up, two.efficiency(), two.busy, two.caveat), (Some(2.0), Some(1.0), 0.8, None));
    assert_eq!((one.imbalance, one.steals, two.imbalance, two.steals), (0.0, 0, 0.25, 1));
    assert_eq!((many.efficiency(), many.caveat), (Some(0.125), Some(Caveat::MoreThreadsThanCores)));
}

#[test]
fn a_fit_takes_two_trusted_timings() {
    let mut series =
        series([(1, 100), (2, 60), (4, 40), (8, 99)].map(|(threads, time)| run_on(threads, 1, time)).into());
    assert_eq!(caveats(&series), [None, None, None, Some(Caveat::SharedCores)]);
    assert!((series.amdahl().unwrap() - 0.2).abs() < 1e-12, "the eight threads are left out");
    assert_eq!(series.gustafson(), None);
    series.runs.remove(2);
    assert_eq!(series.amdahl(), None);
}

#[test]
fn a_run_is_disturbed_if_it_lacked_a_processor() {
    let lacking = |milliseconds, method| {
        let mut timeline = run(1, 1, &[&[1], &[1]]).timeline;
        timeline[0].processor_time -= Duration::from_millis(milliseconds);
        is_disturbed(&timeline, method, 2)
    };
    assert_eq!([0, 90, 110].map(|lost| lacking(lost, CountMethod::Backtrack)), [false, false, true]);
    assert_eq!([290, 310].map(|lost| lacking(lost, CountMethod::Slide)), [false, true]);
}

#[test]
fn disturbed_runs_mark_a_timing_once_they_can_be_its_median() {
    let round = |repeat| [(1, 100), (2, 60), (4, 40)].map(|(threads, time)| run_on(threads, repeat, time));
    let disturbing = |runs: &[usize]| {
        let mut series = series((1..=3).flat_map(round).collect());
        runs.iter().for_each(|&run| series.runs[run].is_disturbed = true);
        (caveats(&series), series.amdahl().is_some())
    };
    let (own, baseline) = (Some(Caveat::Disturbed), Some(Caveat::DisturbedBaseline));
    assert_eq!(disturbing(&[0, 1, 2]), (vec![None; 3], true));
    assert_eq!(disturbing(&[2, 5]), (vec![None, None, own], false));
    assert_eq!(disturbing(&[0, 3]), (vec![own, baseline, baseline], false));
}

#[test]
fn weak_scaling_has_scaled_speed_ups() {
    let mut series =
        series([(1, 20), (2, 25), (4, 32)].map(|(threads, time)| run_on(threads, 1, time)).into());
    series.share_times = [20, 21, 19, 20].map(Duration::from_secs).into();
    let [_, two, four] = series.timings()[..] else { panic!("three numbers of threads were run") };
    assert_eq!((two.speed_up, two.efficiency()), (Some(1.6), Some(0.8)));
    assert_eq!((four.speed_up, four.serial_fraction), (Some(2.5), Some(0.5)));
    assert!((series.gustafson().unwrap() - 0.49).abs() < 1e-12 && series.amdahl().is_none());
    series.share_times[3] *= 2;
    assert_eq!(caveats(&series), [None, None, Some(Caveat::UnequalShares)]);
    series.runs[1].timeline[0].processor_time /= 2;
    assert_eq!(caveats(&series)[1], Some(Caveat::UnequalShares), "two shares were less work together");
}

#[test]
fn predictions_follow_from_work_span_and_serial_time() {
    // The last run was held up inside its first task.
    let runs = [run(1, 14, &[&[1, 1, 4, 6]]), run(2, 30, &[&[1, 1, 1, 4, 6]])];
    let subtrees = Subtrees::of(runs.iter().collect()).unwrap();
    assert_eq!(
        [subtrees.work(), subtrees.longest(), subtrees.serial()].map(|time| time.as_secs()),
        [12, 6, 2]
    );
    for (schedule, span, times, useful_cores) in [
        (Schedule::Static, 6, [12, 10, 6, 6], 3),
        (Schedule::Queue, 6, [12, 7, 7, 6], 4),
        (Schedule::Steal, 1, [12, 6, 4, 1], 12),
    ] {
        let (subtrees, speed_up) = (subtrees.under(schedule), |time| 14.0 / (2 + time) as f64);
        assert_eq!(
            (subtrees.span().as_secs(), subtrees.best_speed_up()),
            (span, speed_up(span)),
            "{schedule}"
        );
        assert_eq!([1, 2, 3, 1024].map(|cores| subtrees.predict(cores)), times.map(speed_up), "{schedule}");
        assert_eq!(subtrees.useful_cores(), useful_cores, "{schedule}");
    }
}
