//! Where the numbers of rows and columns start.

/// What rows and columns count from, where a board is written in numbers.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
pub enum Base {
    /// From 0 to n - 1.
    #[default]
    #[strum(serialize = "0")]
    Zero,
    /// From 1 to n.
    #[strum(serialize = "1")]
    One,
}

impl Base {
    /// The number of the first row and of the first column.
    pub fn first(self) -> u32 {
        self as u32
    }
}
