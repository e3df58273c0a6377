//! Scaling experiments: what is run and what is written, never how long it takes.

mod common;

use std::fs;

use common::{known, names_in, queens, run};
use queens::{CountMethod, Scale};
use serde_json::Value;

#[test]
fn the_csv_has_a_row_for_each_threads_split_and_repeat() {
    let csv = run(&mut queens("scale 9 --threads 3,2 --split-rows 1,2 --repeats 2 --csv -")).ok();
    let mut rows = csv.lines().map(|line| line.split(',').collect::<Vec<_>>());
    assert_eq!(
        rows.next().unwrap()[..7],
        ["n", "method", "threads", "split_rows", "repeat", "seconds", "count"]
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
    let lines = run(&mut queens("scale 8 --method checkerboard --threads 2 --repeats 1 --json")).ok();
    let objects: Vec<Value> = lines.lines().map(|line| line.parse().unwrap()).collect();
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
fn plots_are_well_formed_even_for_boards_without_solutions() {
    for job in [
        "0",
        "3",
        "3 --method checkerboard",
        "10 --split-rows 1,2",
        "10 -j 1",
        "0..6 --split-rows 1,5 -j 1,2",
    ] {
        let svg = run(&mut queens(&format!("scale {job} --repeats 1 --plot -"))).ok();
        assert!(
            roxmltree::Document::parse(&svg).unwrap().descendants().any(|node| node.has_tag_name("circle")),
            "{job}"
        );
    }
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
        queens("scale 8..25 --repeats 1 --csv rows.csv --plot plot.svg").current_dir(&folder),
    );
    let rows = || fs::read_to_string(folder.path().join("rows.csv")).unwrap_or_default();
    common::wait_until(|| rows().lines().count() > 3);
    scale.signal("INT");
    assert_eq!((scale.finish().code, names_in(&folder)), (Some(130), vec!["rows.csv".into()]));
    assert!(rows().ends_with('\n') && rows().lines().nth(3).unwrap().starts_with("10,backtrack"));
}
