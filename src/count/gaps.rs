//! Naming the least that a campaign lacks, as shards.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::campaign::Campaign;
use crate::run::{Job, Shard};

/// Shards of one size that would complete a campaign. Each has a piece that no file has finished.
#[derive(Default)]
pub(super) struct Gaps {
    /// Those that have a file.
    pub(super) unfinished: Vec<Shard>,
    pub(super) missing: Vec<Shard>,
    /// The pieces that running them would count.
    pub(super) pieces: usize,
}

impl Gaps {
    /// Of the sizes of shard that the campaign has used, takes the one that leaves the fewest pieces to count.
    pub(super) fn of(campaign: &Campaign, job: &Job) -> Self {
        // For each shard, the most that one of its files has finished.
        let mut finished = BTreeMap::<Shard, usize>::new();
        for file in &campaign.files {
            let most = finished.entry(file.shard).or_default();
            *most = file.finished.max(*most);
        }
        let used = finished.keys().copied().chain(campaign.runs.values().map(|run| run.shard));
        let counts: BTreeSet<_> = used.map(Shard::count).filter(|&count| count > 1).collect();

        let gaps = |count| {
            let owners = Shard::owners(count, &job.pieces);
            let lacking = (0..owners.len()).filter(|piece| !campaign.done.finished.contains_key(piece));
            let needed: BTreeSet<_> = lacking.map(|piece| owners[piece]).collect();
            let pieces = owners.iter().filter(|owner| needed.contains(owner)).count();
            let pieces = pieces.saturating_sub(needed.iter().filter_map(|shard| finished.get(shard)).sum());
            let (unfinished, missing) = needed.into_iter().partition(|shard| finished.contains_key(shard));
            Self { unfinished, missing, pieces }
        };
        counts.into_iter().map(gaps).min_by_key(|gaps| gaps.pieces).unwrap_or_default()
    }
}

/// Shards in order, with each run of them as its two ends.
pub(super) struct Shards<'a>(pub(super) &'a [Shard]);

impl fmt::Display for Shards<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |run: &[Shard]| match run {
            [first, .., last] => format!("{first} to {last}"),
            _ => run[0].to_string(),
        };
        let runs = self.0.chunk_by(|a, b| a.count() == b.count() && a.index() + 1 == b.index());
        f.write_str(&runs.map(name).collect::<Vec<_>>().join(", "))
    }
}
