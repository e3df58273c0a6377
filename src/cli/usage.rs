//! Turning a mistake in the arguments into one line, with a hint for the near misses.

use clap::error::{ContextKind, ErrorKind};

use super::options::Sizes;

/// Words that people try, and the command that they mean.
const SYNONYMS: [(&str, &[&str]); 4] = [
    ("list", &["all", "enumerate", "print", "show", "solutions"]),
    ("solve", &["find", "first", "one"]),
    ("check", &["test", "validate", "verify"]),
    ("scale", &["bench", "benchmark"]),
];

pub(super) fn one_line(error: &clap::Error) -> String {
    let word = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    if error.kind() == ErrorKind::InvalidSubcommand {
        let word = word(ContextKind::InvalidSubcommand);
        if word.parse::<Sizes>().is_ok() {
            return format!(
                "error: say what to do: `queens count {word}`, `queens list N` or `queens solve N`"
            );
        }
        if let Some((command, _)) = SYNONYMS.iter().find(|(_, words)| words.contains(&word.as_str())) {
            return format!("error: there is no command '{word}'; try `queens {command}`");
        }
    }
    if error.kind() == ErrorKind::UnknownArgument {
        match word(ContextKind::InvalidArg).as_str() {
            "-n" | "--n" | "--size" => return "error: the board size follows the command, as in `queens count 8`".into(),
            "--json" => return "error: --json follows count, check, merge or scale; list and solve take --format json".into(),
            _ => {}
        }
    }
    let text = error.render().to_string();
    let paragraphs =
        text.split("\n\n").take_while(|part| !part.starts_with("Usage:") && !part.starts_with("For more"));
    let parts: Vec<_> =
        paragraphs.map(|part| part.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    parts.join("; ")
}
