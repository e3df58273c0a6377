//! Where boards are written: stdout, a device or pipe, or a file that is replaced only by a whole one.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use queens::{Error, Format, Result};

use super::options::is_standard_stream;
use super::pipes::has_no_reader;

pub(super) struct Output {
    writer: Box<dyn Write + Send>,
    name: String,
    pub(super) is_terminal: bool,
    staged: Option<Staged>,
    /// What `writer` writes to, where the system can give it as a file.
    file: Option<Arc<File>>,
}

/// A file that is being written under a `.partial` name.
struct Staged {
    file: File,
    partial: PathBuf,
    target: PathBuf,
}

impl Output {
    /// Opens `path`, or stdout for none or `-`. Fails now if it could not be written, or is one of `inputs`.
    pub(super) fn open(path: Option<&Path>, inputs: &[&Path]) -> Result<Self> {
        let Some(path) = path.filter(|&path| !is_standard_stream(path)) else {
            let name = "to standard output".to_string();
            let file = stdout().map_err(Error::io(format!("write {name}")))?.map(Arc::new);
            let writer = file.clone().map_or_else(|| Box::new(io::stdout()) as _, |file| Box::new(file) as _);
            return Ok(Self { writer, name, is_terminal: io::stdout().is_terminal(), staged: None, file });
        };
        let name = path.display().to_string();
        if inputs.iter().any(|input| is_same_file(path, input)) {
            return Err(Error::Invalid(format!("{name} is also an input; write to another file")));
        }
        let (file, staged) = open_path(path).map_err(Error::io(format!("write {name}")))?;
        let file = Arc::new(file);
        Ok(Self {
            writer: Box::new(file.clone()),
            name,
            is_terminal: file.is_terminal(),
            staged,
            file: Some(file),
        })
    }

    /// Returns a function that tells whether this is a pipe whose reader has gone, without a write.
    pub(super) fn watch_reader(&self) -> impl Fn() -> bool + Send + Sync + 'static {
        let file = self.file.clone();
        move || file.as_deref().is_some_and(has_no_reader)
    }

    /// Whether this is a file, which must be tidied up if the command is stopped.
    pub(super) fn is_file(&self) -> bool {
        self.staged.is_some()
    }

    /// A second handle on the file, if this is one, for a writer that must seek.
    pub(super) fn seekable(&self) -> Result<Option<File>> {
        let file = self.staged.as_ref().map(|staged| staged.file.try_clone());
        file.transpose().map_err(Error::io(format!("write {}", self.name)))
    }

    /// Fails if `format` would garble a terminal.
    pub(super) fn require_fit_for(&self, format: Format) -> Result<()> {
        if format == Format::Npy && self.is_terminal {
            return Err(Error::Invalid("npy is not text; write it to a file with -o, or to a pipe".into()));
        }
        Ok(())
    }

    /// Runs `write`, and puts the file in place if that succeeds.
    pub(super) fn fill<T>(&mut self, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
        let action = format!("write {}", self.name);
        let value = write(&mut self.writer).map_err(|error| match error {
            Error::Io { source, .. } => Error::io(&action)(source),
            other => other,
        })?;
        let commit = self.writer.flush().and_then(|()| self.staged.as_ref().map_or(Ok(()), Staged::commit));
        commit.map_err(Error::io(action))?;
        self.staged = None;
        Ok(value)
    }

    /// After a failed [`Output::fill`], keeps the `.partial` file, which would otherwise be removed.
    pub(super) fn keep_partial(mut self) -> Option<(PathBuf, File)> {
        self.staged.take().map(|staged| (staged.partial, staged.file))
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if let Some(staged) = &self.staged {
            let _ = fs::remove_file(&staged.partial);
        }
    }
}

impl Staged {
    /// Never reuses a `.partial` name: that file holds an earlier run's work.
    fn create(target: PathBuf) -> io::Result<Self> {
        let mut attempt = 1;
        loop {
            let mut partial = target.clone().into_os_string();
            partial.push(if attempt == 1 { ".partial".into() } else { format!(".{attempt}.partial") });
            match File::create_new(&partial) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
                created => return Ok(Self { file: created?, partial: partial.into(), target }),
            }
        }
    }

    fn commit(&self) -> io::Result<()> {
        if let Ok(old) = fs::metadata(&self.target) {
            self.file.set_permissions(old.permissions())?;
            // The old contents go only once the new ones are safe from a power cut.
            self.file.sync_data()?;
        }
        fs::rename(&self.partial, &self.target)
    }
}

fn open_path(path: &Path) -> io::Result<(File, Option<Staged>)> {
    // Opening what is there, without changing it, shows whether it may be written.
    match OpenOptions::new().append(true).open(path) {
        Ok(file) if !file.metadata()?.is_file() => return Ok((file, None)),
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        Err(error) if path.to_string_lossy().ends_with(std::path::is_separator) => return Err(error),
        _ => {}
    }
    let mut target = path.to_path_buf();
    while let Ok(link) = fs::read_link(&target) {
        // These name an open descriptor: whoever opened it chose what happens to its file.
        if target.starts_with("/proc") || target.starts_with("/dev/fd") {
            return Ok((OpenOptions::new().append(true).open(path)?, None));
        }
        target = target.with_file_name(link);
    }
    let staged = Staged::create(target)?;
    Ok((staged.file.try_clone()?, Some(staged)))
}

/// Whether `output` is the regular file `input`, where `-` is stdin.
pub(super) fn is_same_file(output: &Path, input: &Path) -> bool {
    use same_file::Handle;
    let input = || match is_standard_stream(input) {
        true => Handle::stdin().ok(),
        false => input.is_file().then(|| Handle::from_path(input).ok()).flatten(),
    };
    output.is_file()
        && input().is_some_and(|input| Handle::from_path(output).is_ok_and(|output| output == input))
}

/// Stdout without its line buffer, which would scan every large write for line ends.
#[cfg(unix)]
fn stdout() -> io::Result<Option<File>> {
    use std::os::fd::AsFd;
    // A wider pipe lets writer and reader run at once. This fails harmlessly on anything else.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(io::stdout(), 1 << 20);
    Ok(Some(io::stdout().as_fd().try_clone_to_owned()?.into()))
}

#[cfg(not(unix))]
fn stdout() -> io::Result<Option<File>> {
    Ok(None)
}
