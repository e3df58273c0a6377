//! Scaling experiments: what is run and what is written, never how long it takes.

mod common;
#[path = "scale/plots.rs"]
mod plots;
#[path = "scale/trace.rs"]
mod trace;

use std::fs;
use std::process::Command;

use common::{known, names_in, queens, run};
use queens::{CountMethod, Growth, Scale, Schedule};
use serde_json::Value;

fn objects(command: &mut Command) -> Vec<Value> {
    run(command).ok().lines().map(|line| line.parse().unwrap()).collect()
}

fn of_kind<'a>(objects: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    objects.iter().filter(move |object| object["kind"] == kind)
}

#[test]
fn the_csv_has_a_row_for_each_threads_split_and_repeat() {
    let csv = run(&mut queens("scale 9 --threads 3,2 --split-rows 1,2 --repeats 2 --csv -")).ok();
    let mut rows = csv.lines().map(|line| line.split(',').collect::<Vec<_>>());
    assert_eq!(
        rows.next().unwrap().join(" "),
        "n method threads split_rows repeat seconds count tasks work_seconds \
         schedule imbalance steals processor_seconds disturbed shares"
    );
    for (repeat, split, threads) in (0..12).map(|run| (1 + run / 6, 1 + run / 3 % 2, 1 + run % 3)) {
        let row = rows.next().unwrap();
        assert_eq!(
            format!("{} {}", row[..5].join(" "), row[6]),
            format!("9 backtrack {threads} {split} {repeat} 352")
        );
        assert!(row[5].parse::<f64>().unwrap() > 0.0);
    }
    assert_eq!(rows.next(), None);
}

#[test]
fn partial_boards_are_those_of_the_plain_tree() {
    fn nodes(n: i32, queens: &mut Vec<i32>) -> u128 {
        let mut total = 1;
        for column in 0..n {
            if queens.iter().rev().zip(1..).all(|(&other, rows)| ![0, rows].contains(&(other - column).abs()))
            {
                queens.push(column);
                total += nodes(n, queens);
                queens.pop();
            }
        }
        total
    }
    let study = Scale::new(0..=16).method(CountMethod::Checkerboard).repeats(1).run(|_| Ok(())).unwrap();
    for series in &study.series {
        assert_eq!(series.solutions.to_string(), known(series.n, "all"));
    }
    for series in &study.series[..12] {
        assert_eq!(series.partial_boards, Some(nodes(series.n as i32, &mut Vec::new())), "n = {}", series.n);
    }
    assert_eq!([8, 16].map(|n| study.series[n].partial_boards), [Some(2057), Some(1_141_190_303)]);
}

#[test]
fn splits_have_their_subtrees_and_predictions() {
    let study = Scale::new(12..=12).splits([1, 2]).thread_counts([2]).repeats(1).run(|_| Ok(())).unwrap();
    let subtrees: Vec<_> = study.series.iter().map(|series| series.subtrees().unwrap()).collect();
    // Mirror symmetry leaves half of the 12 and of the 11 * 10 ways to start.
    assert_eq!([subtrees[0].count(), subtrees[1].count()], [6, 55]);
    assert!(subtrees[0].predict(1024) <= 6.0 && subtrees[0].predict(1) == 1.0);
}

#[test]
fn json_describes_the_machine_and_tables_mark_what_is_not_to_be_trusted() {
    let objects = objects(&mut queens("scale 8 --method checkerboard --threads 2 --repeats 1 --json"));
    assert_eq!(
        objects.iter().map(|object| object["kind"].as_str().unwrap()).collect::<Vec<_>>(),
        ["run", "run", "summary"]
    );
    for field in ["processor", "physical_cores", "logical_cores", "simd", "version", "count"] {
        assert!(objects.iter().all(|object| !object[field].is_null()), "{field}");
    }
    let table =
        run(&mut queens(&format!("scale 8 --threads {} --repeats 1", queens::default_threads() + 1))).ok();
    assert!(
        table.contains("more threads than cores") && table.contains("Prediction, not measured"),
        "{table}"
    );
}

#[test]
fn the_schedule_is_steal_unless_a_split_or_a_list_is_given() {
    for (options, expected) in [
        ("", "steal"),
        ("--split-rows 2", "queue"),
        ("--method slide", "steal"),
        ("--method checkerboard --schedule static", "static"),
        ("--split-rows 1,2 --schedule steal,static,steal", "steal static steal static"),
    ] {
        let objects = objects(&mut queens(&format!("scale 10 -j 2 --repeats 1 --json {options}")));
        let schedules = |kind| of_kind(&objects, kind).map(|object| object["schedule"].as_str().unwrap());
        assert_eq!(schedules("summary").collect::<Vec<_>>().join(" "), expected);
        assert!(schedules("run").eq(schedules("summary").flat_map(|schedule| [schedule; 2])));
        assert!(objects.iter().all(|object| object["count"] == "724"));
    }
}

#[test]
fn each_schedule_is_the_one_that_runs() {
    let scale = Scale::new(15..=15).splits([1]).thread_counts([3, 24]).repeats(1);
    let study =
        scale.schedules([Schedule::Static, Schedule::Queue, Schedule::Steal]).run(|_| Ok(())).unwrap();
    // With 8 subtrees, most of 24 threads can only steal.
    let has_steals: Vec<_> = study.series.iter().map(|series| series.timings()[2].steals > 0).collect();
    assert_eq!(has_steals, [false, false, true]);
    let dealt = study.series[0].median_run(24).unwrap();
    assert!(dealt.timeline.len() == 8 && dealt.busy_times().len() == 24 && dealt.imbalance() >= 2.0);
}

#[test]
fn one_table_has_every_split_and_schedule() {
    let text =
        run(&mut queens("scale 10 -j 2 --repeats 1 --schedule static,queue,steal --split-rows 1,2")).ok();
    let table = text.split("\n\n").find(|part| part.contains("724 solutions")).unwrap();
    let lines: Vec<_> = table.lines().collect();
    assert!(lines.len() == 15 && lines[1].ends_with("imbalance  steals"), "{text}");
    assert_eq!(lines[13].split_whitespace().take(3).collect::<Vec<_>>(), ["2", "steal", "2"]);
    assert!(lines[14].starts_with("Amdahl fit: none"), "{text}");
}

#[test]
fn the_best_speed_up_follows_from_work_span_and_serial_time_and_bounds_the_predictions() {
    let objects = objects(&mut queens(
        "scale 15 -j 1 --repeats 1 --split-rows 1,4 --schedule static,queue,steal --json",
    ));
    let summaries: Vec<_> = of_kind(&objects, "summary").collect();
    for summary in &summaries {
        let [work, span, serial, best] = ["work_seconds", "span_seconds", "serial_seconds", "best_speed_up"]
            .map(|key| summary[key].as_f64().unwrap());
        assert!(serial > 0.0 && ((serial + work) / (serial + span) / best - 1.0).abs() < 1e-9, "{summary}");
        for predicted in summary["predicted"].as_array().unwrap() {
            assert!(
                predicted["speed_up"].as_f64().unwrap() <= best.min(predicted["cores"].as_f64().unwrap())
            );
            assert_eq!(predicted["speed_up"], predicted[summary["schedule"].as_str().unwrap()]);
        }
    }
    let [dealt, queue, steal] = summaries[..3] else { panic!("there are six") };
    assert!(
        dealt["work_seconds"] == steal["work_seconds"] && queue["span_seconds"] == queue["longest_seconds"]
    );
    assert_eq!(queue["predicted"][9]["speed_up"], queue["best_speed_up"]);
    assert!(steal["span_seconds"].as_f64() < queue["span_seconds"].as_f64());
}

#[test]
fn weak_scaling_gives_each_thread_a_share() {
    for (n, method) in
        [(15, CountMethod::Backtrack), (15, CountMethod::Checkerboard), (16, CountMethod::Slide)]
    {
        let scale = Scale::new(n..=n).method(method).weak(true).thread_counts([2, 4]).repeats(1);
        let series = &scale.run(|_| Ok(())).unwrap().series[0];
        let [one, two, four] = series.runs() else { panic!("there are three") };
        assert_eq!([series.solutions, four.count].map(|count| count.to_string()), [known(n, "all"); 2]);
        assert_eq!([one, two, four].map(|run| run.total()), [None, None, Some(four.count)]);
        assert!(0 < one.count && one.count < two.count && two.count < four.count);
        assert_eq!(series.timings()[2].speed_up, Some(4.0 * one.time.div_duration_f64(four.time)));
        assert!(series.share_times.len() == 4 && series.subtrees().is_none());
    }
}

#[test]
fn a_part_of_the_job_is_not_written_as_a_count() {
    let objects = objects(&mut queens("scale 12 --weak -j 2 --repeats 1 --json"));
    let counts: Vec<_> = objects.iter().map(|object| object["count"].as_str()).collect();
    assert_eq!(counts, [None, Some("14200"), Some("14200")]);
    assert!(objects[0]["shares"] == 2 && objects[2]["weak"] == true);
    assert!(run(&mut queens("scale 12 --weak -j 2 --repeats 1")).ok().contains("scaled speed-up"));
}

#[test]
fn sizes_are_compared_under_each_split_and_schedule() {
    let scale = Scale::new(1..=3).splits([1, 3]).schedules([Schedule::Static, Schedule::Steal]);
    let study = scale.thread_counts([2]).repeats(1).run(|_| Ok(())).unwrap();
    let name = |step: &Growth| format!("{} {}", step.series.schedule, step.series.split_rows.unwrap());
    let curves = study
        .growth()
        .iter()
        .map(|curve| curve.iter().map(name).collect::<Vec<_>>().join(", "))
        .collect::<Vec<_>>();
    assert_eq!(
        curves,
        [
            "static 1, static 1, static 1",
            "steal 1, steal 1, steal 1",
            "static 1, static 2, static 3",
            "steal 1, steal 2, steal 3"
        ]
    );
}

/// A stopped process has no processor, just as if another program had taken it.
#[cfg(unix)]
#[test]
fn a_run_that_is_held_up_is_marked_as_disturbed() {
    let folder = tempfile::tempdir().unwrap();
    let mut scale =
        common::Running::start(queens("scale 15 -j 1 --repeats 1000 --csv rows.csv").current_dir(&folder));
    common::wait_until(|| {
        scale.signal("STOP");
        std::thread::sleep(std::time::Duration::from_millis(50));
        scale.signal("CONT");
        fs::read_to_string(folder.path().join("rows.csv")).is_ok_and(|rows| rows.contains(",true,"))
    });
}

#[test]
fn bad_input_is_refused_before_any_run() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old.csv"), "earlier").unwrap();
    for (arguments, cause) in [
        ("25 --threads=", "from 1 up"),
        ("25 --threads 1,0", "from 1 up"),
        ("25..8", "reversed"),
        ("25..33", "limit of 32"),
        ("25 --repeats 0", "from 1 up"),
        ("25 --split-rows 1 --method checkerboard", "only backtracking"),
        ("25 --split-rows 9", "timed subtrees"),
        ("25 --csv no/folder.csv", "cannot write"),
        ("25 --csv old.csv --plot no/folder.svg", "cannot write"),
        ("25 --csv a.svg --plot ./a.svg", "same file"),
        ("25 --plot picture.png", ".svg"),
        ("25 --schedule steal,fair", "static"),
        ("25 --split-rows 1 --method slide", "only backtracking"),
        ("24..25 --weak", "one size"),
        ("8 --weak -j 16 --csv old.csv", "too few pieces for 16 equal shares"),
        ("25 --csv old.csv --trace old.csv", "--csv and --trace name the same file"),
        ("25 --csv old.csv --trace no/folder.json", "cannot write"),
        ("25 --json --trace -", "standard output"),
    ] {
        run(queens(&format!("scale {arguments}")).current_dir(&folder)).refused(cause);
    }
    assert_eq!(
        (names_in(&folder).len(), fs::read_to_string(folder.path().join("old.csv")).unwrap().as_str()),
        (1, "earlier")
    );
}

#[cfg(unix)]
#[test]
fn an_interrupt_keeps_the_rows_so_far() {
    let folder = tempfile::tempdir().unwrap();
    let mut scale = common::Running::start(
        queens("scale 8..25 --repeats 1 --csv rows.csv --plot plot.svg --trace trace.json")
            .current_dir(&folder),
    );
    let rows = || fs::read_to_string(folder.path().join("rows.csv")).unwrap_or_default();
    common::wait_until(|| rows().lines().count() > 3);
    scale.signal("INT");
    assert_eq!((scale.finish().code, names_in(&folder)), (Some(130), vec!["rows.csv".into()]));
    assert!(rows().ends_with('\n') && rows().lines().nth(3).unwrap().starts_with("10,backtrack"));
}
