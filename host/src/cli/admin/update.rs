//! `prompthost update`

use std::process::ExitCode;

use anyhow::{Context as _, Result, bail, ensure};
use prompthost_core::model::text::{escape_block, quoted};

use super::{
    review,
    target::{SourceChange, Target, Wanted, load},
};
use crate::{
    author,
    cli::{options::Usage, output},
    config::{Editor, Installed, Inventory, PluginConfig, Source},
    source::{History, Store, Version},
    variables,
};

#[derive(clap::Args)]
pub struct Args {
    /// The plugin's name in the config [default: every pinned or remote plugin]
    name: Option<String>,
    #[command(flatten)]
    wanted: Wanted,
    /// Accept the changes without being asked
    #[arg(long, short)]
    yes: bool,
}

impl Args {
    /// The one plugin to update, or `None` for all.
    fn subject<'a>(&'a self, inventory: &'a Inventory) -> Result<Option<&'a str>, Usage> {
        if self.name.is_some() || !self.wanted.is_given() {
            return Ok(self.name.as_deref());
        }
        let is_pinned = |installed: &Installed| installed.config.pin.is_some();
        let plugins = inventory.plugins.iter();
        let mut pinned = plugins.filter(|(_, installed)| installed.as_ref().is_ok_and(is_pinned));
        match (pinned.next(), pinned.next()) {
            (Some((name, _)), None) => Ok(Some(name)),
            _ => Err(Usage(
                "name the plugin, as in `prompthost update NAME --to VERSION`".into(),
            )),
        }
    }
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
    let follows_source = config.pin.is_none() && !matches!(config.source, Source::Remote(_));
    if follows_source && !args.wanted.is_given() {
        return Ok(output::line(format!(
            "{name} is not pinned, so it is always up to date"
        ))?);
    }
    let history = History::of(editor.path(), name);
    let versions = history.versions();
    let target = Target::find(installed, &args.wanted, &versions).await;
    let target = target.with_context(|| format!("plugin {name:?} is not updated"))?;
    let pin = &target.package.pin;
    let has_pin = config.pin.as_ref() == Some(pin);
    let path = |config: &PluginConfig| config.source.git().map(|git| git.path.clone());
    if !has_pin || path(config) != path(&target.config) {
        show_commits(config, &target, &versions)?;
        show_changes(name, config, &target).await?;
        get_consent(name, &target, args)?;
    }
    Store::open().put(&target.package)?;
    let stays = matches!(target.change, SourceChange::Origin) && installed.update_from.is_none();
    if has_pin && stays {
        return Ok(output::line(format!("{name} is up to date"))?);
    }
    editor.edit(|draft| {
        ensure!(
            draft.inventory.find(name)?.as_ref() == Ok(installed),
            "[plugins.{name}] has changed meanwhile; run the update again"
        );
        let is_recorded = |old: &&String| versions.iter().any(|it| it.pin == **old);
        if let Some(old) = config.pin.as_ref().filter(|old| !is_recorded(old)) {
            history.record(&Version::found(old, &config.source))?;
        }
        history.record(&Version::pinned_now(&target.package, &target.config.source))?;
        target.apply(name, draft)
    })?;
    output::line(format!("{name} is pinned to {pin}"))?;
    if let Some(old) = config.pin.as_ref().filter(|_| !has_pin) {
        output::line(format!("to undo it: prompthost update {name} --to {old}"))?;
    }
    Ok(())
}

fn show_commits(old: &PluginConfig, target: &Target, versions: &[Version]) -> Result<()> {
    let Some(commit) = target.package.commit() else {
        return Ok(());
    };
    let tag = target
        .config
        .source
        .git()
        .and_then(|git| git.reference.as_ref());
    if let Some(tag) = tag.filter(|_| commit.is_tag) {
        let earlier = versions
            .iter()
            .find(|it| it.reference.as_ref() == Some(tag));
        let was_followed = old
            .source
            .git()
            .is_some_and(|it| it.reference.as_ref() == Some(tag));
        let earlier = earlier
            .map(|it| &it.pin)
            .or(old.pin.as_ref().filter(|_| was_followed));
        if let Some(earlier) = earlier.filter(|it| **it != target.package.pin) {
            let tag = quoted(tag);
            output::line(format!(
                "warning: the tag {tag} has moved; it was {earlier}"
            ))?;
        }
    }
    Ok(commit.log.iter().try_for_each(output::line)?)
}

async fn show_changes(name: &str, config: &PluginConfig, target: &Target) -> Result<()> {
    let new = &target.package.wasm;
    let trial = review::try_out(name, new, config).await?;
    let stored = config
        .pin
        .as_ref()
        .and_then(|it| Store::open().get(it).ok());
    let old = match stored {
        Some(package) => Ok(package),
        None => load(config).await,
    };
    let changes = async { author::diff(&old?.wasm, new, &config.settings).await };
    let shown = match changes.await {
        Ok(diff) => diff.to_string(),
        Err(error) => format!(
            "{name} cannot be compared with its old version: {error:#}\n\n{}",
            author::FullText::new(&trial.inspection, new)
        ),
    };
    output::line(escape_block(&variables::conceal(&shown)))?;
    let account = target.package.account.iter().flat_map(|it| it.lines());
    let hazards = author::hazards(name, new, &config.settings).await;
    for warning in account.chain(trial.warning()).chain(hazards) {
        output::line(escape_block(&warning))?;
    }
    Ok(())
}

fn get_consent(name: &str, target: &Target, args: &Args) -> Result<()> {
    if args.yes {
        return Ok(());
    }
    match review::ask(&format!("Update {name}?"))? {
        Some(true) => Ok(()),
        Some(false) => bail!("plugin {name:?} is not updated"),
        None if target.is_exact => Ok(()),
        None => bail!("plugin {name:?} is not updated; pass --yes to accept these changes"),
    }
}
