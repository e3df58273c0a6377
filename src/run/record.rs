//! The checkpoint file's format. docs/long-counts.md defines it.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::done::Subtotal;
use super::{Done, Job, Run, Shard, Values};
use crate::error::{Error, Result};

const FORMAT: &str = "queens-checkpoint";
const VERSION: u64 = 2;
/// Room for 200,000 runs. A wrong file is refused without reading all of it.
const MAX_BYTES: usize = 64 << 20;
const MEND: &str = "restore it from a copy, or delete it to count that part again";

/// What a checkpoint is of.
pub(crate) trait Subject: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Send {
    /// The choices that cut it into pieces. The default is the cut of format 1.
    type Rule: Clone + Debug + Default + PartialEq + Serialize + DeserializeOwned + Send;
}

/// How a job is cut into pieces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cut<R> {
    pub(crate) rule: R,
    /// The number of pieces in the whole job.
    pub(crate) pieces: usize,
    /// See [`Job::digest`]. Format 1 has none.
    pub(crate) digest: Option<String>,
}

impl<R: PartialEq> Cut<R> {
    /// The cut of `job`, which was made by `rule`.
    pub(crate) fn of(job: &Job, rule: R) -> Self {
        Self { rule, pieces: job.pieces.len(), digest: Some(job.digest()) }
    }

    /// Whether a piece's number means the same in both.
    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        let digests = self.digest.as_ref().zip(other.digest.as_ref());
        self.rule == other.rule && self.pieces == other.pieces && digests.is_none_or(|(a, b)| a == b)
    }
}

/// The progress of one shard of the job `J`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Record<J: Subject> {
    pub(crate) job: J,
    pub(crate) cut: Cut<J::Rule>,
    pub(crate) shard: Shard,
    /// The number of pieces that belong to this shard.
    pub(crate) shard_pieces: usize,
    pub(crate) runs: Vec<Run>,
    pub(crate) done: Done,
}

/// A record as it is written.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, bound = "")]
struct Format2<J: Subject> {
    job: J,
    cut: Cut<J::Rule>,
    shard: Shard,
    shard_pieces: usize,
    runs: Vec<Run>,
    #[serde(with = "decimal::values")]
    finished: Values,
    begun: BTreeMap<usize, Vec<Subtotal>>,
}

impl<J: Subject> From<Format2<J>> for Record<J> {
    fn from(Format2 { job, cut, shard, shard_pieces, runs, finished, begun }: Format2<J>) -> Self {
        Self { job, cut, shard, shard_pieces, runs, done: Done { finished, begun } }
    }
}

/// A record as the first release wrote it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Format1<J> {
    job: J,
    shard: Shard,
    job_pieces: usize,
    shard_pieces: usize,
    #[serde(with = "decimal::values")]
    finished: Values,
}

impl<J: Subject> From<Format1<J>> for Record<J> {
    fn from(Format1 { job, shard, job_pieces, shard_pieces, finished }: Format1<J>) -> Self {
        let cut = Cut { rule: J::Rule::default(), pieces: job_pieces, digest: None };
        Self { job, cut, shard, shard_pieces, runs: Vec::new(), done: Done { finished, ..Done::default() } }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope<C> {
    format: String,
    version: u64,
    sha256: String,
    content: C,
}

/// The part of the file that every version has.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

impl<J: Subject> Record<J> {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        // Most checkpoints of shards then come in one read.
        let mut text = Vec::with_capacity(4096);
        let read = File::open(path).and_then(|file| file.take(MAX_BYTES as u64).read_to_end(&mut text));
        read.map_err(Error::io(format!("read {}", path.display())))?;
        Self::parse(&text).map_err(|reason| Error::Checkpoint { path: path.into(), reason })
    }

    fn parse(text: &[u8]) -> Result<Self, String> {
        let header = serde_json::from_slice::<Header>(text);
        if header.as_ref().is_err_and(serde_json::Error::is_eof) {
            return Err(format!("it is empty or cut short; {MEND}"));
        }
        let record: Self = match header.ok().filter(|header| header.format == FORMAT) {
            Some(Header { version: 1, .. }) => content::<Format1<J>>(text)?.into(),
            Some(Header { version: VERSION, .. }) => content::<Format2<J>>(text)?.into(),
            Some(Header { version, .. }) => {
                return Err(format!(
                    "it has format version {version}, and this release reads up to {VERSION}; upgrade queens"
                ));
            }
            None => return Err("it is not a queens checkpoint, or is damaged; name another file".into()),
        };
        let is_possible = record.done.pieces().count() <= record.shard_pieces
            && record.done.pieces().all(|piece| piece < record.cut.pieces)
            && record.done.is_consistent()
            && record.runs.iter().all(|run| run.core_seconds >= 0.0);
        if !is_possible {
            return Err(format!("its totals do not match, so it was edited or damaged; {MEND}"));
        }
        Ok(record)
    }

    pub(super) fn into_text(self) -> io::Result<Vec<u8>> {
        let Self { job, cut, shard, shard_pieces, runs, done: Done { finished, begun } } = self;
        let content = Format2 { job, cut, shard, shard_pieces, runs, finished, begun };
        let envelope =
            Envelope { format: FORMAT.into(), version: VERSION, sha256: digest(&content), content };
        let mut text = serde_json::to_vec_pretty(&envelope)?;
        text.push(b'\n');
        if text.len() > MAX_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(text) }
    }
}

/// The content of a file, if it has its checksum.
fn content<C: Serialize + DeserializeOwned>(text: &[u8]) -> Result<C, String> {
    let Envelope::<C> { sha256, content, .. } = serde_json::from_slice(text).map_err(|error| {
        format!("it is damaged at line {}, unless a later release wrote it; {MEND}", error.line())
    })?;
    if sha256 != digest(&content) {
        return Err(format!("its checksum does not match, so it was edited or damaged; {MEND}"));
    }
    Ok(content)
}

/// The SHA-256 of a value's compact JSON, so that a change of line ends or spacing does no harm.
pub(crate) fn digest(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("records have only string and number keys");
    hexadecimal(&Sha256::digest(json))
}

pub(super) fn hexadecimal(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// A number as a decimal string, since JSON readers round large numbers.
pub(super) mod decimal {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(in crate::run) fn serialize<S: Serializer>(number: &u128, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(number)
    }

    pub(in crate::run) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u128, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }

    #[derive(Serialize, Deserialize)]
    struct Decimal(#[serde(with = "self")] u128);

    /// The same for the value of each piece.
    pub(in crate::run) mod values {
        use std::collections::BTreeMap;

        use super::{Decimal, Deserialize, Deserializer, Serializer};
        use crate::run::Values;

        pub(in crate::run) fn serialize<S: Serializer>(values: &Values, to: S) -> Result<S::Ok, S::Error> {
            to.collect_map(values.iter().map(|(piece, &value)| (piece, Decimal(value))))
        }

        pub(in crate::run) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Values, D::Error> {
            let values = BTreeMap::<usize, Decimal>::deserialize(from)?;
            Ok(values.into_iter().map(|(piece, Decimal(value))| (piece, value)).collect())
        }
    }
}
