//! The supervisor, the crew and the saver, with a made-up engine whose step s is worth s.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, mpsc};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::*;
use crate::error::{Error, Result};

/// Called before each step, with the worker's number.
type Hook = Box<dyn Fn(usize, &Part) + Send + Sync>;

struct Sums {
    pieces: Vec<Piece>,
    hook: Hook,
}

fn job(pieces: usize, steps: Step, cost: f64, hook: impl Fn(usize, &Part) + Send + Sync + 'static) -> Job {
    Job::new(Sums { pieces: vec![Piece { family: 0, size: 1, steps, cost }; pieces], hook: Box::new(hook) })
}

impl Pieces for Sums {
    fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    fn definition(&self) -> Vec<u32> {
        Vec::new()
    }

    fn share(&self, part: &Part) -> f64 {
        (part.steps.end - part.steps.start) as f64 / self.pieces[0].steps as f64
    }

    fn memory(&self, _: &[usize], _: usize, _: Access) -> u64 {
        0
    }
}

impl Engine for Sums {
    type Worker = usize;
    type Shared = ();

    fn tasks<'a>(&'a self, pending: &'a [Part], _: usize) -> impl Iterator<Item = Task<()>> + Send + 'a {
        pending.iter().map(|part| Task { parts: vec![part.clone()], shared: () })
    }

    fn worker(&self, number: usize, _: bool) -> Result<usize> {
        Ok(number)
    }

    fn advance(&self, worker: &mut usize, (): &(), part: &Part, _: f64, _: Check) -> Result<Slice> {
        (self.hook)(*worker, part);
        Ok(Slice { end: part.steps.start + 1, value: part.steps.start, effort: None })
    }

    fn middle(&self, part: &Part) -> Option<Step> {
        Some(part.steps.start.midpoint(part.steps.end)).filter(|&middle| middle > part.steps.start)
    }

    fn sample(&self, _: &mut usize, _: Probe, _: Check) -> Result<f64> {
        Ok(self.pieces[0].cost)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Anything;

impl Subject for Anything {
    type Rule = ();
}

impl Job {
    /// The value of every piece, counted on so many threads.
    pub(crate) fn values(&self, threads: usize) -> Values {
        run(self, threads, Schedule::Steal).0.finished
    }
}

fn on_threads(threads: usize) -> Settings {
    Settings { threads: Some(threads), ..Settings::default() }
}

fn run(job: &Job, threads: usize, schedule: Schedule) -> (Done, Vec<Span>) {
    let (supervisor, pieces) = (Supervisor::start(&on_threads(threads)).unwrap(), job.all_pieces());
    let mut computation = Computation::new(job, &pieces, Done::default(), &supervisor);
    (computation.schedule, computation.keeps_spans) = (schedule, true);
    computation.finish_on(&supervisor.pool().unwrap()).unwrap();
    computation.into_results()
}

/// Runs `job` with a checkpoint at `path`.
fn run_saving(job: &Job, settings: &Settings, path: &Path) -> Result<()> {
    Supervisor::run(settings, |supervisor| {
        let pieces = job.all_pieces();
        let computation = Computation::new(job, &pieces, Done::default(), supervisor);
        let describe = || Record {
            job: Anything,
            cut: Cut::of(job, ()),
            shard: Shard::WHOLE,
            shard_pieces: pieces.len(),
            runs: Vec::new(),
            done: Done::default(),
        };
        let saver = Saver::new(Destination::Held(Store::claim(path)?), &computation, &describe);
        saver.watch(&supervisor.pool()?).map(drop)
    })
}

fn saved(path: &Path) -> Done {
    Record::<Anything>::read(path).map(|record| record.done).unwrap_or_default()
}

/// The deadline is there only to end a test that has hung.
fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(120), "the condition never came to hold");
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn every_schedule_counts_every_step_once() {
    for (&schedule, threads) in
        Schedule::VARIANTS.iter().flat_map(|schedule| [1, 2, 9].map(|n| (schedule, n)))
    {
        for (pieces, steps) in [(1, 3000), (7, 100), (200, 1)] {
            let (done, spans) = run(&job(pieces, steps, 1.0, |_, _| ()), threads, schedule);
            let expected: Values = (0..pieces).map(|piece| (piece, steps * (steps - 1) / 2)).collect();
            assert_eq!((done.finished, done.begun.len()), (expected, 0), "{schedule} on {threads}");
            let is_cut = spans.len() != pieces || spans.iter().any(|span| span.is_stolen);
            assert!(!is_cut || (schedule == Schedule::Steal && threads > 1), "{schedule} on {threads}");
        }
    }
}

#[test]
fn every_thread_gets_a_part_of_a_single_task() {
    const THREADS: usize = 8;
    let seen = Mutex::new(BTreeSet::new());
    let meet = move |worker, _: &Part| {
        lock(&seen).insert(worker);
        wait_until(|| lock(&seen).len() == THREADS);
    };
    let spans = run(&job(1, 64, 1.0, meet), THREADS, Schedule::Steal).1;
    assert!(spans.iter().filter(|span| span.is_stolen).count() >= THREADS - 1);
}

#[test]
fn a_worker_that_runs_out_of_tasks_steals_from_a_running_one() {
    // Piece 0 crawls until both workers have had a step of it.
    let seen = Mutex::new(BTreeSet::new());
    let crawl = move |worker, part: &Part| {
        if part.piece == 0 && lock(&seen).replace(worker).is_some() && lock(&seen).len() < 2 {
            std::thread::sleep(Duration::from_millis(1));
        }
    };
    let spans = run(&job(3, 100_000, 1.0, crawl), 2, Schedule::Steal).1;
    assert!(spans.iter().any(|span| span.is_stolen));
}

#[test]
fn a_head_start_ends_when_a_small_job_proves_long() {
    let job = job(1, 1000, 1e-9, |_, _| std::thread::sleep(Duration::from_millis(1)));
    let (supervisor, pieces) = (Supervisor::start(&Settings::default()).unwrap(), job.all_pieces());
    let computation = Computation::new(&job, &pieces, Done::default(), &supervisor);
    computation.head_start().unwrap();
    assert!(!computation.is_finished() && computation.progress(1).done > 0.0);
}

#[test]
fn a_panic_stops_the_other_workers_and_is_passed_on_after_a_save() {
    let (folder, steps) = (tempfile::tempdir().unwrap(), AtomicUsize::new(0));
    let path = folder.path().join("file");
    // The other workers would never finish.
    let job = job(3, 1 << 100, 1.0, move |_, _| {
        if steps.fetch_add(1, Ordering::Relaxed) == 500 {
            std::panic::resume_unwind(Box::new("a worker's panic"));
        }
    });
    let panic = catch_unwind(AssertUnwindSafe(|| run_saving(&job, &on_threads(3), &path))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"a worker's panic"));
    assert!(!saved(&path).begun.is_empty());
}

#[test]
fn an_observers_panic_does_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let (path, job) = (folder.path().join("file"), job(1, 1 << 100, 1.0, |_, _| ()));
    let observer = |_| std::panic::resume_unwind(Box::new("an observer's panic"));
    let settings = Settings { observer: Some(Arc::new(observer)), ..on_threads(1) };
    let panic = catch_unwind(AssertUnwindSafe(|| run_saving(&job, &settings, &path))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"an observer's panic"));
    assert!(path.exists());
}

#[test]
fn neither_saving_nor_stopping_waits_for_a_stuck_observer() {
    let folder = tempfile::tempdir().unwrap();
    let (path, cancel, gate) = (folder.path().join("file"), Cancel::new(), Arc::new(Barrier::new(2)));
    let (entered, has_entered) = mpsc::channel();
    let stuck_gate = gate.clone();
    let observer = move |_| {
        entered.send(()).unwrap();
        stuck_gate.wait();
    };
    let settings =
        Settings { observer: Some(Arc::new(observer)), cancel: Some(cancel.clone()), ..on_threads(1) };
    let job = job(1, 1 << 100, 1.0, |_, _| std::thread::sleep(Duration::from_millis(5)));
    std::thread::scope(|scope| {
        let running = scope.spawn(|| run_saving(&job, &settings, &path));
        has_entered.recv().unwrap();
        wait_until(|| !saved(&path).is_empty());
        cancel.cancel();
        assert!(matches!(running.join().unwrap(), Err(Error::Cancelled)));
    });
    gate.wait();
}

#[test]
fn parts_join_up_in_any_order_and_leave_the_right_gaps() {
    let pieces = [Piece { family: 0, size: 1, steps: 10, cost: 1.0 }];
    let (mut done, part) = (Done::default(), |steps| Part { piece: 0, steps });
    [6..7, 2..4, 4..5].into_iter().for_each(|steps| done.add(&part(steps), 1, 10));
    assert_eq!(done.pending(&[0], &pieces), [0..2, 5..6, 7..10].map(part));
    assert!(done.is_consistent() && done.fits(&pieces) && !done.fits(&[Piece { steps: 6, ..pieces[0] }]));

    let earlier = done.clone();
    done.add(&part(5..6), 10, 10);
    done.absorb(earlier.clone());
    assert_eq!(done.pending(&[0], &pieces), [0..2, 7..10].map(part));
    [7..10, 0..2].into_iter().for_each(|steps| done.add(&part(steps), 100, 10));
    done.absorb(earlier);
    assert_eq!(done, Done { finished: [(0, 213)].into(), ..Done::default() });
}

#[test]
fn a_share_is_never_rounded_to_none_or_all() {
    let texts = [0.0, 1.234e-7, 0.000_5, 0.5, 0.999_99, 1.0].map(|share| Percent(share).to_string());
    assert_eq!(texts, ["0%", "0.000012%", "0.050%", "50.0%", "99.9%", "100%"]);
}
