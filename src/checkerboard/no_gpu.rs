//! What takes the place of `gpu` in a build without that feature: there are never any cards.

use std::sync::Arc;

use super::layout::Layout;
use super::prices::Prices;
use crate::error::{Error, Result};
use crate::run::Job;

pub(crate) enum Card {}

impl Card {
    pub(crate) fn number(&self) -> usize {
        match *self {}
    }

    pub(crate) fn name(&self) -> Option<String> {
        match *self {}
    }
}

fn missing() -> Error {
    Error::Device("this build of queens lacks its gpu feature; count with --device cpu instead".into())
}

pub(crate) fn open(_: &[usize]) -> Result<Vec<Arc<Card>>> {
    Err(missing())
}

pub(crate) fn default_workers(_: &[Arc<Card>], cores: usize) -> usize {
    cores
}

#[allow(clippy::extra_unused_type_parameters, reason = "it is called as the real one is")]
pub(super) fn job<V>(_: &[Arc<Card>], _: usize, _: impl FnOnce(&Prices) -> Layout) -> Result<Job> {
    Err(missing())
}
