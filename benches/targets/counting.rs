//! Counts of up to a few seconds.

use std::hint::black_box;
use std::process::{Command, Stdio};

use queens::{Count, Puzzle, Scale, Schedule, Simd};

use crate::measure::{QUEENS, command, queens, ratio, report, seconds, shell, speed_up, succeed, time};

/// The exit code of `timeout` when the time runs out.
const TIMED_OUT: i32 = 124;

pub(crate) fn by_default() {
    for (n, rounds) in [(19, 7), (20, 5), (21, 3)] {
        time(&format!("count {n} -j 2"), rounds);
    }
    speed_up("count 19", 9);
    speed_up("count 20", 5);
}

pub(crate) fn backtrack() {
    let [backtrack, checkerboard] =
        ["backtrack", "checkerboard"].map(|method| queens(format!("count 17 --method {method} -j 2")));
    ratio("count 17: backtrack over checkerboard", 3, [&backtrack, &checkerboard], ..);
    speed_up("count 17 --method backtrack", 7);
}

pub(crate) fn scale() {
    report("scale 17: s", seconds(1, [&queens("scale 17")])[0], ..=30.0);
    // The deeper split has 9,844 tasks to time.
    for (rows, threads) in [(2, 1), (2, 2), (4, 1), (4, 2)] {
        let count = Count::new(Puzzle::new(16).unwrap()).split_rows(rows).threads(threads);
        let plain = || drop(count.run().unwrap());
        let mut ratios = Vec::new();
        let record = |run: &queens::Measurement| {
            if run.threads == threads {
                ratios.push(run.time.as_secs_f64() / seconds(1, [&plain])[0]);
            }
            Ok(())
        };
        let scale = Scale::new(16..=16).splits([rows]).schedules([Schedule::Steal]).thread_counts([threads]);
        scale.repeats(21).run(record).unwrap();
        ratios.sort_by(f64::total_cmp);
        let what = format!("scale 16 --split-rows {rows} -j {threads}: a run, over the same count alone");
        report(&what, ratios[ratios.len() / 2], ..=1.02);
    }
}

pub(crate) fn vectors() {
    let has = |simd| Simd::available().any(|other| other == simd);
    for (simd, most) in [(Simd::Avx2, 2.5), (Simd::Portable, 8.0)].into_iter().filter(|_| has(Simd::Avx512)) {
        let [narrow, wide] = [simd, Simd::Avx512].map(|simd| queens(format!("count 20 -j 2 --simd {simd}")));
        ratio(&format!("count 20: {simd} over avx512"), 3, [&narrow, &wide], ..=most);
    }
    let [portable, best] =
        [Simd::Portable, Simd::Auto].map(|simd| queens(format!("count 16 --method backtrack --simd {simd}")));
    ratio("count 16 --method backtrack: portable over the widest", 3, [&portable, &best], ..);
}

pub(crate) fn options() {
    for (n, rounds) in [(8, 301), (12, 301), (14, 301), (16, 101), (18, 21), (20, 5)] {
        let [unique, all] = ["--unique", ""].map(|option| queens(format!("count {n} {option}")));
        ratio(&format!("count {n}: with --unique over without"), rounds, [&unique, &all], ..=1.1);
    }
    ratio(
        "count 20: with --queen 0,3 over without",
        5,
        [&queens("count 20 --queen 0,3"), &queens("count 20")],
        ..=1.0,
    );
}

/// The worst that `auto` does against the faster method, over sizes and kinds of puzzle.
pub(crate) fn auto() {
    let scattered = |n: u32, percent: u32| {
        let squares =
            (0..n * n).filter(move |square| (square + n).wrapping_mul(2_654_435_761) / 1024 % 100 < percent);
        squares.map(move |square| format!(" --block {},{}", square / n, square % n)).collect::<String>()
    };
    let fixed = |n: u32, count: u32| {
        let solution = queens::Solve::new(Puzzle::new(n as usize).unwrap()).seed(1).run().unwrap();
        let rows = (0..count.min(n)).map(|queen| queen * n / count.min(n));
        rows.map(|row| {
            format!(" --queen {row},{}", solution.as_ref().map_or(0, |board| board.columns()[row as usize]))
        })
        .collect::<String>()
    };
    let kinds: [(&str, &dyn Fn(u32) -> String); 7] = [
        ("empty", &|_| String::new()),
        ("1 queen", &|n| fixed(n, 1)),
        ("3 queens", &|n| fixed(n, 3)),
        ("6 queens", &|n| fixed(n, 6)),
        ("20% blocked", &|n| scattered(n, 20)),
        ("45% blocked", &|n| scattered(n, 45)),
        ("65% blocked", &|n| scattered(n, 65)),
    ];
    for (kind, options) in kinds {
        let against_best = |n: u32| {
            let count = |method: &str| format!("count {n}{} --method {method}", options(n));
            // A method that is still running after this long is not the faster one, or is the one chosen.
            let is_quick = |method: &&str| {
                let mut timed = Command::new("timeout");
                let ran = timed.args(["1", QUEENS]).args(count(method).split(' ')).output().unwrap();
                assert!(ran.status.success() || ran.status.code() == Some(TIMED_OUT), "{ran:?}");
                ran.status.success()
            };
            let quick: Vec<_> =
                ["backtrack", "checkerboard", "constraint"].into_iter().filter(is_quick).collect();
            let auto_over = |method: &str| {
                // On a board with no solution, the fixed queens clash, and stderr says so.
                let jobs = [count("auto"), count(method)]
                    .map(|arguments| move || succeed(command(&arguments).stderr(Stdio::null())));
                let rounds = (0.15 / seconds(1, [&jobs[1]])[0]) as usize;
                let [auto, other] = seconds(rounds.clamp(3, 61), [&jobs[0], &jobs[1]]);
                auto / other
            };
            (quick.into_iter().map(auto_over).fold(0.0, f64::max), n)
        };
        let (worst, n) = (1..=21).map(against_best).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        report(&format!("{kind}: auto over the faster method, worst at n = {n}"), worst, ..=1.2);
    }
}

pub(crate) fn small() {
    shell("$Q solve 8 -o board")();
    for arguments in ["count 8", "list 8", "solve 8", "check board"] {
        report(&format!("{arguments}: ms"), 1e3 * seconds(301, [&queens(arguments)])[0], ..=3.0);
    }
    let calls: [(&str, &dyn Fn()); 3] = [
        ("count(8)", &|| assert_eq!(queens::count(black_box(8)).unwrap(), 92)),
        ("solutions(8).count()", &|| assert_eq!(queens::solutions(black_box(8)).unwrap().count(), 92)),
        ("solve(8)", &|| assert!(queens::solve(black_box(8)).unwrap().is_some())),
    ];
    for (call, job) in calls {
        report(&format!("{call}: microseconds"), 1e6 * seconds(10_001, [job])[0], ..=100.0);
    }
}
