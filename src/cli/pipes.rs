//! Asking how a pipe or a terminal is doing, without writing to it.

pub(super) use system::{has_no_reader, stderr_is_full};

#[cfg(unix)]
mod system {
    use std::ffi::c_short;
    use std::fs::File;
    use std::os::fd::{AsRawFd, RawFd};

    /// Whether `file` is a pipe or a socket that has been closed at the other end.
    pub(crate) fn has_no_reader(file: &File) -> bool {
        state(file.as_raw_fd()) & (libc::POLLERR | libc::POLLHUP) != 0
    }

    /// Whether a write to stderr would have to wait.
    pub(crate) fn stderr_is_full() -> bool {
        state(libc::STDERR_FILENO) == 0
    }

    fn state(descriptor: RawFd) -> c_short {
        let mut question = libc::pollfd { fd: descriptor, events: libc::POLLOUT, revents: 0 };
        // SAFETY: the call is told of one `pollfd`, and only fills it in.
        if unsafe { libc::poll(&mut question, 1, 0) } < 0 { libc::POLLOUT } else { question.revents }
    }
}

#[cfg(not(unix))]
mod system {
    pub(crate) fn has_no_reader(_: &std::fs::File) -> bool {
        false
    }

    pub(crate) fn stderr_is_full() -> bool {
        false
    }
}
