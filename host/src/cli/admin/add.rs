//! `prompthost add`

use std::{path::Path, process::ExitCode, sync::Arc};

use anyhow::{Context as _, Result, bail};
use prompthost_core::model::{
    Manifest,
    text::{escape_block, quoted},
};
use serde_json::json;

use super::review::{self, Trial};
use crate::{
    author,
    catalog::{Catalog, Clash, Entry, Failure},
    cli::{
        options::{Global, Usage},
        output,
    },
    config::{self, Config, Editor, Exposure, NewPlugin, PluginConfig, ServerConfig, Source},
    loader,
    source::{self, Store},
};

#[derive(clap::Args)]
pub struct Args {
    /// A .wasm file, a folder of prompts, https://..., oci://... or builtin:NAME
    source: String,
    /// Its name in the config [default: from the source]
    #[arg(long)]
    name: Option<String>,
    /// Refuse it unless it has this digest
    #[arg(long, value_name = "DIGEST", value_parser = digest)]
    sha256: Option<String>,
    /// Leave a local plugin unpinned, so that the server follows its edits
    #[arg(long, conflicts_with = "sha256")]
    no_pin: bool,
    /// Give it a setting; the value is TOML, or else text
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = pair)]
    settings: Vec<(String, String)>,
    /// Grant it a folder, read-only
    #[arg(long = "dir", value_name = "NAME=PATH", value_parser = pair)]
    dirs: Vec<(String, String)>,
    /// Grant it GET and HEAD under a URL
    #[arg(long, value_name = "URL")]
    http: Vec<String>,
    /// Let it embed another plugin's resources
    #[arg(long, value_name = "PLUGIN")]
    embeds: Vec<String>,
    /// Do not ask for confirmation on a terminal
    #[arg(long, short)]
    yes: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn digest(text: &str) -> Result<String, &'static str> {
    config::parse_digest(text).ok_or("a sha256 has 64 hex digits")
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("it needs an `=`")?;
    Ok((key.to_owned(), value.to_owned()))
}

pub async fn run(args: Args, global: &Global) -> Result<ExitCode> {
    let editor = Editor::find(global.config_path.as_deref(), true)?;
    let source = Source::parse(&args.source, Path::new(""))?;
    if args.no_pin && matches!(source, Source::Remote(_)) {
        bail!(Usage(
            "a remote plugin must be pinned; leave out --no-pin".into()
        ));
    }
    let name = args.name.clone().unwrap_or_else(|| source.default_name());
    let mut table = args.table(&source)?;
    let (plugin, others) = preview(&editor, &name, &table)?;
    let plugin = PluginConfig {
        sha256: args.sha256.clone(),
        ..plugin
    };

    let package = review::fetch(&plugin).await?;
    source::verify(&plugin, &package).with_context(|| format!("plugin {name:?} is refused"))?;
    let trial = review::try_out(&name, &package.wasm, &plugin).await?;
    let clashes = clashes(&name, &trial.manifest, &others).await;
    let hazards = author::hazards(&name, &package.wasm, &plugin.settings).await;
    let digest = package.wasm.digest();
    if !args.json {
        output::line(escape_block(&summary(&trial, &plugin, &clashes)))?;
        hazards
            .iter()
            .try_for_each(|it| output::line(escape_block(it)))?;
    }
    if !args.yes && review::ask(&format!("Add {name}?"))? == Some(false) {
        bail!("{name} was not added");
    }

    // A built-in plugin changes with the binary, so a pin would only break it.
    let pinned = !args.no_pin && !matches!(source, Source::Builtin(_));
    table.sha256 = pinned.then(|| digest.to_owned());
    if pinned {
        Store::open().put(&package)?;
    }
    editor.edit(|draft| draft.add(&name, &table))?;
    if args.json {
        output::json(&json!({
            "name": name,
            "pinned": pinned,
            "config": editor.path().display().to_string(),
            "plugin": trial.inspection,
            "clashes": clashes,
            "warning": trial.warning(),
            "hazards": hazards,
        }))?;
    } else {
        output::line(format!("added {name} to {}", editor.path().display()))?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn table(&self, source: &Source) -> Result<NewPlugin> {
        let dir = |(name, path): &(String, String)| {
            let path = config::resolve(Path::new(path), Path::new(""));
            if !path.is_dir() {
                bail!(Usage(format!(
                    "--dir {name}: {} is not a folder",
                    path.display()
                )));
            }
            Ok((name.clone(), review::path_text(&path)?))
        };
        Ok(NewPlugin {
            source: review::source_text(source, &self.source)?,
            // Stands in until the bytes are known, since a remote source is invalid without one.
            sha256: Some("0".repeat(64)),
            settings: self.settings.clone(),
            dirs: self.dirs.iter().map(dir).collect::<Result<_>>()?,
            http: self.http.clone(),
            embeds: self.embeds.clone(),
        })
    }
}

/// Reads the new table as the server would, before anything is fetched. Returns the rest too.
fn preview(editor: &Editor, name: &str, table: &NewPlugin) -> Result<(PluginConfig, Config)> {
    let text = editor.preview(|draft| draft.add(name, table))?;
    let (mut config, _) = Config::parse_over(editor.path(), &text, &ServerConfig::default())?;
    let index = config.plugins.iter().position(|(known, _)| known == name);
    let added = config
        .plugins
        .remove(index.context("the new table was lost")?);
    let plugin = added
        .1
        .map_err(|error| Usage(error.without_place().to_string()))?;
    Ok((plugin, config))
}

fn summary(trial: &Trial, plugin: &PluginConfig, clashes: &[Clash]) -> String {
    let mut lines = vec![trial.inspection.to_string(), String::new()];
    lines.extend(clashes.iter().map(|clash| {
        format!(
            "clash: {} is offered by {}; each is served under its plugin's name",
            quoted(&clash.subject),
            clash.plugins.join(" and ")
        )
    }));
    if !trial.manifest.wants.is_empty() && plugin.grants.is_empty() {
        lines.push(
            "it is granted nothing; use --dir, --http and --embeds, or the lines above".into(),
        );
    }
    lines.extend(trial.warning());
    lines.join("\n")
}

async fn clashes(name: &str, manifest: &Arc<Manifest>, others: &Config) -> Vec<Clash> {
    let mut entries: Vec<_> = loader::load(others).await.entries().cloned().collect();
    // Names and claims need only a manifest, and this one may lack the settings to load.
    entries.push(Entry {
        name: name.to_owned(),
        exposure: Exposure::default(),
        state: Err(Failure {
            cause: String::new(),
            last_known: Some(manifest.clone()),
        }),
    });
    let mut clashes = Catalog::merge(entries, others.server.page_size)
        .clashes()
        .to_vec();
    clashes.retain(|clash| clash.plugins.iter().any(|plugin| plugin == name));
    clashes
}
