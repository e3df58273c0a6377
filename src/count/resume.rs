//! Finding a count's checkpoint, and making sure that it is this count's.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::identity::Identity;
use super::{Count, CountMethod};
use crate::board::OpenSquares;
use crate::error::{Error, Result};
use crate::run::{Destination, Job, Notice, Record, Shard, Store, Values, digest};

/// Where the user wants progress kept.
#[derive(Clone, Default)]
pub(super) enum Keeping {
    #[default]
    Nowhere,
    Named(PathBuf),
    /// In a folder, once the count has run for a while.
    Automatic(PathBuf, Duration),
}

impl Count {
    /// The job, with its method settled; where it saves; and what was saved there before.
    pub(super) fn find_checkpoint(
        &self,
        board: &OpenSquares,
    ) -> Result<(Identity, Destination, Option<Record<Identity>>)> {
        let preferred = self.choices.method_for(board);
        let store = match &self.keeping {
            Keeping::Nowhere => None,
            Keeping::Named(path) => Some(Store::claim(path)?),
            Keeping::Automatic(folder, delay) => {
                let methods = [preferred, CountMethod::Checkerboard, CountMethod::Backtrack];
                let methods = &methods[..if self.choices.required_method().is_some() { 1 } else { 3 }];
                let path = |&method: &CountMethod| automatic_path(folder, &self.identity(method));
                let Some(found) = methods.iter().map(path).find(|path| path.exists()) else {
                    return Ok((
                        self.identity(preferred),
                        Destination::Later(path(&preferred), *delay),
                        None,
                    ));
                };
                Store::claim(&found).map_err(|error| self.notify(Notice::Unprotected(error))).ok()
            }
        };
        let Some(store) = store else { return Ok((self.identity(preferred), Destination::Nowhere, None)) };
        let Some(earlier) = store.load::<Identity>()? else {
            return Ok((self.identity(preferred), Destination::Held(store), None));
        };

        let identity = self.identity(self.choices.required_method().unwrap_or(earlier.job.method));
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        if (&earlier.job, earlier.shard) != (&identity, shard) {
            let (theirs, ours) = (describe(&earlier.job, earlier.shard), describe(&identity, shard));
            let ours = if ours == theirs { "its puzzle differs".into() } else { format!("this is {ours}") };
            let reason = format!("it belongs to another job ({theirs}; {ours}); name another file");
            return Err(Error::Checkpoint { path: store.name.clone(), reason });
        }
        Ok((identity, Destination::Held(store), Some(earlier)))
    }

    /// The values that need not be computed again, of this count's `pieces`.
    pub(super) fn resume(
        &self,
        destination: &Destination,
        earlier: Option<Record<Identity>>,
        job: &Job,
        pieces: &[usize],
    ) -> Result<Values> {
        let (Destination::Held(store), Some(earlier)) = (destination, earlier) else {
            return Ok(Values::new());
        };
        let path = store.name.clone();
        if (earlier.job_pieces, earlier.shard_pieces) != (job.pieces.len(), pieces.len())
            || earlier.finished.keys().any(|piece| pieces.binary_search(piece).is_err())
        {
            return Err(Error::Checkpoint { path, reason: "its pieces are not those of its job".into() });
        }
        if self.fresh {
            return Ok(Values::new());
        }
        self.notify(Notice::Resumed { path, finished: earlier.finished.len(), pieces: pieces.len() });
        Ok(earlier.finished)
    }

    fn identity(&self, method: CountMethod) -> Identity {
        Identity::new(&self.puzzle, method, self.choices.unique)
    }
}

fn automatic_path(folder: &Path, identity: &Identity) -> PathBuf {
    folder.join(format!("count-{}-{}-{}.json", identity.n, identity.method, &digest(identity)[..16]))
}

fn describe(identity: &Identity, shard: Shard) -> String {
    if shard == Shard::WHOLE { identity.to_string() } else { format!("{identity}, shard {shard}") }
}
