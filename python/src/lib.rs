//! The native half of `fastqueens`. fastqueens/__init__.py has the public functions and their documentation.

mod arguments;
mod errors;
mod listing;
mod runner;

use std::cell::OnceCell;
use std::ffi::OsString;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use queens::{Count, MAX_SEARCH_SIZE, Solve};

use arguments::{Puzzle, whole};
use errors::raise;
use runner::Runner;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::errors::GaveUp;
    #[pymodule_export]
    use super::listing::Listing;
    #[pymodule_export]
    use super::{Puzzle, batch_size, command, count, is_solution, solve};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

#[pyfunction]
fn count(
    py: Python<'_>,
    puzzle: &Puzzle,
    unique: bool,
    threads: Option<Bound<'_, PyAny>>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Option<u128>> {
    let runner = Runner::new(puzzle, threads, progress)?;
    let count = Count::new(puzzle.searchable()?).unique(unique);
    let count = runner.observe(count.threads(runner.job_threads()).cancel(runner.cancel()), Count::progress);
    let total = runner.run(py, || count.run())?.total();
    runner.report_done(py)?;
    Ok(total)
}

#[pyfunction]
fn solve<'py>(
    py: Python<'py>,
    puzzle: &Puzzle,
    seed: Option<Bound<'_, PyAny>>,
    timeout: Option<Bound<'_, PyAny>>,
    threads: Option<Bound<'_, PyAny>>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Option<Bound<'py, PyArray1<u32>>>> {
    let runner = Runner::new(puzzle, threads, progress)?;
    let solve = Solve::new(puzzle.inner.clone())
        .seed(seed.map(|seed| whole("seed", &seed, 0..=u64::MAX)).transpose()?)
        .timeout(timeout.map(|seconds| arguments::timeout(&seconds)).transpose()?);
    let solve = runner.observe(solve.threads(runner.job_threads()).cancel(runner.cancel()), Solve::progress);
    let solution = runner.run(py, || solve.run())?;
    runner.report_done(py)?;
    Ok(solution.map(|solution| Vec::from(solution).into_pyarray(py)))
}

#[pyfunction]
fn is_solution(py: Python<'_>, columns: PyReadonlyArray1<'_, u32>, puzzle: &Puzzle) -> PyResult<bool> {
    let columns = columns.as_slice()?;
    // A pool would take longer to start than most boards do to check.
    py.detach(|| {
        let interruption = OnceCell::new();
        let goes_on =
            || Python::attach(|py| py.check_signals()).map_err(|error| interruption.set(error)).is_ok();
        let verdict = puzzle.inner.is_solved_by(columns, goes_on);
        verdict.map_err(|error| interruption.into_inner().unwrap_or_else(|| raise(error)))
    })
}

#[pyfunction]
fn batch_size(size: &Bound<'_, PyAny>) -> PyResult<usize> {
    whole("size", size, 1..=isize::MAX as usize / MAX_SEARCH_SIZE)
}

/// Runs the `queens` command, and returns its exit code.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| queens::cli::run(arguments))
}
