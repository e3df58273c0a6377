//! The arguments that describe a puzzle.

use std::path::Path;

use queens::{Error, Puzzle, Result};

use super::Console;

#[derive(clap::Args)]
pub(super) struct PuzzleArgs {}

impl PuzzleArgs {
    /// The puzzle, of size `n` where that was given.
    pub(super) fn load(&self, n: Option<usize>, _: &Console) -> Result<Puzzle> {
        Puzzle::new(n.ok_or(Error::Invalid("give a board size".into()))?)
    }

    /// The file named by `--board`.
    pub(super) fn file(&self) -> Option<&Path> {
        None
    }
}
