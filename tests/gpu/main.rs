//! `--device gpu` as a user meets it. scripts/gpu-test.sh runs the ignored tests: `small` ones on a card
//! or on the emulator, `large` ones on a card, and `emulated` ones on the emulator.

#[path = "../common/mod.rs"]
mod common;

use common::{known, queens, run, shell};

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
        let count = run(&mut queens(&format!("count {n} {options}"))).ok();
        assert_eq!(count.trim(), known(n, "all"), "n = {n}, {options}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn small_counts_are_the_published_ones() {
    assert_published(0..=16, "--device gpu");
    assert_published(12..=13, "--device gpu:0,0 --method slide");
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
    assert_published(17..=24, "--device gpu --method slide");
    assert_published(17..=23, "--device gpu --method checkerboard");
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
    run(&mut queens("count 32 --device gpu")).refused("--method checkerboard");
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_drivers_may_be_newer_or_older_or_a_stub() {
    for code in ["226", "721", "915", "100000"] {
        run(queens("count 12 --device gpu").env("FAKE_INIT", code)).refused(&format!("CUDA error {code}"));
    }
    run(queens("count 12 --device gpu").env("FAKE_INIT", "34")).refused("LD_LIBRARY_PATH");
    assert_eq!(run(queens("count 8 --device gpu").env("FAKE_NO_POOLS", "1")).ok(), "92\n");

    // The toolkit's stub is earlier on the path. Any library without a driver's functions will do for it.
    let (stubs, emulator) = (tempfile::tempdir().unwrap(), std::env::var("LD_LIBRARY_PATH").unwrap());
    let build = format!("c++ -shared -x c++ /dev/null -o {}/libcuda.so", stubs.path().display());
    assert!(shell(&build).status().unwrap().success());
    let path = format!("{}:{emulator}", stubs.path().display());
    assert_eq!(run(queens("count 8 --device gpu").env("LD_LIBRARY_PATH", path)).ok(), "92\n");
}

/// QUEENS_FAULT_STEP=1 plants a fault in every instruction of every kernel, in turn.
#[test]
#[ignore = "needs the emulated driver"]
fn emulated_faults_in_any_kernel_are_caught_before_they_change_a_count() {
    let step = std::env::var("QUEENS_FAULT_STEP").map_or(41, |step| step.parse().unwrap());
    let mut caught = 0;
    for kernel in include_str!("../../src/checkerboard/gpu/kernels.ptx").split(".entry ").skip(1) {
        let is_instruction = |line: &&str| line.ends_with(';') && !line.trim_start().starts_with('.');
        for instruction in (step / 2..kernel.lines().filter(is_instruction).count()).step_by(step) {
            let fault = format!("{} {instruction}", kernel.split('(').next().unwrap());
            let count =
                |arguments: &str| run(queens(arguments).args(["--device", "gpu"]).env("FAKE_FAULT", &fault));
            // The count itself gives the kernels next to nothing to do. An emulator that aborts has no code.
            let checked = count("count 4");
            if checked.code == Some(0) {
                assert_eq!(count("count 12 --method slide").ok().trim(), known(12, "all"), "{fault}");
            }
            caught += usize::from(checked.stderr.contains("self-check failed"));
        }
    }
    assert!(caught > 5, "{caught}");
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
    let failed = run(count("gpu").env("FAKE_FAIL_AT", "150"));
    assert_eq!((failed.code, failed.stdout.as_str()), (Some(2), ""));
    assert!(failed.stderr.contains("GPU 0 failed"), "{failed:?}");
    let resumed = run(&mut count("cpu"));
    assert!(resumed.stderr.contains("resuming") && !resumed.stderr.contains(": 0 of"), "{resumed:?}");
    assert_eq!(resumed.ok().trim(), known(13, "all"));
}
