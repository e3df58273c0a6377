//! An experiment in Chrome's Trace Event Format, which Perfetto opens.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use serde::Serialize;
use serde_json::json;

use super::first_rows::FirstRows;
use super::{Measurement, Study};
use crate::error::{Error, Result};
use crate::run::Span;

/// What the format calls a complete event. Its times are in microseconds.
#[derive(Serialize)]
struct TaskEvent {
    name: String,
    cat: &'static str,
    ph: &'static str,
    ts: f64,
    dur: f64,
    pid: usize,
    tid: usize,
    args: TaskDetails,
}

#[derive(Serialize)]
struct TaskDetails {
    worker: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_rows: Option<Vec<u8>>,
    piece: usize,
    stolen: bool,
    processor_us: f64,
}

struct Writer<W: Write> {
    out: BufWriter<W>,
    has_events: bool,
    /// The last number given to a process or a thread. As on a real system, no two have the same.
    last_id: usize,
}

impl Study {
    /// Writes every task of every run as Chrome trace JSON. A run is a process, and its workers are threads.
    /// All runs begin at time 0, so that they can be compared.
    pub fn write_trace(&self, out: impl Write) -> Result<()> {
        let failed = |error| Error::io("write the trace")(error);
        let mut writer = Writer { out: BufWriter::new(out), has_events: false, last_id: 0 };
        writer.begin(self).map_err(failed)?;
        for series in &self.series {
            let first_rows = series.split_rows.map(|_| FirstRows::new(series.n)).transpose()?;
            let mut runs: Vec<_> = series.runs.iter().collect();
            runs.sort_by_key(|run| run.threads);
            runs.iter().try_for_each(|run| writer.run(run, first_rows.as_ref())).map_err(failed)?;
        }
        writer.end().map_err(failed)
    }
}

impl<W: Write> Writer<W> {
    fn begin(&mut self, Study { machine, .. }: &Study) -> io::Result<()> {
        let about = json!({
            "processor": machine.processor, "physical_cores": machine.physical_cores,
            "logical_cores": machine.logical_cores, "simd": machine.simd.to_string(),
            "version": env!("CARGO_PKG_VERSION"),
        });
        write!(self.out, r#"{{"displayTimeUnit":"ms","otherData":{about},"traceEvents":["#)
    }

    fn run(&mut self, run: &Measurement, first_rows: Option<&FirstRows>) -> io::Result<()> {
        let pid = self.last_id + 1;
        let tid = |worker: usize| pid + 1 + worker;
        self.last_id = tid(run.threads - 1);
        self.name("process_name", pid, tid(0), describe(run))?;
        for worker in 0..run.threads {
            self.name("thread_name", pid, tid(worker), format!("worker {worker}"))?;
        }
        run.timeline.iter().try_for_each(|span| {
            let first_rows =
                first_rows.zip(run.split_rows).map(|(first_rows, rows)| first_rows.of(span, rows));
            self.event(&TaskEvent::new(span, first_rows, pid, tid(span.worker)))
        })
    }

    /// A metadata event.
    fn name(&mut self, kind: &str, pid: usize, tid: usize, name: String) -> io::Result<()> {
        self.event(&json!({ "name": kind, "ph": "M", "pid": pid, "tid": tid, "args": { "name": name } }))
    }

    fn event(&mut self, event: &impl Serialize) -> io::Result<()> {
        self.out.write_all(if std::mem::replace(&mut self.has_events, true) { b",\n" } else { b"\n" })?;
        Ok(serde_json::to_writer(&mut self.out, event)?)
    }

    fn end(mut self) -> io::Result<()> {
        self.out.write_all(b"\n]}\n")?;
        self.out.flush()
    }
}

impl TaskEvent {
    fn new(span: &Span, first_rows: Option<Vec<u8>>, pid: usize, tid: usize) -> Self {
        let &Span { worker, piece, is_stolen, .. } = span;
        Self {
            // Viewers colour by name, so a stolen part looks like the task that it came from.
            name: first_rows
                .as_ref()
                .map_or_else(|| format!("piece {piece}"), |rows| format!("subtree {rows:?}")),
            cat: if is_stolen { "task,stolen" } else { "task" },
            ph: "X",
            ts: microseconds(span.start),
            dur: microseconds(span.duration()),
            pid,
            tid,
            args: TaskDetails {
                worker,
                first_rows,
                piece,
                stolen: is_stolen,
                processor_us: microseconds(span.processor_time),
            },
        }
    }
}

fn describe(run: &Measurement) -> String {
    let Measurement { n, method, threads, repeat, .. } = run;
    let shares = run.shares.map_or(String::new(), |shares| format!(", shares: {threads} of {shares}"));
    let mark = if run.is_disturbed { " (disturbed)" } else { "" };
    format!("n = {n}, {method}, {}, threads: {threads}{shares}, repeat {repeat}{mark}", run.series_name())
}

fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}
