//! Listings, to every kind of reader.

use std::hint::black_box;

use crate::measure::{lead, megabytes, queens, ratio, report, seconds, shell, speed_up};

pub(crate) fn text() {
    lead("list 16 --format columns -j 2", ("plain", "list 16"), 1, 12.0);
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
