//! A filled board.

use std::fmt;

use smallvec::SmallVec;

use super::Format;

/// The column of each row's queen, top row first. Solutions compare in canonical order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Solution {
    // Inline for every size that can be listed, so that a listing does not allocate per board.
    columns: SmallVec<[u32; 32]>,
}

impl Solution {
    pub(crate) fn new(columns: impl Into<SmallVec<[u32; 32]>>) -> Self {
        Self { columns: columns.into() }
    }

    /// The column of each row's queen, from 0.
    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    /// The board as rows of `Q` and `.`.
    pub fn rows(&self) -> Vec<String> {
        self.to_string().lines().map(String::from).collect()
    }
}

/// Writes the rows of `Q` and `.`, a line each.
impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        for (row, &column) in self.columns.iter().enumerate() {
            text.clear();
            Format::Board.push_row(self.columns.len(), row, column, &mut text);
            f.write_str(&String::from_utf8_lossy(&text))?;
        }
        Ok(())
    }
}
