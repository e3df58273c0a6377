//! Keeping a second process away from a checkpoint.
//!
//! Each save makes a new file, so the lock is on a file beside it. The system frees the lock if we die.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;

use super::saver::HEARTBEAT;

/// How long a count waits for others who are only looking whether its checkpoint is held.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub(super) struct LockFile {
    path: PathBuf,
    _held: Handle,
}

impl LockFile {
    /// Locks `checkpoint`. Returns nothing if another process holds it.
    pub(super) fn take(checkpoint: &Path) -> io::Result<Option<Self>> {
        let path = lock_path(checkpoint);
        let started = Instant::now();
        loop {
            // NFS grants an exclusive lock only on a file that is open for writing.
            let file = File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
            match file.try_lock() {
                // A shared lock is only that of `is_held`, and is gone in a moment.
                Err(TryLockError::WouldBlock)
                    if file.try_lock_shared().is_ok() && started.elapsed() < PATIENCE =>
                {
                    drop(file);
                    std::thread::sleep(Duration::from_millis(1));
                    continue;
                }
                Err(TryLockError::WouldBlock) => return Ok(None),
                // Saves are atomic all the same.
                Err(TryLockError::Error(error)) if !means_no_locks(&error) => return Err(error),
                _ => {}
            }
            // The last holder may have removed the file between our opening and our locking it.
            let held = Handle::from_file(file)?;
            match Handle::from_path(&path) {
                Ok(current) if current == held => return Ok(Some(Self { path, _held: held })),
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }

    /// Whether a process holds `checkpoint`. Where there are no locks, a recent save must show it.
    pub(super) fn is_held(checkpoint: &Path) -> bool {
        let is_recent = || {
            let saved = fs::metadata(checkpoint).and_then(|metadata| metadata.modified());
            saved.is_ok_and(|saved| saved.elapsed().unwrap_or_default() < 3 * HEARTBEAT)
        };
        File::open(lock_path(checkpoint)).is_ok_and(|file| match file.try_lock_shared() {
            Ok(()) => false,
            Err(TryLockError::WouldBlock) => true,
            Err(TryLockError::Error(_)) => is_recent(),
        })
    }
}

impl Drop for LockFile {
    fn drop(&mut self) {
        // A lock file that stays behind holds no lock, and the next run reuses it.
        let _ = fs::remove_file(&self.path);
    }
}

fn lock_path(checkpoint: &Path) -> PathBuf {
    let mut name = std::ffi::OsString::from(".");
    name.extend([checkpoint.file_name().unwrap_or_default(), ".lock".as_ref()]);
    checkpoint.with_file_name(name)
}

/// Whether a failure to lock says only that this file system has no locks.
fn means_no_locks(error: &io::Error) -> bool {
    /// Linux's internal ENOTSUPP, which Cray's DVS lets out.
    const NOT_SUPPORTED: i32 = 524;
    // NFS without its lock daemon gives ENOLCK.
    error.kind() == ErrorKind::Unsupported
        || (cfg!(unix) && matches!(error.raw_os_error(), Some(libc::ENOLCK | NOT_SUPPORTED)))
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn every_way_to_say_no_locks_is_told_from_a_failure() {
        let means_no_locks = |code| super::means_no_locks(&std::io::Error::from_raw_os_error(code));
        assert_eq!([libc::ENOSYS, libc::EOPNOTSUPP, libc::ENOLCK, 524].map(means_no_locks), [true; 4]);
        assert_eq!([libc::EIO, libc::EBADF].map(means_no_locks), [false; 2]);
    }
}
