//! Finding and checking single boards.

use std::path::Path;
use std::process::Stdio;

use crate::measure::{command, megabytes, queens, ratio, report, seconds, shell, time};

/// At ten times n, time may grow as the job does and memory tenfold, each with a tenth more for noise.
fn tenfold(job: impl Fn(u64) -> String, n: u64, growth: f64) {
    let [large, small] = [10 * n, n].map(|n| queens(job(n)));
    ratio(&format!("{}: over a tenth", job(10 * n)), 3, [&large, &small], ..=1.1 * growth);
    let [large, small] = [10 * n, n].map(|n| megabytes(&job(n), ""));
    report(&format!("  and in memory ({large:.0} MB, {small:.0} MB)"), large / small, ..=11.0);
}

pub(crate) fn large() {
    let (repair, construct) =
        ("solve 10000000 --method repair -o board", "solve 100000000 --method construct");
    time(repair, 3);
    report(&format!("{repair}: MB"), megabytes(repair, ""), ..=118.0);
    time(construct, 3);
    report(&format!("{construct}: MB"), megabytes(construct, ""), ..=100.0);
    time("solve 256 --method genetic", 3);
    time("solve 1000 --method genetic", 3);
    let times = (4..=200).map(|n| seconds(1, [&queens(format!("solve {n} --method constraint"))])[0]);
    report("solve 4 to 200 --method constraint: s at worst", times.fold(0.0, f64::max), ..=1.0);
    tenfold(|n| format!("solve {n} --method repair"), 10_000_000, 10.0);
    tenfold(|n| format!("solve {n} --method construct"), 100_000_000, 10.0);
}

pub(crate) fn csplib() {
    let Some(folder) = std::env::var_os("QUEENS_CSPLIB") else { return };
    let answers = std::fs::read_to_string(Path::new(&folder).join("answers.tsv")).unwrap();
    for kind in ["diagonals", "blocked"] {
        let rows: Vec<Vec<_>> = answers
            .lines()
            .filter(|row| row.starts_with(kind))
            .map(|row| row.split('\t').collect())
            .collect();
        let solve_all = || {
            for row in &rows {
                let mut solve = command("solve -j 2");
                solve.arg("--board").arg(Path::new(&folder).join(row[0])).stderr(Stdio::null());
                solve.args(row[1].parse::<u32>().map(|diagonals| format!("--diagonals={diagonals}")));
                assert_eq!(solve.status().unwrap().code(), Some(i32::from(row[2] == "no")), "{row:?}");
            }
        };
        report(&format!("{} {kind} instances: s", rows.len()), seconds(3, [&solve_all])[0], ..);
    }
}

pub(crate) fn check() {
    shell("for n in 10000000 100000000; do $Q solve $n --seed 1 -q -o $n; done; $Q list 14 -o all")();
    time("check 10000000", 3);
    time("check --all all", 3);
    // Its job is its input, in which each number has one more digit too.
    let bytes = |file| std::fs::metadata(file).unwrap().len() as f64;
    tenfold(|n| format!("check {n}"), 10_000_000, bytes("100000000") / bytes("10000000"));
}
