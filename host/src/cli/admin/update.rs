//! `prompthost update`

use std::{path::Path, process::ExitCode};

use anyhow::{Context as _, Result, bail, ensure};
use prompthost_core::model::{Wasm, text::escape_block};
use tokio::task::spawn_blocking;

use super::review;
use crate::{
    author,
    cli::{options::Usage, output},
    config::{Draft, Editor, Installed, Inventory, PluginConfig, Source},
    source::{self, Package, Store},
    variables,
};

#[derive(clap::Args)]
pub struct Args {
    /// The plugin's name in the config [default: every pinned or remote plugin]
    name: Option<String>,
    /// Go back to the version with this sha256
    #[arg(long, value_name = "DIGEST")]
    to: Option<String>,
    /// Move to another source, such as a newer tag
    #[arg(long, conflicts_with = "to")]
    source: Option<String>,
    /// Accept the changes without being asked
    #[arg(long, short)]
    yes: bool,
}

impl Args {
    /// The one plugin to update, or `None` for all.
    fn subject<'a>(&'a self, inventory: &'a Inventory) -> Result<Option<&'a str>, Usage> {
        if self.name.is_some() || self.to.is_none() && self.source.is_none() {
            return Ok(self.name.as_deref());
        }
        let is_pinned = |installed: &Installed| installed.config.sha256.is_some();
        let plugins = inventory.plugins.iter();
        let mut pinned = plugins.filter(|(_, installed)| installed.as_ref().is_ok_and(is_pinned));
        match (pinned.next(), pinned.next()) {
            (Some((name, _)), None) => Ok(Some(name)),
            _ => Err(Usage(
                "name the plugin, as in `prompthost update NAME --to DIGEST`".into(),
            )),
        }
    }
}

/// The version to move to.
struct Target {
    package: Package,
    source: SourceChange,
}

enum SourceChange {
    /// Back to `update_from` if there is one, and otherwise none.
    Origin,
    To(String),
    /// The file at a path holds only its newest version, so an old one is served from the store.
    Stored(String),
}

pub async fn run(args: Args, editor: &Editor) -> Result<ExitCode> {
    let inventory = editor.inventory()?;
    if let Some(name) = args.subject(&inventory)? {
        update(name, &inventory.find(name)?.clone()?, &args, editor).await?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut status = ExitCode::SUCCESS;
    for (name, installed) in inventory.plugins {
        let attempt = async { update(&name, &installed?, &args, editor).await };
        if let Err(error) = attempt.await {
            output::error(&error);
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}

async fn update(name: &str, installed: &Installed, args: &Args, editor: &Editor) -> Result<()> {
    let config = &installed.config;
    let follows_source = config.sha256.is_none() && !matches!(config.source, Source::Remote(_));
    if follows_source && args.to.is_none() && args.source.is_none() {
        return Ok(output::line(format!(
            "{name} is not pinned, so it is always up to date"
        ))?);
    }
    let target = target(installed, args).await;
    let target = target.with_context(|| format!("plugin {name:?} is not updated"))?;
    let digest = target.package.wasm.digest();
    let is_current = config.sha256.as_deref() == Some(digest);
    if !is_current {
        review_change(name, config, &target.package.wasm, args).await?;
    }
    Store::open().put(&target.package)?;
    let stays = matches!(target.source, SourceChange::Origin) && installed.update_from.is_none();
    if is_current && stays {
        return Ok(output::line(format!("{name} is up to date"))?);
    }
    editor.edit(|draft| {
        ensure!(
            draft.inventory.find(name)?.as_ref() == Ok(installed),
            "[plugins.{name}] has changed meanwhile; run the update again"
        );
        target.source.apply(name, draft)?;
        draft.set(name, "sha256", digest)
    })?;
    output::line(format!("{name} is pinned to {digest}"))?;
    if let Some(old) = config.sha256.as_ref().filter(|_| !is_current) {
        output::line(format!("to undo it: prompthost update {name} --to {old}"))?;
    }
    Ok(())
}

async fn target(installed: &Installed, args: &Args) -> Result<Target> {
    let mut config = installed.config.clone();
    config.sha256 = None;
    config.source = installed.update_from.clone().unwrap_or(config.source);
    let mut source = SourceChange::Origin;
    if let Some(typed) = &args.source {
        config.source = Source::parse(typed, Path::new(""))?;
        source = SourceChange::To(review::source_text(&config.source, typed)?);
    }
    let package = match &args.to {
        None => review::fetch(&config).await?,
        Some(digest) => {
            let store = Store::open();
            let digest = store
                .complete(digest)
                .map_err(|error| Usage(error.to_string()))?;
            config.sha256 = Some(digest.clone());
            match load(&config).await {
                Ok(package) => package,
                Err(error) if matches!(config.source, Source::Remote(_)) => return Err(error),
                Err(_) => {
                    source = SourceChange::Stored(review::path_text(&store.path(&digest)?)?);
                    store.get(&digest)?
                }
            }
        }
    };
    source::verify(&config, &package)?;
    Ok(Target { package, source })
}

/// The bytes that a server would run for `config`.
async fn load(config: &PluginConfig) -> Result<Package> {
    let config = config.clone();
    spawn_blocking(move || {
        let package = source::open(&config)?;
        source::verify(&config, &package).map(|_| package)
    })
    .await?
}

/// Shows what changes, and fails unless the user accepts it.
async fn review_change(name: &str, config: &PluginConfig, new: &Wasm, args: &Args) -> Result<()> {
    let trial = review::try_out(name, new, config).await?;
    let stored = config
        .sha256
        .as_ref()
        .and_then(|pin| Store::open().get(pin).ok());
    let old = match stored {
        Some(package) => Ok(package),
        None => load(config).await,
    };
    let changes = async { author::diff(&old?.wasm, new, &config.settings).await };
    let shown = match changes.await {
        Ok(diff) => diff.to_string(),
        Err(error) => format!(
            "{name} cannot be compared with its old version: {error:#}\n\n{}",
            trial.inspection
        ),
    };
    output::line(escape_block(&variables::conceal(&shown)))?;
    let hazards = author::hazards(name, new, &config.settings).await;
    for warning in trial.warning().into_iter().chain(hazards) {
        output::line(escape_block(&warning))?;
    }
    if args.yes {
        return Ok(());
    }
    match review::ask(&format!("Update {name}?"))? {
        Some(true) => Ok(()),
        Some(false) => bail!("plugin {name:?} is not updated"),
        // A digest says exactly which bytes are wanted.
        None if args.to.is_some() => Ok(()),
        None => bail!("plugin {name:?} is not updated; pass --yes to accept these changes"),
    }
}

impl SourceChange {
    fn apply(&self, name: &str, draft: &mut Draft) -> Result<()> {
        let origin = draft.written(name, "update_from")?;
        let origin = origin
            .or(draft.written(name, "source")?)
            .unwrap_or_default();
        match self {
            Self::Stored(copy) => {
                draft.set(name, "update_from", origin)?;
                return draft.set(name, "source", copy);
            }
            Self::To(source) => draft.set(name, "source", source)?,
            Self::Origin if draft.written(name, "update_from")?.is_none() => {}
            Self::Origin => draft.set(name, "source", origin)?,
        }
        draft.unset(name, "update_from")
    }
}
