//! Calling the user's observer and listener on a thread of their own, so that no work waits for them.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::{Notice, OnPanic, Progress, Settings, lock};

/// The time between two reports of progress. A job that ends sooner needs no thread for them.
pub(super) const TICK: Duration = Duration::from_millis(100);
/// A job's result waits no longer for a call that has been going for this long.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Reporter(Arc<Mailbox>);

struct Mailbox {
    settings: Settings,
    mail: Mutex<Mail>,
    changed: Condvar,
    has_panicked: AtomicBool,
}

#[derive(Default)]
struct Mail {
    /// Only the latest is worth telling.
    progress: Option<Progress>,
    notices: Vec<Notice>,
    /// The greatest share that was posted.
    done: f64,
    thread: Option<JoinHandle<()>>,
    /// When the calls that are under way began.
    busy_since: Option<Instant>,
    is_closed: bool,
    has_ended: bool,
}

impl Reporter {
    pub(super) fn new(settings: &Settings) -> Option<Self> {
        (settings.observer.is_some() || settings.listener.is_some()).then(|| {
            Self(Arc::new(Mailbox {
                settings: settings.clone(),
                mail: Mutex::default(),
                changed: Condvar::new(),
                has_panicked: AtomicBool::new(false),
            }))
        })
    }

    pub(super) fn has_observer(&self) -> bool {
        self.0.settings.observer.is_some()
    }

    pub(super) fn has_panicked(&self) -> bool {
        self.0.has_panicked.load(Ordering::Relaxed)
    }

    pub(super) fn post(&self, progress: Progress) {
        if progress.elapsed < TICK || !self.has_observer() {
            return;
        }
        let mut mail = lock(&self.0.mail);
        // Progress never goes back, and only the last call says that the job is done.
        mail.done = mail.done.max(progress.done).min(1f64.next_down());
        let progress = Progress { done: mail.done, ..progress };
        if !mail.is_closed && mail.progress.replace(progress).is_none() {
            self.wake(&mut mail);
        }
    }

    pub(super) fn notify(&self, notice: Notice) {
        if self.0.settings.listener.is_some() {
            let mut mail = lock(&self.0.mail);
            mail.notices.push(notice);
            self.wake(&mut mail);
        }
    }

    /// Delivers the notices that are left and the `last` progress, and passes on a panic of the callbacks.
    pub(super) fn close(&self, last: Option<Progress>) {
        let mut mail = lock(&self.0.mail);
        if std::mem::replace(&mut mail.is_closed, true) {
            return;
        }
        mail.progress = last;
        let Some(thread) = mail.thread.take() else { return self.0.deliver(mail) };
        self.0.changed.notify_all();
        while !mail.has_ended {
            if mail.busy_since.is_some_and(|since| since.elapsed() > PATIENCE) {
                return;
            }
            mail = self.0.changed.wait_timeout(mail, TICK).unwrap_or_else(PoisonError::into_inner).0;
        }
        drop(mail);
        if let (Err(panic), false) = (thread.join(), thread::panicking()) {
            resume_unwind(panic);
        }
    }

    /// If no thread can be had, the mail waits for [`Reporter::close`].
    fn wake(&self, mail: &mut Mail) {
        if mail.thread.is_none() && !mail.is_closed {
            let mailbox = self.0.clone();
            mail.thread = thread::Builder::new().spawn(move || mailbox.deliver_until_closed()).ok();
        }
        self.0.changed.notify_all();
    }
}

/// A job that panics, or an iterator that is dropped early, still delivers its notices and ends its thread.
impl Drop for Reporter {
    fn drop(&mut self) {
        self.close(None);
    }
}

impl Mailbox {
    fn deliver_until_closed(&self) {
        let end = || {
            lock(&self.mail).has_ended = true;
            self.changed.notify_all();
        };
        let _stop_the_job = OnPanic(|| {
            self.has_panicked.store(true, Ordering::Relaxed);
            end();
        });
        let is_calm = |mail: &mut Mail| mail.notices.is_empty() && !mail.is_closed;
        loop {
            let waited =
                self.changed.wait_while(lock(&self.mail), |mail| is_calm(mail) && mail.progress.is_none());
            let mail = waited.unwrap_or_else(PoisonError::into_inner);
            let is_last = mail.is_closed;
            self.deliver(mail);
            if is_last {
                return end();
            }
            drop(self.changed.wait_timeout_while(lock(&self.mail), TICK, is_calm));
        }
    }

    fn deliver(&self, mut mail: MutexGuard<Mail>) {
        let (notices, progress) = (std::mem::take(&mut mail.notices), mail.progress.take());
        mail.busy_since = Some(Instant::now());
        drop(mail);
        if let Some(listener) = &self.settings.listener {
            notices.into_iter().for_each(|notice| listener(notice));
        }
        if let (Some(observer), Some(progress)) = (&self.settings.observer, progress) {
            observer(progress);
        }
        lock(&self.mail).busy_since = None;
    }
}
