//! What a command says to the person running it.

use std::fmt::Display;
use std::io::{self, Write};

use queens::{Error, Result};
use serde_json::{Map, Value};

use super::signals::Signals;
use super::stderr::Bar;

pub(super) struct Console {
    pub(super) bar: Bar,
    pub(super) signals: Signals,
    verbose: bool,
}

impl Console {
    pub(super) fn new(quiet: bool, verbose: bool) -> Self {
        let bar = Bar::new(quiet);
        let to_clear = bar.clone();
        Self { bar, signals: Signals::catch(move || to_clear.clear()), verbose }
    }

    /// Prints a line of results on stdout.
    pub(super) fn result(&self, line: impl Display) -> Result<()> {
        self.bar.aside(|| writeln!(io::stdout(), "{line}")).map_err(Error::io("write to standard output"))
    }

    /// Prints a line on stderr.
    pub(super) fn note(&self, line: impl Display) {
        self.bar.note(line);
    }

    /// Prints a line on stderr under `--verbose`.
    pub(super) fn summary(&self, line: impl Display) {
        if self.verbose {
            self.note(line);
        }
    }
}

/// One JSON object with the fields of all `parts`, in order.
pub(super) fn join_objects(parts: impl IntoIterator<Item = Value>) -> Value {
    let fields = |part| if let Value::Object(fields) = part { fields } else { Map::new() };
    parts.into_iter().flat_map(fields).collect()
}
