//! Counts, against published values and the naive solver.

mod common;
#[path = "count/slides.rs"]
mod slides;
#[path = "count/tight.rs"]
mod tight;

use std::sync::{Arc, Mutex};

use common::{known, naive, puzzles, queens, run, seeded};
use proptest::prelude::*;
use queens::CountMethod::{Auto, Backtrack, Checkerboard, Constraint, Slide};
use queens::{Cancel, Count, Error, Puzzle, Schedule, Simd};

fn empty(n: usize) -> Count {
    Count::new(Puzzle::new(n).unwrap())
}

fn total(count: &Count) -> u128 {
    count.run().unwrap().total().unwrap()
}

#[track_caller]
fn assert_published(n: usize, column: &str, count: &Count) {
    assert_eq!(total(count).to_string(), known(n, column), "n = {n}");
}

#[test]
fn published_counts_up_to_18() {
    for n in 0..=18 {
        assert_eq!(queens::count(n).unwrap().to_string(), known(n, "all"));
    }
    for n in 1..=18 {
        assert_published(n, "unique", &empty(n).unique(true));
    }
    assert_eq!(total(&empty(0).unique(true)), 1);
}

#[test]
#[ignore = "takes a minute"]
fn published_counts_up_to_21() {
    for n in 19..=21 {
        assert_published(n, "all", &empty(n));
        assert_published(n, "unique", &empty(n).unique(true));
    }
}

#[test]
fn every_method_and_vector_path_gives_the_published_counts() {
    for simd in Simd::available() {
        for (method, largest) in [(Constraint, 12), (Backtrack, 14), (Checkerboard, 17), (Slide, 16)] {
            (0..=largest).for_each(|n| assert_published(n, "all", &empty(n).method(method).simd(simd)));
            (1..=12).for_each(|n| {
                assert_published(n, "unique", &empty(n).method(method).simd(simd).unique(true))
            });
        }
    }
}

#[test]
fn splits_and_threads_change_no_count() {
    for threads in [1, 2, 7] {
        for n in [0, 1, 2, 4, 5, 9, 15] {
            for rows in [1, 2, 3, 5, 40].into_iter().filter(|&rows| n < 15 || rows < 40) {
                assert_published(n, "all", &empty(n).threads(threads).split_rows(rows));
            }
            assert_published(n, "all", &empty(n).threads(threads).method(Checkerboard));
        }
    }
}

#[test]
fn every_schedule_gives_the_count_and_only_stealing_cuts_a_task() {
    let one_subtree = Count::new(Puzzle::new(17).unwrap().with_queens([(0, 3)]).unwrap()).split_rows(1);
    let (folder, shard) = (tempfile::tempdir().unwrap(), queens::Shard::new(700, 2000).unwrap());
    let few_pieces =
        empty(22).method(Checkerboard).shard(shard).checkpoint(folder.path().join("file")).fresh(true);
    for (count, threads) in [(one_subtree, 3), (few_pieces, 12)] {
        let alone = count.clone().threads(1).timeline(true).run().unwrap();
        for schedule in [Schedule::Steal, Schedule::Queue, Schedule::Static] {
            let counted = count.clone().threads(threads).schedule(schedule).timeline(true).run().unwrap();
            assert_eq!(counted.tally, alone.tally, "{schedule}");
            assert_eq!(
                counted.timeline.len() > alone.timeline.len(),
                schedule == Schedule::Steal,
                "{schedule}: {} tasks on {threads} threads",
                counted.timeline.len()
            );
        }
    }
    run(&mut queens("count 20 --split-rows 9 --schedule static -j 2")).refused("at most 1000000 subtrees");
}

#[test]
fn every_jobs_last_report_and_no_other_says_that_it_is_done() {
    use queens::{Check, Format, List, Scale, Solve};

    macro_rules! assert_reports {
        ($builder:expr, $run:expr) => {
            let seen = Arc::new(Mutex::new(Vec::new()));
            let shares = seen.clone();
            $run($builder.progress(move |progress| shares.lock().unwrap().push(progress.done)));
            let seen = seen.lock().unwrap();
            let is_right =
                seen.is_sorted() && seen.iter().position(|&done| done == 1.0) == Some(seen.len() - 1);
            assert!(is_right, "{}: {seen:?}", stringify!($builder));
        };
    }
    let puzzle = |n| Puzzle::new(n).unwrap();
    for n in [0, 8, 14] {
        assert_reports!(empty(n + 4), |count: Count| count.run().unwrap());
        assert_reports!(empty(n), |count: Count| count.estimate().unwrap());
        assert_reports!(List::new(puzzle(n)), |list: List| list.iter().unwrap().count());
        let window = List::new(puzzle(n + 2)).skip(14_000_000).limit(1);
        assert_reports!(window, |list: List| list.write(Format::Columns, std::io::sink()).unwrap());
        assert_reports!(Solve::new(puzzle(n.pow(6))).seed(1), |solve: Solve| solve.run().unwrap());
        assert_reports!(Scale::new(n..=n).repeats(1), |scale: Scale| scale.run(|_| Ok(())).unwrap());
    }
    let check = |check: Check| check.read("board", &b"1 3 0 2"[..]).unwrap().finish().unwrap();
    assert_reports!(Check::new().all(true), check);
}

#[test]
fn a_long_search_or_skip_reports_before_it_has_a_result() {
    use queens::{List, Solve, SolveMethod};

    let stopping = || {
        let cancel = Cancel::new();
        (cancel.clone(), move |_| cancel.cancel())
    };
    let (cancel, observer) = stopping();
    let skip = List::new(Puzzle::new(26).unwrap()).skip(10u128.pow(16)).cancel(cancel).progress(observer);
    assert!(matches!(skip.iter(), Err(Error::Cancelled)));
    for method in [SolveMethod::Genetic, SolveMethod::Constraint] {
        let (cancel, observer) = stopping();
        let solve =
            Solve::new(Puzzle::new(300_000).unwrap()).method(method).cancel(cancel).progress(observer);
        assert!(matches!(solve.run(), Err(Error::Cancelled)), "{method}");
    }
}

#[test]
fn a_writer_or_an_observer_may_call_into_any_pool() {
    use rayon::prelude::*;

    struct Busy<'a>(&'a rayon::ThreadPool, usize);

    impl std::io::Write for Busy<'_> {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            let lines = || {
                bytes
                    .par_chunks(1 << 12)
                    .map(|chunk| memchr::memchr_iter(b'\n', chunk).count())
                    .sum::<usize>()
            };
            self.1 += (self.0.install(lines) + lines()) / 2;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }

    let [other, callers] =
        [1, 3].map(|threads| Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()));
    for threads in [None, Some(4)] {
        let (mut writer, pool) = (Busy(&other, 0), other.clone());
        let list = queens::List::new(Puzzle::new(13).unwrap()).threads(threads);
        let list = list.progress(move |_| pool.install(|| (0..99).into_par_iter().for_each(drop)));
        list.write(queens::Format::Columns, &mut writer).unwrap();
        callers.install(|| list.write(queens::Format::Columns, &mut writer)).unwrap();
        assert_eq!((writer.1 / 2).to_string(), known(13, "all"));
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_way_to_count_a_puzzle_agrees_with_the_naive_solver(puzzle in puzzles(9), rows in 1..10usize, threads in 1..4usize) {
        let (expected, count) = (naive(&puzzle).len() as u128, Count::new(puzzle).threads(threads));
        for simd in Simd::available() {
            for method in [Auto, Backtrack, Checkerboard, Constraint] {
                prop_assert_eq!(total(&count.clone().simd(simd).method(method)), expected);
            }
            prop_assert_eq!(total(&count.clone().simd(simd).split_rows(rows)), expected);
        }
    }

    #[test]
    fn the_methods_agree_on_larger_puzzles(puzzle in puzzles(16)) {
        let count = Count::new(puzzle);
        prop_assert_eq!(total(&count.clone().method(Checkerboard)), total(&count.method(Backtrack)));
    }
}

#[test]
fn the_methods_agree_at_the_largest_sizes() {
    // Most of a known solution is fixed, in a pattern that leaves every edge of the masks in play.
    for n in [27, 28, 31, 32] {
        let columns = known(n, "first").split(' ').map(|column| column.parse::<u32>().unwrap());
        for offset in 0..2 {
            let fixed = (0..)
                .zip(columns.clone())
                .filter(|(row, _)| (row + offset) % 5 % 2 == 1 || (8..14).contains(row));
            let count = Count::new(Puzzle::new(n).unwrap().with_queens(fixed).unwrap());
            let expected = total(&count.clone().method(Backtrack));
            assert!(expected > 0);
            assert_eq!(total(&count.method(Checkerboard)), expected, "n = {n}");
        }
    }
}

#[test]
fn the_counts_for_each_top_queen_add_up() {
    let with_queen = |column| {
        Count::new(Puzzle::new(17).unwrap().with_queens([(0, column)]).unwrap()).method(Checkerboard)
    };
    assert_eq!((0..17).map(|column| total(&with_queen(column))).sum::<u128>().to_string(), known(17, "all"));
}

#[test]
fn a_count_uses_the_callers_pool() {
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        for method in [Backtrack, Checkerboard] {
            let counted = pool.install(|| empty(15).method(method).run()).unwrap();
            assert_eq!((counted.total(), counted.setup.threads), (known(15, "all").parse().ok(), threads));
        }
    }
    // A busy machine may hold even a small count up for so long that it calls for threads.
    assert!((0..100).any(|_| empty(8).run().unwrap().setup.threads == 1), "a small count starts no threads");
    let line = run(queens("count 17 --json").env("RAYON_NUM_THREADS", "5")).ok();
    assert!(line.contains("\"threads\":5"), "outside a pool, it uses rayon's global one: {line}");
}

#[test]
fn a_long_count_reports_progress_and_can_be_cancelled() {
    for count in [empty(23), empty(32).method(Backtrack)] {
        let (cancel, seen) = (Cancel::new(), Arc::new(Mutex::new(Vec::new())));
        let (switch, shares) = (cancel.clone(), seen.clone());
        let count = count.cancel(cancel).progress(move |progress| {
            let mut shares = shares.lock().unwrap();
            shares.extend(progress.remaining.map(|_| progress.done));
            if shares.len() == 3 {
                switch.cancel();
            }
        });
        assert!(matches!(count.run(), Err(Error::Cancelled)));
        let shares = seen.lock().unwrap();
        assert!(shares.is_sorted() && shares[0] > 0.0 && shares[2] < 0.5, "{shares:?}");
    }
}

#[test]
fn ranges_and_json() {
    assert_eq!(run(&mut queens("count 8..10")).ok(), "8 92\n9 352\n10 724\n");
    assert_eq!(run(&mut queens("count 8..8 --unique")).ok(), "8 12\n");
    let line: serde_json::Value =
        run(&mut queens("count 9 --json -j 2 --split-rows 1")).ok().parse().unwrap();
    let fields = ["n", "count", "method", "threads", "device", "resumed"].map(|name| line[name].to_string());
    assert_eq!(fields, ["9", "\"352\"", "\"backtrack\"", "2", "\"cpu\"", "false"]);
    assert!(line["seconds"].is_f64());
}

#[test]
fn an_estimate_is_never_a_bare_number_and_touches_no_checkpoint() {
    let state = tempfile::tempdir().unwrap();
    for options in ["0", "3 --method checkerboard", "12 --unique", "14 --method backtrack", "16 --shard 1/3"]
    {
        let estimate = |json| {
            run(queens(&format!("count {options} --estimate {json}")).env("XDG_STATE_HOME", state.path()))
                .ok()
        };
        assert!(estimate("").starts_with("about "));
        let line: serde_json::Value = estimate("--json").parse().unwrap();
        assert!(
            line["estimated_seconds"].is_f64()
                && line["memory_bytes"].is_u64()
                && line.get("count").is_none(),
            "{line}"
        );
    }
    assert!(common::names_in(state).is_empty());
}

/// The factors are wide enough for any load on the machine.
#[test]
fn an_estimate_has_the_size_of_its_count() {
    let estimate = |count: Count| count.threads(1).estimate().unwrap();
    for count in [empty(18).method(Checkerboard), empty(15).method(Backtrack)] {
        let runs = (0..3).map(|_| count.clone().threads(1).run().unwrap().elapsed.as_secs_f64());
        let estimates = (0..3).map(|_| estimate(count.clone()).seconds);
        let ratio = estimates.fold(f64::MAX, f64::min) / runs.fold(f64::MAX, f64::min);
        assert!((0.05..20.0).contains(&ratio), "{ratio}");
    }
    let (small, large) = (estimate(empty(12).method(Checkerboard)), estimate(empty(20)));
    assert!(small.seconds > 0.0 && large.seconds > small.seconds && large.memory > small.memory);
    assert!(estimate(empty(20).shard(queens::Shard::new(0, 200).unwrap())).seconds < large.seconds / 2.0);
}

#[test]
fn bad_arguments_get_one_line() {
    let lacking = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
    for (arguments, cause) in [
        ("count -3", "from 0 up"),
        ("count eight", "from 0 up"),
        ("count 8.5", "from 0 up"),
        ("count 33", "limit of 32"),
        ("count 8..33", "limit of 32"),
        ("count 99999999999999999999999", "past the limit"),
        ("count 12..8", "reversed"),
        ("count", "board size"),
        ("count 8 -j 0", "from 1 up"),
        ("count 8 -j 100000", "limit of 4096"),
        (&format!("count 8 --simd {lacking}"), "this processor lacks"),
        ("count 8 --split-rows 0", "from 1 up"),
        ("count 8 --split-rows 2 --method checkerboard", "only backtracking"),
        ("count 8 --unique --queen 0,0", "empty board"),
        ("count 4..8 --queen 5,5", "off the 4 by 4 board"),
        ("count 8..9 --checkpoint x.json", "not for a range"),
        ("count 8 --shard 0/2", "--checkpoint"),
        ("count 8 --shard 2/2 --checkpoint x.json", "the last is 1/2"),
        ("count 8 --estimate --checkpoint x.json", "cannot be used with"),
    ] {
        run(&mut queens(arguments)).refused(cause);
    }
}
