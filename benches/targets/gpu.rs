//! Counting on a GPU.

use queens::{Count, Device, Puzzle};

use crate::measure::{report, time};

pub(crate) fn first_card() {
    let count = |n| Count::new(Puzzle::new(n).unwrap()).device(Device::Gpu(vec![0]));
    if let Err(error) = count(8).run() {
        return println!("  left out: {error}");
    }
    for n in 22..=24 {
        time(&format!("count {n} --device gpu:0 --fresh --checkpoint saved{n}"), 1);
    }
    for n in 26..=28 {
        let estimate = count(n).estimate().unwrap();
        let what =
            format!("count {n} --device gpu:0 --estimate (+-{:.0}%): hours", 100.0 * estimate.uncertainty);
        report(&what, estimate.seconds / 3600.0, ..);
    }
}
