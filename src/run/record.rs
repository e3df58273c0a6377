//! The checkpoint file's format.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Shard, Values};
use crate::error::{Error, Result};

const FORMAT: &str = "queens-checkpoint";
const VERSION: u64 = 1;
/// Several times the largest checkpoint, so that a wrong file is refused without reading it all.
const MAX_BYTES: u64 = 16 << 20;

/// The progress of one shard of the job `J`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record<J> {
    pub(crate) job: J,
    pub(crate) shard: Shard,
    /// The number of pieces in the whole job.
    pub(crate) job_pieces: usize,
    /// The number of those that belong to this shard.
    pub(crate) shard_pieces: usize,
    #[serde(with = "decimal")]
    pub(crate) finished: Values,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope<R> {
    format: String,
    version: u64,
    sha256: String,
    content: R,
}

/// The part of the file that every version has.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

impl<J: Serialize + DeserializeOwned> Record<J> {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut text = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut text));
        read.map_err(Error::io(format!("read {}", path.display())))?;
        Self::parse(&text).map_err(|reason| Error::Checkpoint { path: path.into(), reason })
    }

    fn parse(text: &[u8]) -> Result<Self, String> {
        const MEND: &str = "restore it from a copy, or delete it to count that part again";
        let header = serde_json::from_slice::<Header>(text);
        if header.as_ref().is_err_and(serde_json::Error::is_eof) {
            return Err(format!("it is empty or cut short; {MEND}"));
        }
        let Some(Header { version, .. }) = header.ok().filter(|header| header.format == FORMAT) else {
            return Err("it is not a queens checkpoint, or is damaged; name another file".into());
        };
        if version != VERSION {
            return Err(format!(
                "it has format version {version}, and this release reads {VERSION}; upgrade queens"
            ));
        }
        let Envelope::<Self> { sha256, content, .. } = serde_json::from_slice(text)
            .map_err(|error| format!("it is damaged at line {}; {MEND}", error.line()))?;
        let is_possible = content.finished.len() <= content.shard_pieces
            && content.finished.keys().all(|&piece| piece < content.job_pieces);
        if sha256 != digest(&content) || !is_possible {
            return Err(format!("its checksum or totals do not match, so it was edited or damaged; {MEND}"));
        }
        Ok(content)
    }

    pub(super) fn text(&self) -> io::Result<Vec<u8>> {
        let envelope =
            Envelope { format: FORMAT.into(), version: VERSION, sha256: digest(self), content: self };
        let mut text = serde_json::to_vec_pretty(&envelope)?;
        text.push(b'\n');
        Ok(text)
    }
}

/// The SHA-256 of a value's compact JSON, so that a change of line ends or spacing does no harm.
pub(crate) fn digest(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("records have only string and number keys");
    Sha256::digest(json).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Values as decimal strings, since JSON readers round large numbers.
mod decimal {
    use std::collections::BTreeMap;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Values;

    pub(super) fn serialize<S: Serializer>(values: &Values, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(values.iter().map(|(piece, value)| (piece, value.to_string())))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Values, D::Error> {
        let texts = BTreeMap::<usize, String>::deserialize(deserializer)?;
        texts.into_iter().map(|(piece, text)| Ok((piece, text.parse().map_err(D::Error::custom)?))).collect()
    }
}
