//! `--device gpu` as a user meets it. scripts/gpu-test.sh runs the ignored tests: `small` ones on a card
//! or on the emulator, `large` ones on a card, and `emulated` ones on the emulator.

#[path = "../common/mod.rs"]
mod common;

use common::{known, queens, run};

#[test]
fn a_missing_card_is_one_clear_line_and_auto_counts_without_it() {
    run(queens("count 12 --device gpu").env("CUDA_VISIBLE_DEVICES", "")).refused("--device cpu");
    let line = run(queens("count 12 --json").env("CUDA_VISIBLE_DEVICES", "")).ok();
    assert!(line.contains(r#""count":"14200""#) && line.contains(r#""device":"cpu""#), "{line}");
}

#[test]
fn options_that_a_card_cannot_honour_are_refused() {
    run(&mut queens("count 12 --device gpu --method backtrack")).refused("checkerboard only");
    run(&mut queens("count 12 --device gpu --split-rows 2")).refused("checkerboard only");
    for device in ["gpu:", "gpu:x", "gpu:-1", "tpu"] {
        run(queens("count 12 --device").arg(device)).refused("gpu:0,2");
    }
}

fn assert_published(sizes: std::ops::RangeInclusive<usize>, options: &str) {
    for n in sizes {
        assert_eq!(run(&mut queens(&format!("count {n} {options}"))).ok().trim(), known(n, "all"), "n = {n}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn small_counts_are_the_published_ones() {
    assert_published(0..=16, "--device gpu");
    assert_published(12..=12, "--device gpu:0,0");
    assert_eq!(run(&mut queens("count 12 --device gpu --unique")).ok().trim(), known(12, "unique"));
    let puzzle = "count 11 --queen 3,4 --block 0,0 --block 5,5";
    assert_eq!(
        run(queens(puzzle).arg("--device=gpu")).ok(),
        run(queens(puzzle).arg("--method=backtrack")).ok()
    );
}

#[test]
#[ignore = "needs a GPU"]
fn small_estimates_and_wrong_numbers() {
    assert!(run(&mut queens("count 12 --device gpu:0 --estimate")).ok().contains("checkerboard on gpu:0"));
    run(&mut queens("count 12 --device gpu:99")).refused("no GPU 99");
    run(&mut queens("count 12 --device gpu:0,0 -j 1")).refused("at least 2 threads");
}

#[test]
#[ignore = "needs a GPU"]
fn large_counts_are_the_published_ones() {
    assert_published(17..=24, "--device gpu");
    assert_published(20..=20, "--device gpu:0,0");
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_cards_share_the_work() {
    let line = run(queens("count 13 --device gpu --json").env("FAKE_CARDS", "3")).ok();
    assert!(line.contains(r#""count":"73712""#) && line.contains(r#""device":"gpu:0,1,2""#), "{line}");
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_faults_never_yield_a_count() {
    run(queens("count 12 --device gpu").env("FAKE_CARDS", "0")).refused("no GPU is visible");
    run(queens("count 28 --device gpu").env("FAKE_MEMORY", "200000000")).refused("too little memory");
    run(queens("count 12 --device gpu").env("FAKE_WRONG", "1")).refused("self-check failed");
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_failure_in_mid_run_keeps_the_finished_pieces() {
    let folder = tempfile::tempdir().unwrap();
    let count = |device| {
        let mut command = queens("count 13 --checkpoint part.json --device");
        command.arg(device).current_dir(&folder);
        command
    };
    let failed = run(count("gpu").env("FAKE_FAIL_AT", "60"));
    assert_eq!((failed.code, failed.stdout.as_str()), (Some(2), ""));
    assert!(failed.stderr.contains("GPU 0 failed"), "{failed:?}");
    let resumed = run(&mut count("cpu"));
    assert!(resumed.stderr.contains("resuming") && !resumed.stderr.contains(": 0 of"), "{resumed:?}");
    assert_eq!(resumed.ok().trim(), known(13, "all"));
}
