//! An experiment as CSV and JSON.

use std::path::Path;
use std::time::Duration;

use queens::{Error, Machine, Measurement, Result, Schedule, Series, Study, Subtrees, Timing};
use serde_json::{Value, json};

use super::tables::{PREDICTED_CORES, SCHEDULES};
use crate::cli::console::join_objects;
use crate::cli::output::Output;

/// Rows go straight to the file, so that stopping the experiment keeps them.
pub(super) struct Csv {
    output: Output,
    has_header: bool,
}

impl Csv {
    pub(super) fn open(path: &Path) -> Result<Self> {
        Ok(Self { output: Output::open(Some(path), &[])?, has_header: false })
    }

    /// The first row puts the file in place. Until then an older one is left as it was.
    pub(super) fn write(&mut self, run: &Measurement) -> Result<()> {
        let Value::Object(fields) = fields(run) else { unreachable!("a run's fields are an object") };
        let cell = |value: &Value| match value {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            number => number.to_string(),
        };
        let mut text = fields.values().map(cell).collect::<Vec<_>>().join(",") + "\n";
        if !std::mem::replace(&mut self.has_header, true) {
            text = fields.keys().cloned().collect::<Vec<_>>().join(",") + "\n" + &text;
        }
        self.output.fill(|out| out.write_all(text.as_bytes()).map_err(Error::io("write")))
    }
}

/// These are the CSV's columns, so a new one goes last.
fn fields(run: &Measurement) -> Value {
    json!({
        "n": run.n, "method": run.method, "threads": run.threads, "split_rows": run.split_rows,
        "repeat": run.repeat, "seconds": run.time.as_secs_f64(), "count": run.total().map(|total| total.to_string()),
        "tasks": run.timeline.len(), "work_seconds": run.work().as_secs_f64(),
        "schedule": run.schedule.to_string(), "imbalance": run.imbalance(), "steals": run.steals(),
        "processor_seconds": run.processor_time().as_secs_f64(), "disturbed": run.is_disturbed, "shares": run.shares,
    })
}

fn object(kind: &str, parts: impl IntoIterator<Item = Value>, machine: &Machine) -> Value {
    let machine = json!({
        "processor": machine.processor, "physical_cores": machine.physical_cores,
        "logical_cores": machine.logical_cores, "simd": machine.simd.to_string(), "version": env!("CARGO_PKG_VERSION"),
    });
    join_objects([json!({ "kind": kind })].into_iter().chain(parts).chain([machine]))
}

pub(super) fn run_object(run: &Measurement, machine: &Machine) -> Value {
    object("run", [fields(run), json!({ "worker_busy_seconds": seconds(&run.busy_times()) })], machine)
}

pub(super) fn summary_objects(study: &Study) -> Vec<Value> {
    let summary = |series: &Series| {
        let figures = json!({
            "n": series.n, "method": series.method, "split_rows": series.split_rows,
            "schedule": series.schedule.to_string(), "weak": series.is_weak(),
            "count": series.solutions.to_string(), "partial_boards": series.partial_boards.map(|boards| boards.to_string()),
            "timings": series.timings().iter().map(timing).collect::<Value>(), "amdahl_serial_fraction": series.amdahl(),
        });
        let weak = series.is_weak().then(|| {
            json!({ "gustafson_serial_fraction": series.gustafson(), "share_seconds": seconds(&series.share_times) })
        });
        let parts = [figures].into_iter().chain(weak).chain(series.subtrees().as_ref().map(subtrees));
        object("summary", parts, &study.machine)
    };
    study.series.iter().map(summary).collect()
}

fn timing(timing: &Timing) -> Value {
    json!({
        "threads": timing.threads, "median_seconds": timing.median.as_secs_f64(), "spread": timing.spread,
        "speed_up": timing.speed_up, "efficiency": timing.efficiency(), "serial_fraction": timing.serial_fraction,
        "busy": timing.busy, "caveat": timing.caveat.map(|caveat| caveat.to_string()),
        "imbalance": timing.imbalance, "steals": timing.steals,
    })
}

fn subtrees(subtrees: &Subtrees) -> Value {
    let predicted = PREDICTED_CORES.map(|cores| {
        let under =
            |schedule: Schedule| json!({ schedule.to_string(): subtrees.under(schedule).predict(cores) });
        let own = json!({ "cores": cores, "speed_up": subtrees.predict(cores) });
        join_objects([own].into_iter().chain(SCHEDULES.map(under)))
    });
    json!({
        "tasks": subtrees.count(), "work_seconds": subtrees.work().as_secs_f64(),
        "longest_seconds": subtrees.longest().as_secs_f64(), "span_seconds": subtrees.span().as_secs_f64(),
        "serial_seconds": subtrees.serial().as_secs_f64(), "best_speed_up": subtrees.best_speed_up(),
        "useful_cores": subtrees.useful_cores(), "predicted": predicted,
    })
}

fn seconds(times: &[Duration]) -> Value {
    times.iter().map(Duration::as_secs_f64).collect()
}
