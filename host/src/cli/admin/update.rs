//! `prompthost update`

use std::process::ExitCode;

use anyhow::{Context as _, Result, bail, ensure};
use clap::builder::NonEmptyStringValueParser;
use prompthost_core::model::text::{escape_block, quoted, some_of};

use super::{
    review,
    target::{SourceChange, Target, Wanted, load},
};
use crate::{
    author,
    cli::{options::Usage, output},
    config::{Draft, Editor, Installed, Inventory, PluginConfig, Source},
    source::{History, Package, Store, Version},
    variables,
};

#[derive(clap::Args)]
pub struct Args {
    /// The plugin's name in the config [default: every pinned or remote plugin]
    name: Option<String>,
    #[command(flatten)]
    wanted: Wanted,
    /// Give the new version only to this group, until `promote`; it may be repeated
    #[arg(long, value_name = "GROUP", value_parser = NonEmptyStringValueParser::new())]
    canary: Vec<String>,
    /// Accept the changes without being asked
    #[arg(long, short)]
    yes: bool,
}

impl Args {
    /// The one plugin to update, or `None` for all.
    fn subject<'a>(&'a self, inventory: &'a Inventory) -> Result<Option<&'a str>, Usage> {
        if self.name.is_some() || !self.wanted.is_given() && self.canary.is_empty() {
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
    if !args.canary.is_empty() {
        return update_canary(name, installed, args, editor).await;
    }
    let config = &installed.config;
    let follows_source = config.pin.is_none() && !matches!(config.source, Source::Remote(_));
    if follows_source && !args.wanted.is_given() {
        return Ok(output::line(format!(
            "{name} is not pinned, so it is always up to date"
        ))?);
    }
    let target = accepted(name, installed, args, editor).await?;
    let pin = &target.package.pin;
    let has_pin = config.pin.as_ref() == Some(pin);
    let stays = matches!(target.change, SourceChange::Origin) && installed.update_from.is_none();
    if has_pin && stays {
        return Ok(output::line(format!("{name} is up to date"))?);
    }
    editor.edit(|draft| {
        ensure_unchanged(draft, name, installed)?;
        record(editor, name, config, &target.package, &target.config)?;
        target.apply(name, draft)
    })?;
    output::line(format!("{name} is pinned to {pin}"))?;
    if let Some(old) = config.pin.as_ref().filter(|_| !has_pin) {
        output::line(format!("to undo it: prompthost update {name} --to {old}"))?;
    }
    if installed.canary.is_some() {
        output::line(format!(
            "its canary stays; `prompthost remove {name} --canary` drops it"
        ))?;
    }
    Ok(())
}

/// Starts a canary, or moves the one that there is.
async fn update_canary(name: &str, stable: &Installed, args: &Args, editor: &Editor) -> Result<()> {
    let canary = stable.canary.clone().transpose()?;
    let from = canary.as_deref().unwrap_or(stable);
    let target = accepted(name, from, args, editor).await?;
    let (pin, own) = (&target.package.pin, &stable.config);
    let is_own_version = match &own.pin {
        Some(own_pin) => own_pin == pin && git_path(own) == git_path(&target.config),
        None => {
            own.source == target.config.source && !matches!(target.change, SourceChange::Stored(_))
        }
    };
    ensure!(
        !is_own_version,
        "everyone gets this version of {name} already; name another with --source, --ref or --to"
    );
    let rescued = Target::rescued(own).await;
    let rescued =
        rescued.with_context(|| format!("the pinned version of plugin {name:?} is gone"))?;
    editor.edit(|draft| {
        ensure_unchanged(draft, name, stable)?;
        record(editor, name, own, &target.package, &target.config)?;
        draft.change_canary(name, &args.canary, |draft| target.apply(name, draft))?;
        rescued.map_or(Ok(()), |it| it.apply(name, draft))
    })?;
    let groups = some_of(args.canary.iter().map(|group| quoted(group)));
    output::line(format!(
        "the canary of {name} is pinned to {pin}, for {groups}"
    ))?;
    output::line(format!("to give it to everyone: prompthost promote {name}"))?;
    Ok(output::line(format!(
        "to drop it: prompthost remove {name} --canary"
    ))?)
}

/// The wanted version, once it has been shown, agreed to and stored.
async fn accepted(name: &str, from: &Installed, args: &Args, editor: &Editor) -> Result<Target> {
    let (config, versions) = (&from.config, History::of(editor.path(), name).versions());
    let target = Target::find(from, &args.wanted, &versions).await;
    let target = target.with_context(|| format!("plugin {name:?} is not updated"))?;
    if config.pin.as_ref() != Some(&target.package.pin)
        || git_path(config) != git_path(&target.config)
    {
        show_commits(config, &target, &versions)?;
        show_changes(name, config, &target).await?;
        get_consent(name, &target, args)?;
    }
    Store::open().put(&target.package)?;
    Ok(target)
}

fn git_path(config: &PluginConfig) -> Option<&String> {
    config.source.git().map(|git| &git.path)
}

pub fn ensure_unchanged(draft: &Draft, name: &str, installed: &Installed) -> Result<()> {
    ensure!(
        draft.inventory.find(name)?.as_ref() == Ok(installed),
        "[plugins.{name}] has changed meanwhile; run the command again"
    );
    Ok(())
}

/// Adds the `new` version to the plugin's history, after the `old` one if that was pinned by hand.
pub fn record(
    editor: &Editor,
    name: &str,
    old: &PluginConfig,
    package: &Package,
    new: &PluginConfig,
) -> Result<()> {
    let history = History::of(editor.path(), name);
    let versions = history.versions();
    let is_recorded = |pin: &&String| versions.iter().any(|it| it.pin == **pin);
    if let Some(pin) = old.pin.as_ref().filter(|pin| !is_recorded(pin)) {
        history.record(&Version::found(pin, &old.source))?;
    }
    history.record(&Version::pinned_now(package, &new.source))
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
