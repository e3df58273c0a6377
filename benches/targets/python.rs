//! The Python package, against the command.

use std::path::Path;
use std::process::Command;

use crate::measure::{queens, report, seconds};

pub(crate) fn calls() {
    let Some(python) = std::env::var_os("QUEENS_PYTHON") else { return };
    let python = Path::new(&python);
    report("count(8): microseconds", 1e6 * seconds_a_call(python, "count(8)", 100_000), ..=20.0);
    for (call, arguments, rounds, most) in
        [("count(20)", "count 20", 5, 1.05), ("solutions(15)", "list 15 --format columns", 15, 1.5)]
    {
        let round = |_| seconds_a_call(python, call, 1) / seconds(1, [&queens(arguments)])[0];
        let mut ratios: Vec<_> = (0..rounds).map(round).collect();
        ratios.sort_by(f64::total_cmp);
        report(&format!("{call} over {arguments}"), ratios[rounds / 2], ..=most);
    }
}

/// The mean time of `call` in a new interpreter, once the imports are done.
fn seconds_a_call(python: &Path, call: &str, times: u32) -> f64 {
    let script = format!(
        "import timeit; print(timeit.timeit('fq.{call}', 'import numpy, fastqueens as fq', number={times}))"
    );
    let ran = Command::new(python).args(["-c", &script]).output().unwrap();
    assert!(ran.status.success(), "{ran:?}");
    String::from_utf8(ran.stdout).unwrap().trim().parse::<f64>().unwrap() / f64::from(times)
}
