//! Refusing work that will not fit in memory, before it starts.

use std::alloc::{self, GlobalAlloc, Layout};
use std::ptr::NonNull;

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
    bytes <= free.min(in_cgroup) && can_reserve(bytes)
}

/// An address-space limit shows only when memory is asked for. This asks the system itself, since a
/// program's own allocator may not take no for an answer.
fn can_reserve(bytes: u64) -> bool {
    let Some(layout) = usize::try_from(bytes).ok().and_then(|bytes| Layout::array::<u8>(bytes.max(1)).ok())
    else {
        return false;
    };
    // SAFETY: the size is not zero, and the memory is freed at once with the same layout.
    unsafe {
        let memory = NonNull::new(std::hint::black_box(alloc::System.alloc(layout)));
        memory.map(|memory| alloc::System.dealloc(memory.as_ptr(), layout)).is_some()
    }
}
