//! Refusing work that will not fit in memory, before it starts.

use std::alloc::{self, GlobalAlloc, Layout};
use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;
use std::ptr::NonNull;

use sysinfo::{MemoryRefreshKind, System};

use crate::error::{Error, Result};

/// Smaller requests are granted without asking the system, which would slow small jobs.
const ALWAYS_FITS: u64 = 16 << 20;

/// Fails unless `bytes` more can be had for `job`, a phrase such as `counting n = 28`.
pub(crate) fn require(bytes: u64, job: impl FnOnce() -> String) -> Result<()> {
    if bytes <= ALWAYS_FITS || fits(bytes, available()) { Ok(()) } else { Err(refusal(&job(), bytes, "")) }
}

/// The most of `threads` whose `bytes` can be had. If even the fewest cannot, the refusal says how many can.
pub(crate) fn most_threads(
    threads: RangeInclusive<usize>,
    bytes: impl Fn(usize) -> u64,
    job: impl FnOnce() -> String,
) -> Result<usize> {
    let (fewest, most) = threads.into_inner();
    if bytes(most) <= ALWAYS_FITS {
        return Ok(most);
    }
    let (available, counts) = (available(), Vec::from_iter(1..=most));
    let advice = match counts.partition_point(|&threads| fits(bytes(threads), available)) {
        threads if threads >= fewest => return Ok(threads),
        0 if fewest == 1 => String::new(),
        0 => format!("; even one needs {} MB", megabytes(bytes(1))),
        threads => format!("; the most that fit is {threads}"),
    };
    let threads = if fewest == 1 { "one thread".into() } else { format!("{fewest} threads") };
    Err(refusal(&format!("{} on {threads}", job()), bytes(fewest), &advice))
}

fn refusal(job: &str, bytes: u64, advice: &str) -> Error {
    Error::TooLarge(format!("{job} needs {} MB of memory, more than is available{advice}", megabytes(bytes)))
}

fn megabytes(bytes: u64) -> u64 {
    bytes.div_ceil(1_000_000)
}

fn fits(bytes: u64, available: u64) -> bool {
    bytes <= ALWAYS_FITS || (bytes <= available && can_reserve(bytes))
}

/// What the machine and this process's cgroups have left. A limit that cannot be read is taken as none.
fn available() -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let free = if system.total_memory() == 0 { u64::MAX } else { system.available_memory() };
    let memberships = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    free.min(left_in_cgroups(&memberships, Path::new("/sys/fs/cgroup")).unwrap_or(u64::MAX))
}

/// The least room in any of the cgroups in `memberships`, or above them. Slurm limits a job, and runs its
/// processes some levels further down. Cached files do not count as used, since the system would drop them.
fn left_in_cgroups(memberships: &str, mount: &Path) -> Option<u64> {
    let left_in = |line: &str| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        let (mount, limit_file, used_key) = match controllers {
            "" => (mount.into(), "memory.max", "anon "),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (mount.join(controllers), "memory.limit_in_bytes", "total_rss ")
            }
            _ => return None,
        };
        let left = |group: &Path| {
            let read = |name| fs::read_to_string(mount.join(group).join(name)).ok();
            let limit: u64 = read(limit_file)?.trim().parse().ok()?;
            let statistics = read("memory.stat").unwrap_or_default();
            let used = statistics.lines().find_map(|line| line.strip_prefix(used_key)?.parse().ok());
            Some(limit.saturating_sub(used.unwrap_or(0)))
        };
        Path::new(path.trim_start_matches('/')).ancestors().filter_map(left).min()
    };
    memberships.lines().filter_map(left_in).min()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_cgroup_above_the_process_decides() {
        let mount = tempfile::tempdir().unwrap();
        for (name, text) in [
            ("slurm/memory.max", "9000\n"),
            ("slurm/job/memory.max", "5000\n"),
            ("slurm/job/memory.stat", "anon_thp 7\nanon 1000\nfile 3000\n"),
            ("slurm/job/task/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "8000\n"),
            ("memory/job/memory.limit_in_bytes", "3000\n"),
            ("memory/job/memory.stat", "rss 1\ntotal_rss 500\n"),
        ] {
            let path = mount.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        for (memberships, left) in [
            ("0::/slurm/job/task\n", Some(4000)),
            ("0::/slurm/other\n", Some(9000)),
            ("5:cpu:/slurm\n4:memory:/job/step\n0::/\n", Some(2500)),
            // A container sees its own cgroup as the root of the mount.
            ("4:memory:/docker/abc\n", Some(8000)),
            ("0::/\n", None),
            ("", None),
        ] {
            assert_eq!(left_in_cgroups(memberships, mount.path()), left, "{memberships}");
        }
    }

    #[test]
    fn as_many_threads_as_fit_are_used_or_named() {
        let bytes = |threads| if threads <= 5 { 1 } else { u64::MAX / 2 };
        let most = |threads| most_threads(threads, bytes, || "it".into()).map_err(|error| error.to_string());
        assert_eq!([most(1..=3), most(1..=128), most(5..=5)], [Ok(3), Ok(5), Ok(5)]);
        assert!(most(8..=8).unwrap_err().ends_with("the most that fit is 5"));
        assert!(most_threads(1..=2, |_| u64::MAX, || "it".into()).is_err());
    }
}
