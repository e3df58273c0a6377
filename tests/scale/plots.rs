//! `--plot`.

use roxmltree::Document;

use crate::common::{queens, run};

fn plot(job: &str) -> String {
    run(&mut queens(&format!("scale {job} --repeats 1 --plot -"))).ok()
}

fn texts(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.filter_map(|node| Some(node.text()?.trim().into())).collect()
}

#[test]
fn plots_are_well_formed_even_for_boards_without_solutions() {
    for job in [
        "0",
        "3",
        "3 --method checkerboard",
        "10 --split-rows 1,2",
        "10 -j 1",
        "10 -j 1 --weak",
        "10 -j 40 --split-rows 1,2,3,4 --schedule static,queue,steal",
        "0..6 --split-rows 1,5 -j 1,2 --schedule queue,static",
    ] {
        let svg = plot(job);
        assert!(
            Document::parse(&svg).unwrap().descendants().any(|node| node.has_tag_name("circle")),
            "{job}"
        );
    }
}

#[test]
fn each_series_is_in_both_legends_and_has_a_timeline() {
    let texts = texts(&plot("11 -j 3 --schedule static,steal --split-rows 1,2"));
    let count = |start: &str| texts.iter().filter(|text| text.starts_with(start)).count();
    assert_eq!(["Measured", "Predicted", "imbalance"].map(count), [1, 1, 4]);
    assert_eq!(["static, 1-row", "steal, 1-row", "static, 2-row", "steal, 2-row"].map(count), [3; 4]);
    assert_eq!(count("1024"), 1, "only the prediction's axis runs that far");
}

#[test]
fn weak_scaling_has_its_efficiency_in_place_of_a_prediction() {
    let texts = texts(&plot("12 -j 2 --weak"));
    let has = |start: &str| texts.iter().any(|text| text.starts_with(start));
    assert_eq!(["scaled speed-up", "efficiency", "Predicted"].map(has), [true, true, false]);
}

#[test]
fn two_sizes_have_enough_ticks() {
    let texts = texts(&plot("11..12 -j 1"));
    assert!(
        texts.iter().filter(|text| [" µs", " ms", " s"].iter().any(|unit| text.ends_with(unit))).count() >= 3
    );
    assert!(["11", "12"].iter().all(|n| texts.contains(&n.to_string())));
}
