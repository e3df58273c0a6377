//! A checkpoint file that one process holds, and replaces atomically.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Record;
use crate::error::{Error, Result};

#[derive(Debug)]
pub(crate) struct Store {
    /// The path as the user gave it.
    pub(crate) name: PathBuf,
    /// That path with links followed, since a rename would replace a link.
    target: PathBuf,
    /// Each save makes a new file, so the lock is on a file beside it. The system frees it if we die.
    _lock: Handle,
}

impl Store {
    /// Takes `path` for this process, without touching its contents.
    pub(crate) fn claim(path: &Path) -> Result<Self> {
        let refuse = |reason: &str| Error::Checkpoint { path: path.into(), reason: reason.into() };
        let failed = || Error::io(format!("write the checkpoint {}", path.display()));
        match fs::metadata(path) {
            Ok(metadata) if !metadata.is_file() => return Err(refuse("it is not a regular file")),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(failed()(error)),
            _ => {}
        }
        let mut target = path.to_path_buf();
        while let Ok(link) = fs::read_link(&target) {
            target = target.with_file_name(link);
        }
        let lock = take_lock(&lock_path(&target)).map_err(failed())?;
        let lock = lock.ok_or_else(|| refuse("another process is using it"))?;
        Ok(Self { name: path.into(), target, _lock: lock })
    }

    /// What the file holds, if it exists.
    pub(crate) fn load<J: Serialize + DeserializeOwned>(&self) -> Result<Option<Record<J>>> {
        self.target.exists().then(|| Record::read(&self.name)).transpose()
    }

    /// Replaces the file and syncs it. After a failure the old one is still whole.
    pub(crate) fn save<J: Serialize + DeserializeOwned>(&self, record: &Record<J>) -> Result<()> {
        let write = || {
            let mut file = AtomicWriteFile::open(&self.target)?;
            file.write_all(&record.text()?)?;
            file.commit()
        };
        write().map_err(Error::io(format!("write the checkpoint {}", self.name.display())))
    }

    pub(crate) fn remove(self) -> Result<()> {
        match fs::remove_file(&self.target) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.map_err(Error::io(format!("remove {}", self.name.display()))),
        }
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // A lock file that stays behind holds no lock, and the next run reuses it.
        let _ = fs::remove_file(lock_path(&self.target));
    }
}

fn lock_path(target: &Path) -> PathBuf {
    let mut name = std::ffi::OsString::from(".");
    name.extend([target.file_name().unwrap_or_default(), ".lock".as_ref()]);
    target.with_file_name(name)
}

/// Returns nothing if another process holds the lock.
fn take_lock(path: &Path) -> io::Result<Option<Handle>> {
    loop {
        // NFS grants an exclusive lock only on a file that is open for writing.
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            // Some cluster file systems are mounted without locks. Saves are atomic there all the same.
            Err(TryLockError::Error(error)) if error.kind() != ErrorKind::Unsupported => return Err(error),
            _ => {}
        }
        // The last holder may have removed the file between our opening and our locking it.
        let held = Handle::from_file(file)?;
        match Handle::from_path(path) {
            Ok(current) if current == held => return Ok(Some(held)),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
}
