//! Slides against release 0.1.0, which counted by the checkerboard method.

use crate::measure::{Job, QUEENS, megabytes, ratio, release, report, run_as};

/// `count` on two threads by 0.1.0 if `QUEENS_RELEASE` names it, or else by today's checkerboard method.
fn before(arguments: &str) -> Job {
    match release() {
        Some(release) => count(&release, arguments),
        None => count(QUEENS, &format!("{arguments} --method checkerboard")),
    }
}

fn count(program: &str, arguments: &str) -> Job {
    let count = run_as(program, &format!("count {arguments} -j 2 --checkpoint slides"));
    Box::new(move || {
        count();
        std::fs::remove_file("slides").unwrap();
    })
}

fn compare(arguments: &str, rounds: usize, least: f64) {
    let what = format!("count {arguments}: lead over the checkerboard method");
    ratio(&what, rounds, [&before(arguments), &count(QUEENS, arguments)], least..);
}

pub(crate) fn small() {
    for (n, rounds) in [(16, 101), (18, 21), (19, 9), (20, 5), (21, 3)] {
        compare(&n.to_string(), rounds, 0.98);
    }
    compare("20 --queen 0,3", 5, 0.98);
    compare("22", 1, 1.5);
    report("count 22 -j 2: MB", megabytes("count 22 -j 2 --fresh --checkpoint saved22", ""), ..=65.0);
}

/// A shard has the same share of every family, in either method. This takes some hours.
pub(crate) fn large() {
    compare("23", 1, 1.2);
    compare("24", 1, 2.0);
    for (n, shards, least) in [(25, 40, 1.2), (26, 200, 2.0), (27, 500, 1.2), (28, 1000, 2.0)] {
        compare(&format!("{n} --shard {}/{shards}", shards / 3), 1, least);
    }
}

/// Only the proportions bear on the model's choices, so each price is also given in those of a leaf.
pub(crate) fn prices() {
    let prices = queens::measure_prices().unwrap();
    let cycle = prices[0].nanoseconds / prices[0].assumed_cycles;
    for price in prices {
        let queens::Price { step, assumed_cycles, nanoseconds } = price;
        report(
            &format!("{step} ({nanoseconds:.2} ns; the model has {assumed_cycles}): cycles"),
            nanoseconds / cycle,
            ..,
        );
    }
}
