//! The docs' examples, the help, and the hints for near misses.

mod common;

use common::{queens, run};

#[test]
fn the_console_examples_in_the_docs_are_true() {
    trycmd::TestCases::new()
        .env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR"))
        .case("README.md")
        .case("docs/*.md");
}

#[test]
fn near_misses_get_a_hint() {
    for (arguments, hint) in [
        ("8", "`queens count 8`"),
        ("8..12", "`queens count 8..12`"),
        ("cuont 8", "'count'"),
        ("verify answers.txt", "`queens check`"),
        ("count -n 8", "follows the command"),
        ("count 8 --thread 2", "--threads"),
        ("count 8-12", "8..12"),
        ("list 8x8", "such as 8"),
        ("list 8 --json", "--format json"),
    ] {
        run(&mut queens(arguments)).refused(hint);
    }
}

#[test]
fn every_command_has_examples_completions_and_a_part_of_the_manual() {
    let (script, page) = (run(&mut queens("completions zsh")).ok(), run(&mut queens("man")).ok());
    for command in ["count", "list", "solve", "check", "status", "merge", "audit", "scale"] {
        assert!(
            run(&mut queens(&format!("{command} --help"))).ok().contains(&format!("  queens {command} ")),
            "{command}"
        );
        assert!(
            script.contains(&format!("({command})"))
                && page.contains(&format!("QUEENS {}", command.to_uppercase()))
        );
    }
}
