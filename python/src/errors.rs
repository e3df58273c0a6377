//! The library's errors as Python's exceptions.

use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::{PyErr, create_exception};
use queens::Error;

create_exception!(
    fastqueens,
    GaveUp,
    pyo3::exceptions::PyTimeoutError,
    "`solve` ran out of time. This says nothing about whether a solution exists."
);

pub(crate) fn raise(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Invalid(_) => PyValueError::new_err(message),
        // `arguments` has already refused what is past a fixed limit, which leaves memory.
        Error::TooLarge(_) => PyMemoryError::new_err(message),
        Error::GaveUp(_) => GaveUp::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}
