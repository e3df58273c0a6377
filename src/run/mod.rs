//! How independent pieces of work run. This module knows nothing of queens.

mod cancel;
mod pool;

pub use cancel::Cancel;
pub(crate) use pool::Pool;
pub use pool::{MAX_THREADS, default_threads};
