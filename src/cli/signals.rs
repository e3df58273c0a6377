//! Stopping cleanly on SIGINT, SIGTERM and SIGHUP.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;
use std::{process, thread};

use queens::Cancel;
use signal_hook::{consts, flag};

#[cfg(unix)]
const STOPS: [c_int; 3] = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP];
#[cfg(not(unix))]
const STOPS: [c_int; 2] = [consts::SIGINT, consts::SIGTERM];

const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Default)]
pub(super) struct Signals {
    caught: Arc<AtomicUsize>,
    stop: Arc<AtomicBool>,
    has_work_to_save: Arc<AtomicBool>,
    /// Whether a signal came a while ago, and the command is still saving.
    is_stopping: Arc<AtomicBool>,
}

impl Signals {
    /// From here on a signal runs `tidy_up` and ends the process, even in a blocked read or write.
    pub(super) fn catch(tidy_up: impl FnOnce() + Send + 'static) -> Self {
        let signals = Self::default();
        let watched = signals.clone();
        let watcher = thread::Builder::new().spawn(move || {
            while !watched.stop.load(Ordering::SeqCst) {
                thread::sleep(POLL);
            }
            while watched.has_work_to_save.load(Ordering::SeqCst) {
                // `timeout` sends each signal twice, so one that follows within this time is not a second.
                thread::sleep(POLL);
                watched.is_stopping.store(true, Ordering::SeqCst);
            }
            tidy_up();
            process::exit(watched.exit_code().into());
        });
        // A signal that cannot be watched or caught keeps its default action, which also stops the process.
        for signal in STOPS.into_iter().filter(|&signal| watcher.is_ok() && !is_ignored(signal)) {
            // Only a person presses Ctrl-C twice. A batch system may well send SIGTERM twice.
            if signal == consts::SIGINT {
                let _ =
                    flag::register_conditional_shutdown(signal, 128 + signal, signals.is_stopping.clone());
            }
            let _ = flag::register_usize(signal, signals.caught.clone(), signal as usize);
            let _ = flag::register(signal, signals.stop.clone());
        }
        // A write past `ulimit -f` then fails like one to a full disk, instead of killing the process.
        #[cfg(unix)]
        let _ = flag::register(consts::SIGXFSZ, Arc::default());
        signals
    }

    /// From here on a signal only throws the returned switch: the command saves its work and returns.
    /// A second Ctrl-C does not wait for that.
    pub(super) fn defer(&self) -> Cancel {
        self.has_work_to_save.store(true, Ordering::SeqCst);
        self.stop.clone().into()
    }

    /// Ends [`Signals::defer`], once the work is saved.
    pub(super) fn stop_deferring(&self) {
        self.has_work_to_save.store(false, Ordering::SeqCst);
    }

    /// The shell's code for a process that the caught signal stopped.
    pub(super) fn exit_code(&self) -> u8 {
        128 + self.caught.load(Ordering::SeqCst) as u8
    }
}

/// Whether the parent process, such as `nohup`, asked for `signal` to be ignored.
#[cfg(unix)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn is_ignored(_: c_int) -> bool {
    false
}
