//! What long counts rely on: checkpoints, shards and projections.

use std::sync::{Arc, Mutex};

use queens::{Cancel, Count, Puzzle, Shard};

use crate::measure::{megabytes, queens, ratio, report, seconds, shell};

fn empty(n: usize) -> Count {
    Count::new(Puzzle::new(n).unwrap()).threads(2)
}

pub(crate) fn checkpoints() {
    // Noise hides a hundredth of a run, so a short count shows what the saves themselves cost too.
    for (n, rounds) in [(20, 15), (16, 201)] {
        let [saved, unsaved] =
            ["--fresh --checkpoint", "#"].map(|option| shell(format!("$Q count {n} -j 2 {option} saved{n}")));
        let [saved, unsaved] = seconds(rounds, [&saved, &unsaved]);
        match n {
            20 => report("count 20: with a checkpoint over without", saved / unsaved, ..=1.01),
            _ => report("count 16: ms that a checkpoint adds", 1e3 * (saved - unsaved), ..),
        }
    }
}

pub(crate) fn shards() {
    let shard = |index| queens(format!("count 21 -j 2 --shard {index}/8 --checkpoint shard{index}"));
    let (whole, mut times) = (queens("count 21 -j 2"), Vec::new());
    let [before] = seconds(1, [&whole]);
    (0..8).for_each(|index| times.extend(seconds(1, [&shard(index)])));
    let (total, [after]) = (times.iter().sum::<f64>(), seconds(1, [&whole]));
    report(
        "count 21 in 8 shards: the longest over the mean",
        times.iter().fold(0.0, |a, &b| b.max(a)) * 8.0 / total,
        ..=1.25,
    );
    report("count 21 in 8 shards: all of them over one run", 2.0 * total / (before + after), ..=1.15);

    for count in [1000, 10_000] {
        std::fs::create_dir(format!("of{count}")).unwrap();
        for index in 0..count {
            empty(17)
                .threads(1)
                .shard(Shard::new(index, count).unwrap())
                .checkpoint(format!("of{count}/{index}"))
                .run()
                .unwrap();
        }
    }
    ratio(
        "merge: 10,000 shards over 1,000",
        5,
        [&shell("$Q merge of10000/*"), &shell("$Q merge of1000/*")],
        ..=10.0,
    );
    report("status of 10,000 shards: s", seconds(5, [&shell("$Q status of10000/*")])[0], ..=1.0);
    report("merge of 10,000 shards: MB", megabytes("merge of10000/*", ""), ..);
}

pub(crate) fn projections() {
    for n in [20, 21, 22] {
        let (estimate, totals) = (empty(n).estimate().unwrap(), Arc::new(Mutex::new(Vec::new())));
        let seen = totals.clone();
        let observe = move |progress: queens::Progress| {
            seen.lock()
                .unwrap()
                .extend(progress.remaining.map(|left| (progress.elapsed, progress.elapsed + left)));
        };
        let time = empty(n).progress(observe).run().unwrap().elapsed;
        report(
            &format!("count {n}: the estimate over the time"),
            estimate.seconds / time.as_secs_f64(),
            0.75..=1.25,
        );
        let totals = totals.lock().unwrap();
        let errors = totals
            .iter()
            .filter(|seen| seen.0 >= time / 5)
            .map(|seen| (seen.1.div_duration_f64(time) - 1.0).abs());
        report(
            &format!("count {n}: the bar's worst error from a fifth of the way"),
            errors.fold(0.0, f64::max),
            ..=0.25,
        );
    }
    for n in 23..=32 {
        let started = std::time::Instant::now();
        let estimate = empty(n).estimate().unwrap();
        let (hours, percent, memory) =
            (estimate.seconds / 3600.0, 100.0 * estimate.uncertainty, estimate.memory / 1_000_000);
        let what =
            format!("count {n} --estimate ({hours:.2} hours +-{percent:.0}%, {memory} MB): s to answer");
        report(&what, started.elapsed().as_secs_f64(), ..=if n <= 24 { 10.0 } else { 120.0 });
    }
}

/// The times left that a count shows in its first minute, against `--estimate`.
pub(crate) fn first_projections() {
    for n in 24..=30 {
        let (cancel, totals) = (Cancel::new(), Arc::new(Mutex::new(Vec::new())));
        let (seen, count) = (totals.clone(), empty(n).cancel(cancel.clone()));
        let observe = move |progress: queens::Progress| {
            seen.lock()
                .unwrap()
                .extend(progress.remaining.map(|left| (progress.elapsed + left).as_secs_f64()));
            if progress.elapsed.as_secs() >= 60 {
                cancel.cancel();
            }
        };
        count.progress(observe).run().unwrap_err();
        let (totals, estimate) = (totals.lock().unwrap(), empty(n).estimate().unwrap().seconds);
        let worst = totals.iter().map(|total| (total / estimate).max(estimate / total)).reduce(f64::max);
        match worst {
            Some(worst) => {
                report(&format!("count {n}: the bar's worst factor from the estimate"), worst, ..=2.0)
            }
            None => println!("  count {n}: the bar shows no time in its first minute"),
        }
    }
}

pub(crate) fn stop() {
    shell("XDG_STATE_HOME=$PWD timeout 45 $Q count 28 -j 2 --quiet; [ $? = 124 ]")();
    let files = std::fs::read_dir("queens").unwrap().map(|entry| entry.unwrap().path());
    let [status] = &queens::status(files).unwrap()[..] else { panic!("one job saved itself") };
    let kept = status.core_seconds_left.unwrap() * status.done;
    report("count 28 stopped after 45 s: seconds of each thread's work that are kept", kept / 2.0, 15.0..);
}
