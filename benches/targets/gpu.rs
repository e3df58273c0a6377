//! Counting on a GPU.

use queens::{Count, Device, Puzzle, default_threads};

use crate::measure::{baseline_on, queens, ratio, report, seconds};

pub(crate) fn first_card() {
    let count = |n| Count::new(Puzzle::new(n).unwrap()).device(Device::Gpu(vec![0]));
    if let Err(error) = count(8).run() {
        return println!("  left out: {error}");
    }
    for (n, least) in [(22, 1.0), (23, 1.0), (24, 3.0)] {
        let what = format!("count {n} --device gpu:0");
        let ours = queens(format!("{what} --fresh --checkpoint saved{n}"));
        match baseline_on(default_threads(), "checkerboard-gpu", &n.to_string()) {
            Some(theirs) => {
                ratio(&format!("{what}: lead over checkerboard-gpu"), 1, [&theirs, &ours], least..)
            }
            None => report(&format!("{what}: s"), seconds(1, [&ours])[0], ..),
        }
    }
    for n in 26..=28 {
        let estimate = count(n).estimate().unwrap();
        let what =
            format!("count {n} --device gpu:0 --estimate (+-{:.0}%): hours", 100.0 * estimate.uncertainty);
        report(&what, estimate.seconds / 3600.0, ..);
    }
}
