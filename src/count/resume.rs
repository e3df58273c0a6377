//! Finding a count's checkpoint, and making sure that it is this count's.

use std::path::{Path, PathBuf};
use std::time::Duration;

use strum::VariantArray;

use super::campaign::Campaign;
use super::identity::{Identity, Rule};
use super::{Count, CountMethod};
use crate::board::OpenSquares;
use crate::error::{Error, Result};
use crate::run::{Cut, Destination, Job, Notice, Record, Shard, Store, Supervisor, digest};

pub(super) type Checkpoint = Record<Identity>;

/// Where the user wants progress kept.
#[derive(Clone, Debug, Default)]
pub(super) enum Keeping {
    #[default]
    Nowhere,
    Named(PathBuf),
    /// In a folder, once the count has run for a while.
    Automatic(PathBuf, Duration),
}

/// A count's job, once its checkpoint has had its say.
pub(super) struct Settled {
    pub(super) identity: Identity,
    pub(super) rule: Rule,
    pub(super) destination: Destination,
    /// What is there to resume.
    pub(super) earlier: Option<Checkpoint>,
}

impl Count {
    /// The work that is to be left out, if any is.
    pub(super) fn read_skipped(&self) -> Result<Option<Campaign>> {
        // A pattern that finds the other shards' files finds this count's own too, which `fresh` gives up.
        let is_given_up = |path: &&PathBuf| {
            self.fresh
                && matches!(&self.keeping, Keeping::Named(own) if same_file::is_same_file(own, path).unwrap_or(false))
        };
        let mut paths = self.skip_done.iter().filter(|path| !is_given_up(path)).peekable();
        if paths.peek().is_none() {
            return Ok(None);
        }
        let skipped = Campaign::read(paths)?.without_conflicts()?;
        let ours = self.identity(match self.choices.allows(skipped.identity.method) {
            true => skipped.identity.method,
            false => self.choices.plan(&OpenSquares::new(&self.puzzle)?, None).0,
        });
        if skipped.identity != ours {
            return Err(another_job(skipped.first_path(), skipped.identity.to_string(), ours.to_string()));
        }
        skipped.cut.rule.require_known().map_err(blame(skipped.first_path()))?;
        Ok(Some(skipped))
    }

    /// The method and the rule of a count that has no checkpoint of its own.
    pub(super) fn method_and_rule(
        &self,
        board: &OpenSquares,
        skipped: Option<&Campaign>,
    ) -> (CountMethod, Rule) {
        match skipped {
            Some(skipped) => (skipped.identity.method, skipped.cut.rule.clone()),
            None => self.choices.plan(board, None),
        }
    }

    pub(super) fn settle(
        &self,
        board: &OpenSquares,
        skipped: Option<&Campaign>,
        supervisor: &Supervisor,
    ) -> Result<Settled> {
        let (preferred, rule) = self.method_and_rule(board, skipped);
        let may_adopt = |method| skipped.is_none() && self.choices.allows(method);
        let destination = self.destination(preferred, may_adopt, supervisor)?;
        let afresh = |method, destination| Settled {
            identity: self.identity(method),
            rule: if method == preferred { rule } else { self.choices.plan(board, Some(method)).1 },
            destination,
            earlier: None,
        };
        let Destination::Held(store) = &destination else { return Ok(afresh(preferred, destination)) };
        let Some(earlier) = store.load::<Identity>()? else { return Ok(afresh(preferred, destination)) };

        let identity =
            self.identity(if may_adopt(earlier.job.method) { earlier.job.method } else { preferred });
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        if (&earlier.job, earlier.shard) != (&identity, shard) {
            return Err(another_job(
                &store.name,
                describe(&earlier.job, earlier.shard),
                describe(&identity, shard),
            ));
        }
        earlier.cut.rule.require_known().map_err(blame(&store.name))?;
        if self.fresh {
            return Ok(afresh(identity.method, destination));
        }
        skipped.map_or(Ok(()), |skipped| skipped.require_same_job(&store.name, &earlier))?;
        Ok(Settled { identity, rule: earlier.cut.rule.clone(), destination, earlier: Some(earlier) })
    }

    fn destination(
        &self,
        preferred: CountMethod,
        may_adopt: impl Fn(CountMethod) -> bool,
        supervisor: &Supervisor,
    ) -> Result<Destination> {
        let (folder, delay) = match &self.keeping {
            Keeping::Nowhere => return Ok(Destination::Nowhere),
            Keeping::Named(path) => return Store::claim(path).map(Destination::Held),
            Keeping::Automatic(folder, delay) => (folder, *delay),
        };
        let others = CountMethod::VARIANTS
            .iter()
            .copied()
            .filter(|&method| ![CountMethod::Auto, preferred].contains(&method) && may_adopt(method));
        let path = |method| automatic_path(folder, &self.identity(method));
        let Some(found) = std::iter::once(preferred).chain(others).map(path).find(|path| path.exists())
        else {
            return Ok(Destination::Later(path(preferred), delay));
        };
        Ok(Store::claim(&found).map(Destination::Held).unwrap_or_else(|error| {
            supervisor.notify(Notice::Unprotected(error));
            Destination::Nowhere
        }))
    }

    fn identity(&self, method: CountMethod) -> Identity {
        Identity::new(&self.puzzle, method, self.choices.unique)
    }
}

impl Settled {
    /// The checkpoint's name, if there is something to resume. Fails unless that is work on `pieces` of `job`.
    pub(super) fn verify(&self, job: &Job, pieces: &[usize]) -> Result<Option<PathBuf>> {
        let (Destination::Held(store), Some(earlier)) = (&self.destination, &self.earlier) else {
            return Ok(None);
        };
        let is_ours = earlier.cut.agrees_with(&Cut::of(job, self.rule.clone()))
            && earlier.shard_pieces == pieces.len()
            && earlier.done.fits(&job.pieces)
            && earlier.done.pieces().all(|piece| pieces.binary_search(&piece).is_ok());
        if is_ours { Ok(Some(store.name.clone())) } else { Err(other_pieces(&store.name)) }
    }
}

fn another_job(path: &Path, theirs: String, ours: String) -> Error {
    let ours = if ours == theirs { "its puzzle differs".into() } else { format!("this is {ours}") };
    let reason = format!("it belongs to another job ({theirs}; {ours}); name another file");
    Error::Checkpoint { path: path.into(), reason }
}

pub(super) fn other_pieces(path: &Path) -> Error {
    Error::Checkpoint { path: path.into(), reason: "its pieces are not those of its job".into() }
}

/// Returns a function for `map_err` that lays an error at the door of the checkpoint at `path`.
pub(super) fn blame(path: &Path) -> impl FnOnce(Error) -> Error {
    move |error| Error::Checkpoint { path: path.into(), reason: error.to_string() }
}

fn automatic_path(folder: &Path, identity: &Identity) -> PathBuf {
    folder.join(format!("count-{}-{}-{}.json", identity.n, identity.method, &digest(identity)[..16]))
}

fn describe(identity: &Identity, shard: Shard) -> String {
    if shard == Shard::WHOLE { identity.to_string() } else { format!("{identity}, shard {shard}") }
}
