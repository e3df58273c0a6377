//! Figures and columns as text.

use std::time::Duration;

use queens::Caveat;

/// Cells, each with the heading of its column, and a mark to follow them.
pub(super) struct Row {
    pub(super) cells: Vec<(String, String)>,
    pub(super) caveat: Option<Caveat>,
}

impl Row {
    pub(super) fn new(caveat: Option<Caveat>) -> Self {
        Self { cells: Vec::new(), caveat }
    }

    pub(super) fn cell(self, heading: impl ToString, text: impl ToString) -> Self {
        self.cell_if(true, heading, text)
    }

    pub(super) fn cell_if(mut self, is_shown: bool, heading: impl ToString, text: impl ToString) -> Self {
        self.cells.extend(is_shown.then(|| (heading.to_string(), text.to_string())));
        self
    }
}

/// Right-aligned columns under the headings of the first row.
pub(super) fn table(rows: impl IntoIterator<Item = Row>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let Some(first) = rows.first() else { return String::new() };
    let width = |column: usize| {
        rows.iter().map(|row| row.cells[column].1.len()).fold(first.cells[column].0.len(), usize::max)
    };
    let widths: Vec<_> = (0..first.cells.len()).map(width).collect();
    let line = |cells: Vec<&String>| -> String {
        cells.iter().zip(&widths).map(|(cell, width)| format!("  {cell:>width$}")).collect()
    };
    let header = line(first.cells.iter().map(|(heading, _)| heading).collect());
    let lines = rows.iter().map(|row| {
        let mark = row.caveat.map_or(String::new(), |caveat| format!("  ({caveat})"));
        line(row.cells.iter().map(|(_, text)| text).collect()) + &mark
    });
    [header].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}

/// A dash stands for a figure that there is not.
pub(super) fn or_dash(text: Option<impl ToString>) -> String {
    text.map_or("-".into(), |text| text.to_string())
}

pub(super) fn percent(share: f64, decimals: usize) -> String {
    format!("{:.decimals$}%", 100.0 * share)
}

pub(super) fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..0.01 => format!("{:.3} ms", seconds * 1e3),
        seconds @ ..1.0 => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{seconds:.3} s"),
    }
}
