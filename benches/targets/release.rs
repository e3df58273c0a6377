//! Everyday jobs against the last release, which none may be slower than.

use crate::measure::{QUEENS, ratio, release, run_as, shell};

/// Arguments, and the rounds that steady their time.
const JOBS: [(&str, usize); 21] = [
    ("count 8", 301),
    ("count 14", 101),
    ("count 16", 51),
    ("count 18", 11),
    ("count 17 --method backtrack", 3),
    ("count 18 --unique", 11),
    ("list 8", 301),
    ("list 16 --format columns", 5),
    ("list 16 --format board", 5),
    ("list 16 --format jsonl", 5),
    ("list 16 --unique", 7),
    ("list 28 --limit 1", 21),
    ("list 18 --skip 600000000 --limit 1", 3),
    ("solve 8", 301),
    ("solve 100000000 --method construct", 3),
    ("solve 10000000 --method repair", 7),
    ("solve 1000 --method genetic", 21),
    ("solve 200 --method constraint", 101),
    ("check 8", 301),
    ("check 10000000", 9),
    ("check --all all", 5),
];

pub(crate) fn everyday_jobs() {
    let Some(release) = release() else { return println!("  left out: QUEENS_RELEASE is not set") };
    shell("for n in 8 10000000; do $Q solve $n --seed 1 -q -o $n; done; $Q list 14 -q -o all")();
    for (arguments, rounds) in JOBS {
        let [now, before] = [QUEENS, &release].map(|program| run_as(program, arguments));
        ratio(&format!("{arguments}: over the release"), rounds, [&now, &before], ..=1.03);
    }
}
