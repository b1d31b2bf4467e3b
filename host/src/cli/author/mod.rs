//! The commands for plugin authors.

pub(super) mod check;
mod diff;
mod inspect;
mod options;

use std::process::ExitCode;

use super::options::Global;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Hold a plugin to the conformance rules and to its own cases
    Check(check::Args),
    /// Show what a plugin offers and which grants it asks for
    Inspect(inspect::Args),
    /// Show what an update changes in grants, prompts and text
    Diff(diff::Args),
}

pub async fn run(command: Command, _: &Global) -> anyhow::Result<ExitCode> {
    match command {
        Command::Check(args) => check::run(args).await,
        Command::Inspect(args) => inspect::run(args).await,
        Command::Diff(args) => diff::run(args).await,
    }
}
