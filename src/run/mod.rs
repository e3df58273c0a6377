//! How independent pieces of work run. This module knows nothing of queens.

mod cancel;
mod pool;
mod progress;

pub use cancel::Cancel;
pub(crate) use pool::Pool;
pub use pool::{MAX_THREADS, default_threads};
pub(crate) use progress::Observer;
pub use progress::Progress;
