//! Refusing work that will not fit in memory, before it starts.

use sysinfo::System;

use crate::error::{Error, Result};

/// Smaller requests are granted without asking the system, which would slow small jobs.
const ALWAYS_FITS: u64 = 16 << 20;

/// Fails unless `bytes` more can be had for `job`, a phrase such as `counting n = 28`.
pub(crate) fn require(bytes: u64, job: impl FnOnce() -> String) -> Result<()> {
    if bytes <= ALWAYS_FITS || fits(bytes) {
        return Ok(());
    }
    let megabytes = bytes.div_ceil(1_000_000);
    Err(Error::TooLarge(format!("{} needs {megabytes} MB of memory, more than is available", job())))
}

fn fits(bytes: u64) -> bool {
    let mut system = System::new();
    system.refresh_memory();
    let in_cgroup =
        system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    let free = if system.total_memory() == 0 { u64::MAX } else { system.available_memory() };
    // An address-space limit shows only when the allocator is asked.
    let reservable = usize::try_from(bytes).is_ok_and(|bytes| {
        let mut probe = Vec::<u8>::new();
        let reserved = probe.try_reserve_exact(bytes).is_ok();
        std::hint::black_box(&probe);
        reserved
    });
    bytes <= free.min(in_cgroup) && reservable
}
