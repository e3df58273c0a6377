//! `--trace`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::common::{queens, run};
use crate::{objects, of_kind};

/// The tasks of each run, by the run's name.
fn runs(trace: &str) -> BTreeMap<String, Vec<Value>> {
    let trace: Value = trace.parse().unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let tasks = |pid: &Value| {
        events.iter().filter(|event| event["ph"] == "X" && event["pid"] == *pid).cloned().collect()
    };
    let names = events.iter().filter(|event| event["ph"] == "M" && event["name"] == "process_name");
    names.map(|name| (name["args"]["name"].as_str().unwrap().into(), tasks(&name["pid"]))).collect()
}

fn traced(arguments: &str) -> BTreeMap<String, Vec<Value>> {
    runs(&run(&mut queens(&format!("scale {arguments} --repeats 1 --trace -"))).ok())
}

fn first_rows(task: &Value) -> Vec<i64> {
    task["args"]["first_rows"].as_array().unwrap().iter().map(|column| column.as_i64().unwrap()).collect()
}

/// The ways to fill the first `rows` rows, and the dead ends on the way, that come before their mirror images.
fn starts(n: i64, rows: usize, queens: Vec<i64>) -> Vec<Vec<i64>> {
    let is_free = |&column: &i64| {
        queens.iter().rev().zip(1..).all(|(&other, rows)| ![0, rows].contains(&(other - column).abs()))
    };
    let children = (0..n).filter(is_free).map(|column| [&queens[..], &[column]].concat());
    let left = children.filter(|child| *child <= child.iter().map(|column| n - 1 - column).collect());
    let deeper: Vec<_> =
        left.filter(|_| queens.len() < rows).flat_map(|child| starts(n, rows, child)).collect();
    if deeper.is_empty() { vec![queens] } else { deeper }
}

#[test]
fn a_task_names_its_first_rows() {
    // At n = 15 a piece fixes two rows, so a task there is several pieces, one, or a part of one.
    for (n, rows) in [(1, 1), (2, 2), (7, 1), (7, 2), (8, 8), (9, 5), (15, 1), (15, 2), (15, 3)] {
        let runs = traced(&format!("{n} --split-rows {rows} -j 1"));
        let mut found: Vec<_> = runs.values().flatten().map(first_rows).collect();
        // A small count that is held up has a task in two parts.
        found.dedup();
        assert_eq!(found, starts(n, rows, Vec::new()), "n = {n}, {rows} rows");
    }
}

#[test]
fn a_stolen_part_is_marked_and_named_after_its_subtree() {
    // There are more threads than subtrees, so that some can only steal.
    let runs = traced("15 --split-rows 1 --schedule queue,steal -j 24");
    let tasks = |schedule| {
        runs.iter()
            .find(|(name, _)| name.contains(&format!("{schedule}, 1-row split, threads: 24")))
            .unwrap()
            .1
    };
    assert_eq!(
        tasks("queue").iter().map(|task| task["args"]["stolen"].as_bool()).collect::<Vec<_>>(),
        [Some(false); 8]
    );
    assert!(tasks("steal").iter().any(|task| task["args"]["stolen"] == true && task["cat"] == "task,stolen"));
    assert_eq!(
        tasks("steal").iter().map(first_rows).collect::<BTreeSet<_>>(),
        (0..8).map(|column| vec![column]).collect()
    );
}

#[test]
fn the_trace_agrees_with_the_json_and_a_thread_runs_one_task_at_a_time() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = queens("scale 14 --schedule static,steal -j 3 --repeats 2 --json --trace trace.json");
    let objects = objects(command.current_dir(&folder));
    let runs = runs(&std::fs::read_to_string(folder.path().join("trace.json")).unwrap());
    assert_eq!(runs.len(), 8);
    let mut threads = BTreeMap::new();
    for object in of_kind(&objects, "run") {
        let (schedule, [rows, count, repeat]) = (
            object["schedule"].as_str().unwrap(),
            ["split_rows", "threads", "repeat"].map(|key| &object[key]),
        );
        let name =
            format!("n = 14, backtrack, {schedule}, {rows}-row split, threads: {count}, repeat {repeat}");
        let tasks = runs.iter().find(|(other, _)| other.starts_with(&name)).unwrap().1;
        assert_eq!(object["tasks"], tasks.len());
        assert_eq!(object["steals"], tasks.iter().filter(|task| task["args"]["stolen"] == true).count());
        for (worker, busy) in object["worker_busy_seconds"].as_array().unwrap().iter().enumerate() {
            let (mut end, mut sum) = (0.0, 0.0);
            for task in tasks.iter().filter(|task| task["args"]["worker"] == worker) {
                let [start, duration] = ["ts", "dur"].map(|key| task[key].as_f64().unwrap() / 1e6);
                assert!(start >= end - 1e-12, "{task}");
                (end, sum) = (start + duration, sum + duration);
                let owner = (name.clone(), worker);
                assert_eq!(*threads.entry(task["tid"].as_u64().unwrap()).or_insert(owner.clone()), owner);
            }
            assert!(
                (sum - busy.as_f64().unwrap()).abs() < 1e-9 && end <= object["seconds"].as_f64().unwrap()
            );
        }
    }
}

#[test]
fn other_methods_name_their_pieces() {
    for method in ["checkerboard", "slide", "constraint"] {
        let runs = traced(&format!("9..10 --method {method} -j 2"));
        assert!(runs.len() == 2 && runs.values().all(|tasks| !tasks.is_empty()));
        for task in runs.values().flatten() {
            assert_eq!(task["name"], format!("piece {}", task["args"]["piece"]));
            assert!(task["args"]["first_rows"].is_null());
        }
    }
}
