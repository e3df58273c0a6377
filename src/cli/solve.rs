//! `queens solve`.

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, _: &super::Console) -> queens::Result<super::Answer> {
    Err(queens::Error::Invalid("solve is not built yet".into()))
}
