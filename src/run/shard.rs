//! Cutting a job into parts of equal work, for separate machines.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Piece;
use crate::error::{Error, Result};

const MAX_SHARDS: u32 = 1_000_000;

/// Part `index` of `count`, written `I/K`, with `index` from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    count: u32,
    index: u32,
}

impl Shard {
    /// The whole job as one part.
    pub(crate) const WHOLE: Self = Self { index: 0, count: 1 };

    /// Fails unless `index` is below `count`, which may be up to a million.
    pub fn new(index: u32, count: u32) -> Result<Self> {
        if !(1..=MAX_SHARDS).contains(&count) {
            return Err(Error::Invalid(format!("the number of shards must be from 1 to {MAX_SHARDS}")));
        }
        if index >= count {
            return Err(Error::Invalid(format!("shards count from 0, so the last is {}/{count}", count - 1)));
        }
        Ok(Self { index, count })
    }

    /// Which part this is, from 0.
    pub fn index(self) -> u32 {
        self.index
    }

    /// How many parts there are.
    pub fn count(self) -> u32 {
        self.count
    }

    /// The numbers of this shard's pieces.
    pub(crate) fn select(self, pieces: &[Piece]) -> Vec<usize> {
        let owners = Self::owners(self.count, pieces);
        (0..pieces.len()).filter(|&piece| owners[piece] == self).collect()
    }

    /// For each piece, which of `count` shards has it. Checkpoints rely on this rule, so it must not change.
    ///
    /// Dealing pieces out like cards would make every shard prepare for all of them. Instead each family
    /// is cut into 2K stretches of equal size, and a shard takes one from each end, which cancels any
    /// trend along the family. The seats rotate from one family to the next.
    pub(crate) fn owners(count: u32, pieces: &[Piece]) -> Vec<Self> {
        let (seats, mut owners) = (u128::from(count), Vec::with_capacity(pieces.len()));
        for family in pieces.chunk_by(|a, b| a.family == b.family) {
            let total: u128 = family.iter().map(|piece| u128::from(piece.size)).sum();
            let mut before = 0;
            for piece in family {
                let stretch = (2 * before + u128::from(piece.size)) * seats / total;
                let seat = stretch.min(2 * seats - 1 - stretch);
                owners.push(Self { count, index: ((seat + piece.family as u128) % seats) as u32 });
                before += u128::from(piece.size);
            }
        }
        owners
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        let (index, count) =
            numbers.ok_or_else(|| Error::Invalid("a shard is written I/K, such as 0/8".into()))?;
        Self::new(index, count)
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}
