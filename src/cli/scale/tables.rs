//! An experiment as tables for people.

use queens::{Caveat, CountMethod, Growth, Schedule, Series, Study, Timing};

use super::layout::{Row, or_dash, percent, table, time};
use crate::cli::options::Threads;

pub(super) const PREDICTED_CORES: [usize; 10] = [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024];
/// From the simplest.
pub(super) const SCHEDULES: [Schedule; 3] = [Schedule::Static, Schedule::Queue, Schedule::Steal];

pub(super) fn render(study: &Study, repeats: usize) -> String {
    let machine = &study.machine;
    let mut parts = vec![format!(
        "{}: {} physical and {} logical cores, {}. Times are medians of {repeats}.",
        machine.processor, machine.physical_cores, machine.logical_cores, machine.simd
    )];
    parts.extend(disturbance(&study.series));
    if study.compares_sizes() {
        parts.extend(study.growth().iter().map(|curve| sizes(curve)));
    } else {
        parts.push(format!("{}\n{}", threads(&study.series), fits(&study.series)));
        parts.extend(limits(&study.series).into_iter().flatten());
    }
    parts.join("\n\n")
}

fn disturbance(all: &[Series]) -> Option<String> {
    let runs = || all.iter().flat_map(Series::runs);
    let disturbed = runs().filter(|run| run.is_disturbed).count();
    (disturbed > 0).then(|| {
        format!(
            "Disturbed runs: {disturbed} of {}. Their threads had to wait for a processor, as on a busy machine.",
            runs().count()
        )
    })
}

/// Every series on every number of threads.
fn threads(all: &[Series]) -> String {
    let (first, has_several) = (&all[0], all.len() > 1);
    let (speed_up, serial_fraction) =
        if first.is_weak() { ("scaled speed-up", "Gustafson") } else { ("speed-up", "Karp-Flatt") };
    let row = |series: &Series, timing: Timing| {
        // What another program took is no serial part of this one.
        let is_disturbed = matches!(timing.caveat, Some(Caveat::Disturbed | Caveat::DisturbedBaseline));
        let fraction = timing.serial_fraction.filter(|_| !is_disturbed);
        Row::new(timing.caveat)
            .cell_if(has_several && first.split_rows.is_some(), "split rows", or_dash(series.split_rows))
            .cell_if(has_several, "schedule", series.schedule)
            .cell("threads", timing.threads)
            .cell("time", time(timing.median))
            .cell("spread", percent(timing.spread, 1))
            .cell(speed_up, or_dash(timing.speed_up.map(|speed_up| format!("{speed_up:.2}"))))
            .cell("efficiency", or_dash(timing.efficiency().map(|efficiency| percent(efficiency, 0))))
            .cell(serial_fraction, or_dash(fraction.map(|fraction| percent(fraction, 2))))
            .cell("busy", percent(timing.busy, 0))
            .cell("imbalance", percent(timing.imbalance, 1))
            .cell("steals", timing.steals)
    };
    let rows =
        all.iter().flat_map(|series| series.timings().into_iter().map(move |timing| row(series, timing)));
    let name =
        if has_several { first.method.to_string() } else { format!("{}, {}", first.method, first.name()) };
    let remark =
        if has_plans(first) { ". Shares have plans in common, which flatters the efficiency." } else { "" };
    let shares = match first.share_times.len() {
        0 => String::new(),
        shares => format!("\nWeak scaling: each thread brings a share of 1/{shares} of the count{remark}"),
    };
    format!("n = {}, {name}: {} solutions{shares}\n{}", first.n, first.solutions, table(rows))
}

fn fits(all: &[Series]) -> String {
    let law = if all[0].is_weak() { "Gustafson" } else { "Amdahl" };
    let fit = |series: &Series| series.amdahl().or(series.gustafson());
    let line = |name: &str, series: &Series| {
        let finding = match fit(series) {
            None => "none, without two trusted timings on several threads".into(),
            Some(..=0.0) => "no serial part shows".into(),
            Some(serial) => {
                format!("as if {} were serial, counting imbalance and overhead", percent(serial, 2))
            }
        };
        format!("{law} fit{name}: {finding}")
    };
    if all.len() == 1 || all.iter().all(|series| fit(series).is_none()) {
        return line("", &all[0]);
    }
    all.iter().map(|series| line(&format!(" for {}", series.name()), series)).collect::<Vec<_>>().join("\n")
}

/// How the work is cut up, and what that allows on larger machines under each schedule, measured or not.
fn limits(all: &[Series]) -> Option<[String; 2]> {
    let tasks = if all[0].split_rows.is_some() { "subtrees" } else { "pieces" };
    let (mut cuts, mut predictions) = (Vec::new(), Vec::new());
    for split in all.chunk_by(|a, b| a.split_rows == b.split_rows) {
        let caveat = split.iter().find_map(|series| series.timings()[0].caveat);
        for schedule in SCHEDULES {
            let (rows, subtrees) = (split[0].split_rows, split[0].subtrees()?.under(schedule));
            let start = || {
                Row::new(caveat)
                    .cell_if(rows.is_some(), "split rows", or_dash(rows))
                    .cell("schedule", schedule)
            };
            let cut = start()
                .cell(tasks, subtrees.count())
                .cell("work", time(subtrees.work()))
                .cell("span", time(subtrees.span()))
                .cell("serial", time(subtrees.serial()))
                .cell("best speed-up", format!("{:.1}", subtrees.best_speed_up()))
                .cell("useful cores", subtrees.useful_cores());
            cuts.push(cut);
            let predict = |row: Row, cores| row.cell(cores, format!("{:.1}", subtrees.predict(cores)));
            predictions.push(PREDICTED_CORES.into_iter().fold(start(), predict));
        }
    }
    let remark = match has_plans(&all[0]) {
        true => {
            "\nFor many cores this is low: several threads build plans together, and cut pieces finer than one does."
        }
        false => "",
    };
    Some([
        format!(
            "The {tasks}, timed on one thread. Best speed-up = (serial + work) / (serial + span)\n{}",
            table(cuts)
        ),
        format!(
            "Prediction, not measured: the speed-up on so many cores, from those times\n{}{remark}",
            table(predictions)
        ),
    ])
}

/// Whether its tasks share what they prepare.
fn has_plans(series: &Series) -> bool {
    matches!(series.method, CountMethod::Checkerboard | CountMethod::Slide)
}

fn sizes(curve: &[Growth]) -> String {
    let row = |Growth { series, timing, factor, .. }: &Growth| {
        Row::new(timing.caveat)
            .cell("n", series.n)
            .cell("solutions", series.solutions)
            .cell("partial boards", or_dash(series.partial_boards))
            .cell("n!", (1..=series.n as u128).product::<u128>())
            .cell("time", time(timing.median))
            .cell("growth", or_dash(factor.map(|factor| format!("{factor:.1}"))))
    };
    let title = curve.last().map(|Growth { series, timing, .. }| {
        format!("{}, {}, {}", series.method, series.name(), Threads::count(timing.threads))
    });
    format!("{}\n{}", title.unwrap_or_default(), table(curve.iter().map(row)))
}
