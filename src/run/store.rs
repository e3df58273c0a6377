//! A checkpoint file that one process holds, and replaces atomically.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::lock_file::LockFile;
use super::{Record, Subject};
use crate::error::{Error, Result};

#[derive(Debug)]
pub(crate) struct Store {
    /// The path as the user gave it.
    pub(crate) name: PathBuf,
    /// That path with links followed, since a rename would replace a link.
    target: PathBuf,
    _lock: LockFile,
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
        let target = follow_links(path);
        let lock = LockFile::take(&target).map_err(failed())?;
        let lock = lock.ok_or_else(|| refuse("another process is using it"))?;
        Ok(Self { name: path.into(), target, _lock: lock })
    }

    /// Whether some process holds the checkpoint at `path`, which has just been read.
    pub(crate) fn is_in_use(path: &Path) -> bool {
        LockFile::is_held(&follow_links(path))
    }

    /// What the file holds, if it exists.
    pub(crate) fn load<J: Subject>(&self) -> Result<Option<Record<J>>> {
        self.target.exists().then(|| Record::read(&self.name)).transpose()
    }

    /// Replaces the file and syncs it. After a failure the old one is still whole.
    pub(crate) fn save<J: Subject>(&self, record: Record<J>) -> Result<()> {
        let write = || {
            let mut file = AtomicWriteFile::open(&self.target)?;
            file.write_all(&record.into_text()?)?;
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

/// Where `path` leads, whether or not a file is there. The caller has ruled out a loop.
fn follow_links(path: &Path) -> PathBuf {
    let mut target = path.to_path_buf();
    while let Ok(link) = fs::read_link(&target) {
        target = target.with_file_name(link);
    }
    target
}
