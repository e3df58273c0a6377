//! Slides against release 0.1.0, which counted by the checkerboard method.

use crate::measure::{Job, QUEENS, json_of, megabytes, megabytes_of, ratio, release, report, run_as};

/// The programs to compare, each with the start of its arguments: 0.1.0 if `QUEENS_RELEASE` names it, or else
/// today's checkerboard method, and then today's default.
fn rivals() -> [(String, &'static str); 2] {
    let before =
        release().map_or((QUEENS.into(), "count --method checkerboard"), |release| (release, "count"));
    [before, (QUEENS.into(), "count")]
}

fn compare(arguments: &str, rounds: usize, least: f64) {
    let [before, now] = rivals().map(|(program, count)| -> Job {
        let count = run_as(&program, &format!("{count} {arguments} -j 2 --checkpoint slides"));
        Box::new(move || {
            count();
            std::fs::remove_file("slides").unwrap();
        })
    });
    ratio(&format!("count {arguments}: lead over the checkerboard method"), rounds, [&before, &now], least..);
}

pub(crate) fn small() {
    for (n, rounds) in [(16, 101), (18, 21), (19, 9), (20, 5), (21, 3)] {
        compare(&n.to_string(), rounds, 0.98);
    }
    compare("20 --queen 0,3", 5, 0.98);
    compare("22", 1, 1.5);
    report("count 22 -j 2: MB", megabytes("count 22 -j 2 --fresh --checkpoint saved22", ""), ..=65.0);
}

/// This takes some hours.
pub(crate) fn large() {
    compare("23", 1, 1.2);
    compare("24", 1, 2.0);
}

/// One estimate is too rough to tell, so this adds up those of several shards. Each has the same share of every
/// family, and the two programs take turns.
pub(crate) fn sampled() {
    for (n, shards, least) in [(24, 12, 2.0), (25, 2, 1.2), (26, 3, 2.0), (27, 3, 1.2), (28, 6, 2.0)] {
        let (mut hours, mut variances) = ([0.0; 2], [0.0; 2]);
        for shard in 0..shards {
            for (rival, (program, count)) in rivals().into_iter().enumerate() {
                let json =
                    json_of(&program, &format!("{count} {n} -j 2 --estimate --shard {shard}/{shards}"));
                let own = 2.0 * json["estimated_seconds"].as_f64().unwrap() / 3600.0;
                hours[rival] += own;
                variances[rival] += (own * json["uncertainty"].as_f64().unwrap()).powi(2);
            }
        }
        let [before, now] = [0, 1].map(|rival| {
            format!("{:.4} +-{:.0}%", hours[rival], 100.0 * variances[rival].sqrt() / hours[rival])
        });
        report(&format!("count {n}: lead in core-hours ({before}, {now})"), hours[0] / hours[1], least..);
    }
}

pub(crate) fn memory() {
    let on_two = ["19", "20", "21", "22", "23 --shard 13/40", "24 --shard 83/250"].map(|job| (job, 2));
    let on_many = ["19", "20", "21", "22 --shard 3/16", "23 --shard 13/80"].map(|job| (job, 128));
    for (job, threads) in on_two.into_iter().chain(on_many) {
        let [before, now] = rivals().map(|(program, count)| {
            let peak = megabytes_of(&program, &format!("{count} {job} -j {threads} --checkpoint slides"), "");
            std::fs::remove_file("slides").unwrap();
            peak
        });
        report(&format!("count {job} -j {threads}: MB"), now, ..=before);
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
