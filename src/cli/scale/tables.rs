//! An experiment as tables for people.

use std::time::Duration;

use queens::{Growth, Series, Study, Timing};

use crate::cli::options::Threads;

pub(super) const PREDICTED_CORES: [usize; 10] = [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024];

pub(super) fn render(study: &Study, repeats: usize) -> String {
    let machine = &study.machine;
    let mut parts = vec![format!(
        "{}: {} physical and {} logical cores, {}. Times are medians of {repeats}.",
        machine.processor, machine.physical_cores, machine.logical_cores, machine.simd
    )];
    if study.compares_sizes() {
        parts.extend(study.growth().iter().map(|curve| sizes(curve)));
    } else {
        parts.extend(study.series.iter().map(threads));
        parts.extend(splits(&study.series));
    }
    parts.join("\n\n")
}

fn threads(series: &Series) -> String {
    let row = |timing: &Timing| {
        let cells = [
            timing.threads.to_string(),
            time(timing.median),
            percent(timing.spread, 1),
            timing.speed_up.map_or("-".into(), |speed_up| format!("{speed_up:.2}")),
            timing.efficiency().map_or("-".into(), |efficiency| percent(efficiency, 0)),
            timing.serial_fraction.map_or("-".into(), |fraction| percent(fraction, 2)),
            percent(timing.busy, 0),
        ];
        (cells.to_vec(), caveat(timing))
    };
    let header = ["threads", "time", "spread", "speed-up", "efficiency", "Karp-Flatt", "busy"];
    let fit = match series.amdahl() {
        None => "none, without a trusted timing on several threads".into(),
        Some(..=0.0) => "no serial part shows, so these runs set no limit".into(),
        Some(serial) => {
            format!("{} serial, which limits the speed-up to {:.0}", percent(serial, 2), 1.0 / serial)
        }
    };
    let table = table(&header, series.timings().iter().map(row));
    format!(
        "n = {}, {}: {} solutions\n{table}\nAmdahl fit: {fit}",
        series.n,
        describe(series),
        series.solutions
    )
}

/// How the work is cut up, and what that allows on larger machines.
fn splits(all: &[Series]) -> [String; 2] {
    let (mut cuts, mut predictions) = (Vec::new(), Vec::new());
    for (series, subtrees) in all.iter().filter_map(|series| Some((series, series.subtrees()?))) {
        let split = series.split_rows.map_or("-".into(), |rows| rows.to_string());
        let caveat = series.timings().first().map_or(String::new(), caveat);
        let figures = [
            subtrees.count().to_string(),
            time(subtrees.work()),
            time(subtrees.longest()),
            format!("{:.1}", subtrees.best_speed_up()),
            format!("{} cores", subtrees.useful_cores()),
        ];
        cuts.push(([&[split.clone()][..], &figures].concat(), caveat.clone()));
        let predicted = PREDICTED_CORES.map(|cores| format!("{:.1}", subtrees.predict(cores)));
        predictions.push(([&[split][..], &predicted].concat(), caveat));
    }
    let tasks = if all.iter().any(|series| series.split_rows.is_some()) { "subtrees" } else { "pieces" };
    let header = ["split rows", tasks, "total work", "longest", "best speed-up", "stops scaling at"];
    let cores = PREDICTED_CORES.map(|cores| cores.to_string());
    let cores: Vec<_> = ["split rows"].into_iter().chain(cores.iter().map(String::as_str)).collect();
    [
        format!("The {tasks}, timed on one thread\n{}", table(&header, cuts)),
        format!(
            "Prediction, not measured: the speed-up on so many cores, from those times\n{}",
            table(&cores, predictions)
        ),
    ]
}

fn sizes(curve: &[Growth]) -> String {
    let row = |step: &Growth| {
        let cells = [
            step.series.n.to_string(),
            step.series.solutions.to_string(),
            step.series.partial_boards.map_or("-".into(), |boards| boards.to_string()),
            (1..=step.series.n as u128).product::<u128>().to_string(),
            time(step.timing.median),
            step.factor.map_or("-".into(), |factor| format!("{factor:.1}")),
        ];
        (cells.to_vec(), caveat(&step.timing))
    };
    let title = curve
        .last()
        .map(|step| format!("{}, {}", describe(step.series), Threads::count(step.timing.threads)));
    let header = ["n", "solutions", "partial boards", "n!", "time", "growth"];
    format!("{}\n{}", title.unwrap_or_default(), table(&header, curve.iter().map(row)))
}

fn describe(series: &Series) -> String {
    let split = series.split_rows.map_or(String::new(), |rows| format!(", {rows}-row split"));
    format!("{}{split}", series.method)
}

fn caveat(timing: &Timing) -> String {
    timing.caveat.map_or(String::new(), |caveat| format!("  ({caveat})"))
}

fn percent(share: f64, decimals: usize) -> String {
    format!("{:.decimals$}%", 100.0 * share)
}

fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..0.001 => format!("{:.3} ms", seconds * 1e3),
        seconds @ ..1.0 => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{seconds:.3} s"),
    }
}

/// Right-aligned columns. Each row has a remark to follow it.
fn table(header: &[&str], rows: impl IntoIterator<Item = (Vec<String>, String)>) -> String {
    let header = (header.iter().map(ToString::to_string).collect::<Vec<_>>(), String::new());
    let rows: Vec<_> = [header].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row.0[column].len()).max().unwrap_or(0);
    let line = |(cells, remark): &(Vec<String>, String)| {
        let cells = cells.iter().enumerate().map(|(column, cell)| format!("  {cell:>0$}", width(column)));
        cells.collect::<String>() + remark
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
