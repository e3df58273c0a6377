//! Things that the workers who need them build together, each thing once.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::Result;
use crate::run::Check;

pub(super) struct Shared<T> {
    slots: Vec<OnceLock<T>>,
    unclaimed: AtomicUsize,
}

impl<T> Shared<T> {
    pub(super) fn new(count: usize) -> Self {
        Self { slots: (0..count).map(|_| OnceLock::new()).collect(), unclaimed: AtomicUsize::new(0) }
    }

    /// Builds those that no other worker has begun, and then waits for the rest.
    pub(super) fn build(&self, check: Check, mut build: impl FnMut(usize) -> T) -> Result<()> {
        let claims = std::iter::repeat_with(|| self.unclaimed.fetch_add(1, Ordering::Relaxed));
        for index in claims.take_while(|&index| index < self.slots.len()).chain(0..self.slots.len()) {
            if self.slots[index].get().is_none() {
                check()?;
                self.slots[index].get_or_init(|| build(index));
            }
        }
        Ok(())
    }

    /// One of the things, once [`Shared::build`] has succeeded.
    pub(super) fn get(&self, index: usize) -> &T {
        self.slots[index].get().expect("it was built first")
    }
}
