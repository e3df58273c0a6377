//! Recounting finished pieces in another way.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::campaign::{Campaign, Entry};
use super::device::Hardware;
use super::method::Choices;
use super::resume::blame;
use super::{Device, Setup, threads_that_fit};
use crate::error::{Error, Result};
use crate::run::{Computation, Done, Notice, Settings, Supervisor, setters, with_ticks};
use crate::simd::Simd;

/// A recount of some finished pieces of a job's checkpoints, by other steps than a count takes.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let file = folder.path().join("q12.json");
/// queens::Count::new(queens::Puzzle::new(12)?).checkpoint(&file).run()?;
/// let audited = queens::Audit::new([&file]).random_pieces(2).run()?;
/// assert!(audited.recounts.iter().all(queens::Recount::agrees));
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Audit {
    paths: Vec<PathBuf>,
    selection: Selection,
    seed: Option<u64>,
    simd: Option<Simd>,
    device: Device,
    settings: Settings,
}

#[derive(Clone, Debug)]
enum Selection {
    Random(usize),
    Chosen(BTreeSet<usize>),
}

/// What an [`Audit`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Audited {
    /// In the order of the pieces. A piece that has several values in the files is here with each.
    pub recounts: Vec<Recount>,
    /// What they were recounted on.
    pub setup: Setup,
}

/// One piece, counted again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recount {
    /// Its number.
    pub piece: usize,
    /// The checkpoint that has it.
    pub file: PathBuf,
    /// Its value there.
    pub recorded: u128,
    /// Its value now.
    pub recounted: u128,
}

impl Recount {
    /// Whether the two values are the same.
    pub fn agrees(&self) -> bool {
        self.recorded == self.recounted
    }
}

impl Audit {
    /// An audit of three pieces at random, from these checkpoints of one job. They are only read.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self {
            paths: paths.into_iter().map(|path| path.as_ref().into()).collect(),
            selection: Selection::Random(3),
            seed: None,
            simd: None,
            device: Device::Auto,
            settings: Settings::default(),
        }
    }

    setters!();

    /// Picks so many finished pieces, or all if there are fewer. Those on which the files differ are added.
    pub fn random_pieces(self, count: usize) -> Self {
        Self { selection: Selection::Random(count), ..self }
    }

    /// Takes these pieces, which must be finished.
    pub fn pieces(self, pieces: impl IntoIterator<Item = usize>) -> Self {
        Self { selection: Selection::Chosen(pieces.into_iter().collect()), ..self }
    }

    /// Makes the random pick the same every time.
    pub fn seed(self, seed: impl Into<Option<u64>>) -> Self {
        Self { seed: seed.into(), ..self }
    }

    /// Chooses the vector instructions. The default is the fastest that did not count the job, if there are any.
    pub fn simd(self, simd: impl Into<Option<Simd>>) -> Self {
        Self { simd: simd.into(), ..self }
    }

    /// Chooses between the processor and NVIDIA cards.
    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Calls `listener`, from any thread, if threads are left unused.
    pub fn notices(mut self, listener: impl Fn(Notice) + Send + Sync + 'static) -> Self {
        self.settings.listener = Some(Arc::new(listener));
        self
    }

    /// Recounts the pieces. A mismatch is a result, not an error.
    pub fn run(&self) -> Result<Audited> {
        Supervisor::run(&self.settings, |supervisor| self.run_under(supervisor))
    }

    fn run_under(&self, supervisor: &Supervisor) -> Result<Audited> {
        let campaign = Campaign::read(&self.paths)?;
        let pieces = self.select(&campaign)?;
        let choices = Choices {
            method: campaign.identity.method,
            simd: self.simd.unwrap_or_else(|| other_simd(&campaign)),
            device: self.device.clone(),
            split_rows: None,
            unique: campaign.identity.unique,
            is_recount: true,
        };
        let puzzle = campaign.identity.puzzle().map_err(blame(campaign.first_path()))?;
        let hardware = Hardware::open(&self.device, choices.validate(&puzzle)?, self.settings.threads)?;
        let job = campaign.job_for(&choices, &hardware)?;

        let computation = Computation::new(&job, &pieces, Done::default(), supervisor);
        let threads = threads_that_fit(puzzle.size(), &hardware, supervisor, computation.memory())?;
        let pool = supervisor.pool_of(threads)?;
        with_ticks(|| supervisor.report(computation.progress(threads)), || computation.finish_on(&pool))?;

        let values = computation.into_results().0.finished;
        let recount = |Entry { piece, value, file }| {
            let file = campaign.files[file].path.clone();
            Some(Recount { piece, file, recorded: value, recounted: *values.get(&piece)? })
        };
        let entries = pieces.iter().filter_map(|&piece| campaign.entry(piece));
        let mut recounts: Vec<_> =
            entries.chain(campaign.conflicts.iter().copied()).filter_map(recount).collect();
        recounts.sort_by_key(|recount| recount.piece);
        Ok(Audited { recounts, setup: hardware.setup(choices.method, threads) })
    }

    /// At least one piece, in order.
    fn select(&self, campaign: &Campaign) -> Result<Vec<usize>> {
        let finished = &campaign.done.finished;
        let pieces = match &self.selection {
            Selection::Chosen(pieces) => pieces.clone(),
            Selection::Random(count) => {
                let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()));
                let mut picked = vec![0; finished.len().min(*count)];
                finished
                    .keys()
                    .copied()
                    .sample_fill(&mut Xoshiro256PlusPlus::seed_from_u64(seed), &mut picked);
                picked.into_iter().chain(campaign.conflicts.iter().map(|entry| entry.piece)).collect()
            }
        };
        if let Some(piece) = pieces.iter().find(|piece| !finished.contains_key(piece)) {
            let pieces = campaign.cut.pieces;
            return Err(Error::Invalid(format!(
                "piece {piece} is not finished in these files; the job has {pieces}, from 0"
            )));
        }
        if pieces.is_empty() {
            return Err(Error::Invalid("there is no finished piece to recount".into()));
        }
        Ok(pieces.into_iter().collect())
    }
}

/// The fastest vector instructions that no run used, or else those that the fewest used.
fn other_simd(campaign: &Campaign) -> Simd {
    // Format 1 names no runs, but nearly all of them take the fastest.
    let assumed = Simd::available().next().filter(|_| campaign.runs.is_empty());
    let uses = |&simd: &Simd| {
        let name = simd.to_string();
        campaign.runs.values().filter(|run| run.simd == name).count() + usize::from(assumed == Some(simd))
    };
    Simd::available().min_by_key(uses).unwrap_or_default()
}
