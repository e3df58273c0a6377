//! The `queens` command.

mod allocator;

fn main() -> std::process::ExitCode {
    queens::cli::run(std::env::args_os()).into()
}
