//! Arguments that several commands share.

use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use queens::Simd;

#[derive(clap::Args)]
pub(super) struct Threads {
    /// Worker threads [default: the cores that this process may use]
    #[arg(short = 'j', long, value_name = "T", allow_negative_numbers = true, value_parser = positive)]
    pub(super) threads: Option<usize>,
}

impl Threads {
    /// Such as `2 threads`.
    pub(super) fn count(threads: usize) -> String {
        format!("{threads} thread{}", if threads == 1 { "" } else { "s" })
    }
}

#[derive(clap::Args)]
pub(super) struct Vectors {
    /// The vector instructions to use
    #[arg(long, value_name = "S", default_value = "auto", value_parser = named::<Simd>())]
    pub(super) simd: Simd,
}

/// One board size, or a range of them with both ends included.
#[derive(Clone)]
pub(super) struct Sizes {
    pub(super) range: RangeInclusive<usize>,
    pub(super) is_range: bool,
}

impl FromStr for Sizes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((first, last)) = text.split_once("..=").or(text.split_once("..")) else {
            let n = size(text).map_err(|reason| format!("{reason}; a range is written 8..12"))?;
            return Ok(Self { range: n..=n, is_range: false });
        };
        match (size(first)?, size(last)?) {
            (first, last) if first > last => Err(format!("the range is reversed; write {last}..{first}")),
            (first, last) => Ok(Self { range: first..=last, is_range: true }),
        }
    }
}

/// Parses one of a library enum's names, and lets help and completions list them.
pub(super) fn named<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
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

pub(super) fn natural(text: &str) -> Result<u128, String> {
    text.trim().parse().map_err(|_| "it must be a whole number from 0 up".into())
}

/// Whether a file argument is `-`, which stands for stdin or stdout.
pub(super) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}
