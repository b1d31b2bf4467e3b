//! The commands that install and manage plugins.

mod add;
mod address;
mod history;
mod promote;
mod push;
mod review;
mod sign;
mod target;
mod update;

use std::process::ExitCode;

use super::{options::Global, output, sync};
use crate::config::Editor;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Install a library or a plugin, pinned to the version that you review
    Add(Box<add::Args>),
    /// Review and pin a plugin's new version, or go back to an old one
    Update(update::Args),
    /// Give a plugin's canary to everyone
    Promote(Named),
    /// List the versions that a plugin has been pinned to
    History(history::Args),
    /// Take a plugin out of the config
    Remove {
        #[command(flatten)]
        plugin: Named,
        /// Drop only its canary, so that everyone gets its own version again
        #[arg(long)]
        canary: bool,
    },
    /// Serve a disabled plugin again
    Enable(Named),
    /// Stop serving a plugin, but keep its table
    Disable(Named),
    /// Publish a plugin to an OCI registry
    Push(push::Args),
    /// Sign a plugin with a minisign key
    Sign(sign::Args),
}

#[derive(clap::Args)]
pub struct Named {
    /// The plugin's name in the config
    name: String,
}

pub async fn run(command: Command, global: &Global) -> anyhow::Result<ExitCode> {
    let editor = || Editor::find(global.config_path.as_deref(), false);
    let text = || editor().ok().and_then(|it| std::fs::read(it.path()).ok());
    // An update also follows a plugin that is not pinned, and so changes no config.
    let (before, is_update) = (text(), matches!(command, Command::Update(_)));
    let outcome = change(command, global).await;
    if text() != before || is_update && outcome.is_ok() {
        sync::follow(editor()?.path()).await;
    }
    outcome
}

async fn change(command: Command, global: &Global) -> anyhow::Result<ExitCode> {
    let editor = || Editor::find(global.config_path.as_deref(), false);
    match command {
        Command::Add(args) => return add::run(*args, global).await,
        Command::Update(args) => return update::run(args, &editor()?).await,
        Command::History(args) => history::run(args, &editor()?)?,
        Command::Push(args) => push::run(args).await?,
        Command::Sign(args) => sign::run(&args)?,
        Command::Promote(Named { name }) => promote::run(&name, &editor()?).await?,
        Command::Remove {
            plugin: Named { name },
            canary: true,
        } => {
            editor()?.edit(|draft| draft.drop_canary(&name).map(drop))?;
            output::line(format!("removed the canary of {name}"))?;
        }
        Command::Remove {
            plugin: Named { name },
            canary: false,
        } => {
            editor()?.edit(|draft| draft.remove(&name))?;
            output::line(format!("removed {name}"))?;
        }
        Command::Enable(Named { name }) => {
            editor()?.edit(|draft| draft.set(&name, "enabled", true))?;
            output::line(format!("enabled {name}"))?;
        }
        Command::Disable(Named { name }) => {
            editor()?.edit(|draft| draft.set(&name, "enabled", false))?;
            output::line(format!("disabled {name}"))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
