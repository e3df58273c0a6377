//! Things that the workers who need them build together, each thing once.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::Result;

pub(super) struct Shared<T> {
    slots: Vec<OnceLock<T>>,
    unclaimed: AtomicUsize,
}

impl<T> Shared<T> {
    pub(super) fn new(count: usize) -> Self {
        Self { slots: (0..count).map(|_| OnceLock::new()).collect(), unclaimed: AtomicUsize::new(0) }
    }

    /// Builds those that no other worker has begun, and then waits for the rest.
    pub(super) fn all(
        &self,
        check: impl Fn() -> Result<()>,
        mut build: impl FnMut(usize) -> T,
    ) -> Result<Vec<&T>> {
        let claims = std::iter::repeat_with(|| self.unclaimed.fetch_add(1, Ordering::Relaxed));
        let mut get = |index: usize| check().map(|()| self.slots[index].get_or_init(|| build(index)));
        claims.take_while(|&index| index < self.slots.len()).try_for_each(|index| get(index).map(drop))?;
        (0..self.slots.len()).map(get).collect()
    }
}
