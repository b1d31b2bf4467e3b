//! `prompthost search`

use std::process::ExitCode;

use super::options::Global;

#[derive(clap::Args)]
pub struct Args {}

pub async fn run(_: Args, _: &Global) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this command is not built yet")
}
