//! What a checkpoint says about each run that added to it. No host or user is named.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, System};

use super::{Shard, default_threads};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Run {
    /// Random, so that a run that is in several files is known to be one.
    pub(crate) id: String,
    /// The program's.
    pub(crate) version: String,
    /// The processor or the cards.
    pub(crate) hardware: String,
    /// The host's vector instructions.
    pub(crate) simd: String,
    pub(crate) threads: usize,
    pub(crate) shard: Shard,
    pub(crate) started: String,
    /// The date of its last save.
    pub(crate) ended: String,
    /// To the millisecond, so that every JSON library writes it alike for the checksum.
    pub(crate) core_seconds: f64,
    /// What all shards together would take at this run's pace, once that is known.
    pub(crate) job_core_seconds: Option<u64>,
}

impl Run {
    /// A run that began so long `ago`.
    pub(crate) fn new(hardware: String, simd: String, threads: usize, shard: Shard, ago: Duration) -> Self {
        let now = SystemTime::now();
        Self {
            id: format!("{:016x}", RandomState::new().hash_one(now)),
            version: env!("CARGO_PKG_VERSION").into(),
            hardware,
            simd,
            threads,
            shard,
            started: date(now.checked_sub(ago).unwrap_or(now)),
            ended: date(now),
            core_seconds: 0.0,
            job_core_seconds: None,
        }
    }

    /// Brings it up to date. The whole job would take its threads `job_thread_seconds`, added up.
    pub(super) fn update(&mut self, elapsed: Duration, job_thread_seconds: Option<f64>) {
        let cores = self.threads.min(default_threads()) as f64;
        self.ended = date(SystemTime::now());
        self.core_seconds = (elapsed.as_secs_f64() * cores * 1000.0).ceil() / 1000.0;
        self.job_core_seconds =
            job_thread_seconds.map(|seconds| (seconds * cores / self.threads as f64).ceil() as u64);
    }
}

/// In UTC, to the second.
fn date(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time.max(UNIX_EPOCH)).to_string()
}

pub(crate) fn processor_name() -> String {
    let mut system = System::new();
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    let name = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|name| !name.is_empty());
    name.unwrap_or("unknown processor").into()
}
