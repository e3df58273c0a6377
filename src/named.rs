//! Choices that users pick by name.

use crate::error::{Error, Result};

/// An enum whose values have the names that the command line, JSON and checkpoints use.
pub trait Named: Copy + PartialEq + Send + Sync + 'static {
    /// Every value, with its name.
    const NAMES: &'static [(&'static str, Self)];

    /// This value's name.
    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|entry| entry.1 == self).map_or("", |entry| entry.0)
    }

    /// The value with this name.
    fn from_name(name: &str) -> Result<Self> {
        Self::NAMES.iter().find(|entry| entry.0 == name).map(|entry| entry.1).ok_or_else(|| {
            let names: Vec<_> = Self::NAMES.iter().map(|entry| entry.0).collect();
            Error::Invalid(format!("{name:?} is not one of {}", names.join(", ")))
        })
    }
}
