//! Python's values as the library's, or a `TypeError` or `ValueError` that names the argument.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::time::Duration;

use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBool;
use queens::{MAX_SEARCH_SIZE, MAX_SIZE, Shard, Square};

use crate::errors::raise;

/// A board with its fixed queens and blocked squares.
#[pyclass(frozen)]
pub(crate) struct Puzzle {
    pub(crate) inner: queens::Puzzle,
}

#[pymethods]
impl Puzzle {
    #[new]
    fn new(n: &Bound<'_, PyAny>, queens: &Bound<'_, PyAny>, blocked: &Bound<'_, PyAny>) -> PyResult<Self> {
        let empty = queens::Puzzle::new(whole("n", n, 0..=MAX_SIZE)?).map_err(raise)?;
        let fixed = empty.with_queens(squares("queens", queens)?).map_err(raise)?;
        Ok(Self { inner: fixed.with_blocked(squares("blocked", blocked)?).map_err(raise)? })
    }
}

impl Puzzle {
    /// The puzzle, if it is small enough to count and list.
    pub(crate) fn searchable(&self) -> PyResult<queens::Puzzle> {
        match self.inner.size() {
            ..=MAX_SEARCH_SIZE => Ok(self.inner.clone()),
            n => Err(PyValueError::new_err(format!(
                "n = {n} is past the limit of {MAX_SEARCH_SIZE} for counting and listing; solve takes larger boards"
            ))),
        }
    }
}

/// A whole number in `range`, of Python's or NumPy's.
pub(crate) fn whole<T>(name: &str, value: &Bound<'_, PyAny>, range: RangeInclusive<T>) -> PyResult<T>
where
    T: TryFrom<u128> + PartialOrd + Display,
{
    let number = match value.extract::<u128>() {
        Ok(number) if !value.is_instance_of::<PyBool>() => T::try_from(number).ok(),
        Err(error) if error.is_instance_of::<PyOverflowError>(value.py()) => None,
        _ => return Err(wrong_type(name, "a whole number", value)),
    };
    number.filter(|number| range.contains(number)).ok_or_else(|| {
        PyValueError::new_err(format!(
            "{name} must be from {} to {}, not {value}",
            range.start(),
            range.end()
        ))
    })
}

pub(crate) fn timeout(value: &Bound<'_, PyAny>) -> PyResult<Duration> {
    match value.extract::<f64>().map_err(|_| wrong_type("timeout", "a number of seconds", value))? {
        seconds if seconds > 0.0 => Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)),
        _ => Err(PyValueError::new_err(format!("timeout must be above 0 seconds, not {value}"))),
    }
}

pub(crate) fn shard(value: &Bound<'_, PyAny>) -> PyResult<Shard> {
    let [index, count] = pair("shard", ["index", "count"], value)?;
    Shard::new(index, count).map_err(raise)
}

fn squares(name: &str, value: &Bound<'_, PyAny>) -> PyResult<Vec<Square>> {
    let items = value.try_iter().map_err(|_| wrong_type(name, "a list of (row, column) pairs", value))?;
    let each = format!("each of {name}");
    items
        .map(|item| pair(&each, ["row", "column"], &item?).map(|[row, column]| Square::new(row, column)))
        .collect()
}

fn pair(name: &str, parts: [&str; 2], value: &Bound<'_, PyAny>) -> PyResult<[u32; 2]> {
    match value.extract::<Vec<Bound<'_, PyAny>>>().as_deref() {
        Ok([first, second]) => {
            Ok([whole(parts[0], first, 0..=u32::MAX)?, whole(parts[1], second, 0..=u32::MAX)?])
        }
        _ => Err(wrong_type(name, &format!("a pair ({}, {})", parts[0], parts[1]), value)),
    }
}

fn wrong_type(name: &str, expected: &str, value: &Bound<'_, PyAny>) -> PyErr {
    PyTypeError::new_err(format!("{name} must be {expected}, not {value:?}"))
}
