//! A listing, copied into NumPy arrays.

use std::process;

use numpy::PyReadwriteArray2;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use queens::{Error, List, Solutions};

use crate::arguments::{self, Puzzle, whole};
use crate::errors::raise;
use crate::runner::Runner;

#[pyclass]
pub(crate) struct Listing {
    #[pyo3(get)]
    n: usize,
    list: List,
    runner: Runner,
    skip: u128,
    limit: Option<u128>,
    /// The boards that the caller has had. After an interruption or a fork, the listing starts again past them.
    taken: u128,
    under_way: Option<UnderWay>,
}

/// Solutions, and the process that may use them.
struct UnderWay {
    solutions: Option<Solutions>,
    process: u32,
}

/// In a forked child, dropping them would wait for a thread that only the parent has.
impl Drop for UnderWay {
    fn drop(&mut self) {
        if self.process != process::id() {
            std::mem::forget(self.solutions.take());
        }
    }
}

#[pymethods]
impl Listing {
    #[new]
    fn new(
        puzzle: &Puzzle,
        unique: bool,
        skip: &Bound<'_, PyAny>,
        limit: Option<Bound<'_, PyAny>>,
        shard: Option<Bound<'_, PyAny>>,
        threads: Option<Bound<'_, PyAny>>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let runner = Runner::new(puzzle, threads, progress)?;
        let list = List::new(puzzle.searchable()?).unique(unique).threads(runner.job_threads());
        // An empty listing shows at once whether these options go together.
        list.clone().threads(1).limit(0).iter().map_err(raise)?;
        Ok(Self {
            n: puzzle.inner.size(),
            list: list.shard(shard.map(|shard| arguments::shard(&shard)).transpose()?),
            runner,
            skip: whole("skip", skip, 0..=u128::MAX)?,
            limit: limit.map(|limit| whole("limit", &limit, 0..=u128::MAX)).transpose()?,
            taken: 0,
            under_way: None,
        })
    }

    /// The number of boards, if that many of this size fit in memory.
    fn count_to_store(&self, py: Python<'_>, bytes_a_board: usize) -> PyResult<usize> {
        let counted = self.runner.run(py, || Ok(self.rest().count_to_store(bytes_a_board)))?;
        counted.map_err(|error| match error {
            Error::TooLarge(reason) => PyMemoryError::new_err(format!(
                "{reason}; fastqueens.batches gives them a part at a time, and limit= only the first"
            )),
            other => raise(other),
        })
    }

    /// Writes the next boards into `array`, and returns how many there were.
    fn fill(&mut self, py: Python<'_>, mut array: PyReadwriteArray2<'_, u8>) -> PyResult<usize> {
        let mut under_way = match self.under_way.take() {
            Some(under_way) if under_way.process == process::id() => under_way,
            _ => {
                self.runner.renew();
                UnderWay { solutions: None, process: process::id() }
            }
        };
        let columns = array.as_slice_mut()?;
        let boards = self.runner.run(py, || match &mut under_way.solutions {
            Some(solutions) => solutions.fill(columns),
            none => none.insert(self.runner.observe(self.rest(), List::progress).iter()?).fill(columns),
        })?;
        self.runner.look(py)?;
        self.taken += boards as u128;
        self.under_way = Some(under_way);
        Ok(boards)
    }

    fn report_done(&self, py: Python<'_>) -> PyResult<()> {
        self.runner.report_done(py)
    }
}

impl Listing {
    fn rest(&self) -> List {
        let list = self.list.clone().cancel(self.runner.cancel());
        list.skip(self.skip.saturating_add(self.taken)).limit(self.limit.map(|limit| limit - self.taken))
    }
}
