//! Work, span and serial time, and the speed-up that follows from them on any number of cores.

use std::sync::Arc;
use std::time::Duration;

use super::Measurement;
use super::metrics::{makespan, median};
use crate::run::Schedule;

/// More cores are of little use once the speed-up is this share of the best.
const NEARLY_BEST: f64 = 0.95;

/// The times of a series' tasks on one thread, and what follows for more cores under its schedule.
#[derive(Clone, Debug)]
pub struct Subtrees {
    tasks: Arc<[Task]>,
    serial: Duration,
    schedule: Schedule,
}

#[derive(Clone, Copy, Debug)]
struct Task {
    time: Duration,
    /// At least 1.
    slices: u32,
}

impl Subtrees {
    /// The medians of `runs`, which are of one split on one thread.
    pub(super) fn of(mut runs: Vec<&Measurement>) -> Option<Self> {
        // A small count that is held up stops inside a task and goes on, and so has one span more.
        let count = runs.iter().map(|run| run.timeline.len()).min()?;
        runs.retain(|run| run.timeline.len() == count);
        let task = |number: usize| Task {
            time: median(runs.iter().map(|run| run.timeline[number].duration()).collect()),
            slices: runs[0].timeline[number].slices.max(1),
        };
        let serial = median(runs.iter().map(|run| run.time.saturating_sub(run.work())).collect());
        Some(Self { tasks: (0..count).map(task).collect(), serial, schedule: runs[0].schedule })
    }

    /// The same tasks under another schedule.
    pub fn under(&self, schedule: Schedule) -> Self {
        Self { schedule, ..self.clone() }
    }

    /// The number of tasks.
    pub fn count(&self) -> usize {
        self.tasks.len()
    }

    /// Their total time.
    pub fn work(&self) -> Duration {
        self.tasks.iter().map(|task| task.time).sum()
    }

    /// The time of the longest.
    pub fn longest(&self) -> Duration {
        self.tasks.iter().map(|task| task.time).max().unwrap_or_default()
    }

    /// The longest stretch of work that only one thread can do: a task, or with stealing a slice of one.
    pub fn span(&self) -> Duration {
        self.grains().max().unwrap_or_default()
    }

    /// The time outside any task: setting up, making the tasks and adding up their results.
    pub fn serial(&self) -> Duration {
        self.serial
    }

    /// (serial + work) / (serial + span): no number of cores is predicted to do better.
    pub fn best_speed_up(&self) -> f64 {
        self.speed_up(self.span())
    }

    /// The number of cores at which the prediction comes within 5% of the best speed-up.
    pub fn useful_cores(&self) -> usize {
        let (enough, counts) = (NEARLY_BEST * self.best_speed_up(), 1..=self.grains().count());
        1 + counts.collect::<Vec<_>>().partition_point(|&cores| self.predict(cores) < enough)
    }

    /// The speed-up if the schedule gave the tasks, at these times, to so many equal cores.
    pub fn predict(&self, cores: usize) -> f64 {
        let (cores, mut grains) = (cores.max(1), self.grains());
        self.speed_up(match self.schedule {
            Schedule::Queue | Schedule::Steal => makespan(grains, cores),
            Schedule::Static => {
                let runs = Schedule::dealt(self.count(), cores.min(self.count()));
                runs.map(|length| grains.by_ref().take(length).sum()).max().unwrap_or_default()
            }
        })
    }

    /// The speed-up if all tasks are over in this `time`.
    fn speed_up(&self, time: Duration) -> f64 {
        (self.serial + self.work()).div_duration_f64(self.serial + time).max(1.0)
    }

    /// The times of what the schedule cannot divide, in order. A task's slices are taken to be equal.
    fn grains(&self) -> impl Iterator<Item = Duration> {
        self.tasks.iter().flat_map(|&Task { time, slices }| {
            let grains = if self.schedule == Schedule::Steal { slices } else { 1 };
            (0..grains).map(move |grain| time * (grain + 1) / grains - time * grain / grains)
        })
    }
}
