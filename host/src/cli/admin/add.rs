//! `prompthost add`

use std::{process::ExitCode, sync::Arc};

use anyhow::{Context as _, Result, bail};
use prompthost_core::{
    grants::Grants,
    model::{
        Manifest,
        text::{escape_block, quoted},
    },
};
use prompthost_pack::{Audience, Selection};
use serde_json::json;

use super::{
    address::{self, Within},
    review::{self, Trial},
};
use crate::{
    author,
    catalog::{Catalog, Clash, Entry, Failure},
    cli::{
        grants,
        options::{Global, Usage, header},
        output, selection,
    },
    config::{
        self, Config, ConfigError, Editor, Exposure, NewPlugin, PluginConfig, Remote, ServerConfig,
        Source,
    },
    loader,
    source::{self, History, Package, Store, Version},
};

#[derive(clap::Args)]
pub struct Args {
    /// OWNER/REPO, a git URL, a folder or file of prompts, a .wasm file, https://..., oci://... or builtin:NAME
    source: String,
    #[command(flatten)]
    within: Within,
    #[command(flatten)]
    selection: selection::Options,
    /// Its name in the config [default: from the source]
    #[arg(long)]
    name: Option<String>,
    /// Refuse it unless it has this digest
    #[arg(long, value_name = "DIGEST", value_parser = digest)]
    sha256: Option<String>,
    /// Leave a local plugin unpinned, so that the server follows its edits
    #[arg(long, conflicts_with = "sha256")]
    no_pin: bool,
    /// Send a header with the download; write a secret as ${VAR}, in single quotes
    #[arg(long = "header", value_name = "NAME: VALUE", value_parser = header)]
    headers: Vec<(String, String)>,
    #[command(flatten)]
    grants: grants::Options,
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

/// A plugin that has been fetched, and the table that it is to get.
struct Candidate {
    name: String,
    table: NewPlugin,
    config: PluginConfig,
    package: Package,
    /// The config without it.
    others: Config,
}

pub async fn run(args: Args, global: &Global) -> Result<ExitCode> {
    let editor = Editor::find(global.config_path.as_deref(), true)?;
    let is_first = !editor.path().exists();
    let Candidate {
        name,
        mut table,
        mut config,
        package,
        others,
    } = find(&args, &editor).await?;
    config.pin.clone_from(&args.sha256);
    source::verify(&config, &package).with_context(|| format!("plugin {name:?} is refused"))?;
    let mut trial = review::try_out(&name, &package.wasm, &config).await?;
    let clashes = clashes(&name, &trial.manifest, &others).await;
    let hazards = author::hazards(&name, &package.wasm, &config.settings).await;
    let mut exposure = None;
    if args.grants.project {
        table.granted = args.grants.granted(Some(&trial.manifest))?;
        config.grants = preview(&editor, &name, &table)?.0.grants;
        // Only the manifest says which folder is the project, so the first trial lacked that grant.
        trial = review::try_out(&name, &package.wasm, &config).await?;
        exposure = (!args.grants.http.is_empty()).then_some(
            "warning: with --project and --http, it can send the files of every project that you \
             work in to those URLs",
        );
    }
    if !args.json {
        output::line(escape_block(&summary(&trial, &package, &config, &clashes)))?;
        hazards
            .iter()
            .try_for_each(|it| output::line(escape_block(it)))?;
        exposure.map(output::line).transpose()?;
    }
    if !args.yes && review::ask(&format!("Add {name}?"))? == Some(false) {
        bail!("{name} was not added");
    }

    // A built-in plugin changes with the binary, so a pin would only break it.
    let pinned = !args.no_pin && !matches!(config.source, Source::Builtin(_));
    table.pin = pinned.then(|| (config.source.pin_key(), package.pin.clone()));
    if pinned {
        Store::open().put(&package)?;
    }
    editor.edit(|draft| {
        draft.add(&name, &table)?;
        let version = pinned.then(|| Version::pinned_now(&package, &config.source));
        (version.iter()).try_for_each(|it| History::of(editor.path(), &name).record(it))
    })?;
    if args.json {
        output::json(&json!({
            "name": name,
            "pinned": pinned,
            "pin": table.pin.map(|(_, pin)| pin),
            "config": editor.path().display().to_string(),
            "plugin": trial.inspection,
            "library": package.account,
            "clashes": clashes,
            "warning": trial.warning(),
            "hazards": hazards,
            "exposure": exposure,
        }))?;
        return Ok(ExitCode::SUCCESS);
    }
    output::line(format!("added {name} to {}", editor.path().display()))?;
    if is_first {
        output::line(
            "only what this new config lists is served; `add builtin:NAME` adds a built-in plugin",
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

async fn find(args: &Args, editor: &Editor) -> Result<Candidate> {
    let source = address::parse(&args.source, &args.within).await?;
    let repository = address::as_repository(&source).filter(|_| args.headers.is_empty());
    let first = fetch(source, args, editor).await;
    let is_component = |it: &Candidate| it.package.wasm.bytes().starts_with(b"\0asm");
    let Some(repository) = repository.filter(|_| !first.as_ref().is_ok_and(is_component)) else {
        return first;
    };
    match (first, fetch(repository, args, editor).await) {
        (_, Ok(candidate)) => Ok(candidate),
        (Err(error), _) if error.is::<Usage>() || error.is::<ConfigError>() => Err(error),
        (Err(error), Err(other)) => bail!("{error:#}\n  and as a repository, {other:#}"),
        (Ok(_), Err(other)) => {
            bail!("it is not a WebAssembly file, and as a repository, {other:#}")
        }
    }
}

async fn fetch(source: Source, args: &Args, editor: &Editor) -> Result<Candidate> {
    if args.no_pin && matches!(source, Source::Remote(_)) {
        bail!(Usage(
            "a remote plugin must be pinned; leave out --no-pin".into()
        ));
    }
    if args.sha256.is_some() && source.git().is_some() {
        bail!(Usage(
            "a repository is pinned by commit; give that with --ref".into()
        ));
    }
    let name = args.name.clone().unwrap_or_else(|| source.default_name());
    let table = args.table(&source)?;
    let (mut config, others) = preview(editor, &name, &table)?;
    config.pin = None;
    // A password in the URL serves this one fetch.
    if let (Source::Remote(Remote::Git(git)), Some(typed)) = (&mut config.source, source.git()) {
        git.login = git.login.take().or(typed.login.clone());
    }
    Ok(Candidate {
        package: review::fetch(&config, Audience::Local).await?,
        name,
        table,
        config,
        others,
    })
}

impl Args {
    fn table(&self, source: &Source) -> Result<NewPlugin> {
        let selection = Some(self.selection.parse()?);
        Ok(NewPlugin {
            source: review::written(source, &self.source)?,
            // Stands in until the bytes are known, since a remote source is invalid without one.
            pin: Some((source.pin_key(), "0".repeat(64))),
            selection: selection.filter(|it| source.is_library() || *it != Selection::default()),
            headers: self.headers.clone(),
            granted: self.grants.granted(None)?,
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

fn summary(trial: &Trial, package: &Package, plugin: &PluginConfig, clashes: &[Clash]) -> String {
    let mut lines = vec![trial.inspection.to_string(), String::new()];
    if let Some(commit) = package.commit() {
        lines.push(format!(
            "commit {}: {}",
            package.pin,
            quoted(&commit.subject)
        ));
    }
    lines.extend(package.account.iter().flat_map(|account| account.lines()));
    lines.extend(clashes.iter().map(|clash| {
        format!(
            "clash: {} is offered by {}; each is served under its plugin's name",
            quoted(&clash.subject),
            clash.plugins.join(" and ")
        )
    }));
    lines.extend(granted(&plugin.grants).map(|it| format!("it is granted {it}")));
    if !trial.manifest.wants.is_empty() && plugin.grants.is_empty() {
        lines.push(
            "it is granted nothing; use --project, --dir, --http and --embeds, or the lines above"
                .into(),
        );
    }
    lines.extend(trial.warning());
    lines.join("\n")
}

fn granted(grants: &Grants) -> impl Iterator<Item = String> {
    let dirs = grants.dirs.iter().map(|(name, grant)| {
        let place = match &grant.path {
            Some(path) => quoted(&path.to_string_lossy()),
            None => "the current project".into(),
        };
        let git = if grant.git { ", with git" } else { "" };
        format!("{place} as the folder {}{git}", quoted(name))
    });
    let http = grants.http.iter().map(|it| format!("HTTP to {}", it.url));
    let embeds = (grants.embeds.iter()).map(|it| format!("the resources of {}", quoted(it)));
    dirs.chain(http).chain(embeds)
}

async fn clashes(name: &str, manifest: &Arc<Manifest>, others: &Config) -> Vec<Clash> {
    let mut entries: Vec<_> = loader::load(others).await.entries().cloned().collect();
    // Names and claims need only a manifest, and this one may lack the settings to load.
    entries.push(Entry {
        is_canary: false,
        source: None,
        fallback_cause: None,
        name: name.to_owned(),
        exposure: Exposure::default(),
        account: None,
        table: None,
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
