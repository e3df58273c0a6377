//! Keeping every core busy, here and on a machine that is not here.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use queens::{Count, Error, Puzzle, Shard, Span};

use crate::measure::{queens, ratio, report};

const CORES: usize = 128;

pub(crate) fn one_subtree() {
    // A count turns the first puzzle, which then has many subtrees. The second has one however it is turned.
    for puzzle in ["18 --queen 0,3", "22 --queen 0,3 --queen 21,7 --queen 5,0 --queen 9,21"] {
        let count = format!("count {puzzle} --split-rows 1");
        let [one, two] = [1, 2].map(|threads| queens(format!("{count} -j {threads}")));
        ratio(&format!("{count}: speed-up on 2"), 5, [&one, &two], 1.8..);
    }
}

pub(crate) fn whole_count() {
    let count = Count::new(Puzzle::new(22).unwrap());
    predict("count 22", &count, CORES).unwrap();
}

pub(crate) fn one_shard() {
    // Where memory is short, a smaller shard on as many fewer cores gives each of them the same work.
    for fewer in [1, 2, 4, 8] {
        let shard = Shard::new(0, 1000 * fewer as u32).unwrap();
        let count = Count::new(Puzzle::new(26).unwrap());
        let count = count.shard(shard).checkpoint(format!("predicted{fewer}")).fresh(true);
        match predict(&format!("count 26 --shard {shard}"), &count, CORES / fewer) {
            Err(Error::TooLarge(_)) => {}
            outcome => return outcome.unwrap(),
        }
    }
}

/// Runs `count` on a thread for each of `cores`, however few cores there are here, so that it is cut into the
/// tasks that such a machine would have. Their processor times are then dealt to that many cores.
fn predict(what: &str, count: &Count, cores: usize) -> queens::Result<()> {
    let tasks = |threads| count.clone().threads(threads).timeline(true).run().map(|counted| counted.timeline);
    let work = |tasks: &[Span]| tasks.iter().map(|task| task.processor_time).sum::<Duration>();
    let (mut many, few) = (tasks(cores)?, tasks(2)?);
    many.sort_by_key(|task| task.start);
    let serial = few.iter().map(|task| task.start).min().unwrap();
    let mut free_at = BinaryHeap::from(vec![Reverse(serial); cores]);
    many.iter().for_each(|task| free_at.peek_mut().unwrap().0 += task.processor_time);
    let paid = free_at.into_iter().map(|end| end.0).max().unwrap() * cores as u32;

    let what = format!("{what} on {cores} cores, predicted");
    report(
        &format!("{what}: the share of their time that is busy"),
        work(&many).div_duration_f64(paid),
        0.9..,
    );
    report(&format!("{what}: work, over that on 2 threads"), work(&many).div_duration_f64(work(&few)), ..);
    report(&format!("{what}: efficiency"), work(&few).div_duration_f64(paid), 0.9..);
    Ok(())
}
