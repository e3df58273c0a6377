//! Listings, to every kind of reader.

use std::hint::black_box;

use rayon::prelude::*;

use crate::measure::{megabytes, queens, ratio, release, report, run_as, seconds, shell, speed_up};

pub(crate) fn text() {
    speed_up("list 16 --format columns", 15);
    for format in ["columns", "board", "json", "jsonl"] {
        let list = format!("list 16 --format {format} --quiet");
        shell(format!("$Q {list} -o boards"))();
        let copy = format!(
            "dd if=/dev/zero bs=1M iflag=count_bytes count={} status=none",
            std::fs::metadata("boards").unwrap().len()
        );
        report(&format!("{format} to nowhere: s"), seconds(3, [&shell(format!("$Q {list}"))])[0], ..);
        for (reader, then) in [("a pipe", "| cat"), ("a file", ">boards")] {
            let [ours, bytes] = [format!("$Q {list}"), copy.clone()]
                .map(|writer| shell(format!("rm -f boards; {writer} {then}")));
            ratio(&format!("{format} to {reader}, over as many zeroes"), 3, [&ours, &bytes], ..);
        }
        shell("rm -f boards")();
    }
}

pub(crate) fn streaming() {
    let iterate = || queens::solutions(16).unwrap().for_each(|solution| _ = black_box(solution.columns()));
    report("solutions(16), every board read: s", seconds(3, [&iterate])[0], ..);
    for arguments in ["16 --unique", "28 --limit 1", "18 --skip 600000000 --limit 1"] {
        report(
            &format!("list {arguments}: s"),
            seconds(3, [&queens(format!("list {arguments}"))])[0],
            ..=3.0,
        );
    }
    report("list 24 | head -3: s", seconds(3, [&shell("$Q list 24 | head -3")])[0], ..=0.5);
    let slowly = "| (for second in 1 2 3; do sleep 1; head -c 100000000; done)";
    report("list 18 into a slow pipe: MB", megabytes("list 18 -j 2", slowly), ..=128.0);
}

pub(crate) fn as_data() {
    let [npy, columns] = ["npy", "columns"].map(|format| queens(format!("list 16 --format {format}")));
    ratio("list 16: npy over columns", 5, [&npy, &columns], ..=1.0);

    let filter_on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        move || {
            // The whole board is read, so that none of the work of making it can be left out.
            let is_cornered = |board: &queens::Solution| black_box(board.columns())[0] == 0;
            assert_eq!(
                pool.install(|| queens::par_solutions(16).unwrap().filter(is_cornered).count()),
                436_228
            );
        }
    };
    let (one, two) = (filter_on(1), filter_on(2));
    let listed = queens("list 16 --format columns -j 2");
    ratio("par_solutions(16) over list 16 --format columns", 5, [&two, &listed], ..=1.0);
    ratio("par_solutions(16): speed-up on 2", 5, [&one, &two], 1.9..);
}

pub(crate) fn parts() {
    for options in ["", " --unique"] {
        let shards: [_; 16] = std::array::from_fn(|index| {
            queens(format!("list 17{options} --format columns --shard {index}/16"))
        });
        let times = seconds(3, shards.each_ref().map(|shard| &**shard));
        let longest = times.into_iter().fold(0.0, f64::max);
        let what = format!("list 17{options} in 16 shards: the longest over the mean");
        report(&what, 16.0 * longest / times.iter().sum::<f64>(), ..=1.25);
    }
    let first = queens("list 24 --shard 700/1000 --limit 1");
    report("list 24 --shard 700/1000 --limit 1: s", seconds(3, [&first])[0], ..=0.5);
}

pub(crate) fn long_skip() {
    let [skip, count] = ["list 20 --skip 30000000000 --limit 1", "count 20"].map(queens);
    let what = "list 20 --skip 30000000000 --limit 1 over";
    let Some(release) = release() else {
        return ratio(&format!("{what} count 20"), 1, [&skip, &count], ..);
    };
    let released = run_as(&release, "count 20");
    let [skip, count, released] = seconds(1, [&skip, &count, &released]);
    report(&format!("{what} count 20 ({skip:.3} s, {count:.3} s)"), skip / count, ..);
    report(&format!("{what} the release's count 20 ({released:.3} s)"), skip / released, ..=10.0);
}
