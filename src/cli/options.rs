//! Arguments that several commands share.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use queens::Named;

#[derive(clap::Args)]
pub(super) struct Threads {
    /// Worker threads [default: the cores that this process may use]
    #[arg(short = 'j', long, value_name = "T", allow_negative_numbers = true, value_parser = positive)]
    pub(super) threads: Option<usize>,
}

/// Parses one of a library enum's names, and lets help and completions list them.
pub(super) fn named<T: Named>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::NAMES.iter().map(|&(name, _)| name)).try_map(|name| T::from_name(&name))
}

/// Parses a board size. The library refuses one that is past its limit.
pub(super) fn size(text: &str) -> Result<usize, String> {
    text.trim().parse().map_err(|error: std::num::ParseIntError| match error.kind() {
        std::num::IntErrorKind::PosOverflow => format!("it is far past the limit of {}", queens::MAX_SIZE),
        _ => "a board size is a whole number from 0 up, such as 8".into(),
    })
}

pub(super) fn positive(text: &str) -> Result<usize, String> {
    text.trim().parse().ok().filter(|&number| number > 0).ok_or("it must be a whole number from 1 up".into())
}
