//! `prompthost validate`

mod login;

use std::{collections::BTreeMap, process::ExitCode};

use prompthost_core::model::{
    Caller, Capability, Want,
    text::{escape_block, escape_line, quoted, some_of},
};
use prompthost_pack::Account;
use serde::Serialize;

use super::{
    options::{Global, WRONG_USAGE},
    output,
};
use crate::{
    catalog::{Catalog, Clash, ClashKind, Entry},
    clients::claude_code::MCP_SKILLS,
    config::{Config, PluginConfig, VersionName},
    loader,
    sandbox::config_lines,
};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    login: login::Args,
}

#[derive(Serialize)]
struct Report<'a> {
    ok: bool,
    config: Option<String>,
    plugins: Vec<PluginReport<'a>>,
    clashes: &'a [Clash],
    #[serde(flatten)]
    login: login::Report,
    warnings: Vec<String>,
}

#[derive(Default, Serialize)]
struct PluginReport<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    canary: Option<CanaryReport<'a>>,
    version: Option<&'a str>,
    sha256: Option<&'a str>,
    pinned: bool,
    /// The config's `sha256` or `commit`.
    pin: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    library: Option<&'a Account>,
    error: Option<String>,
    /// Wanted but not granted.
    ungranted: Vec<&'a Want>,
    /// Granted but not wanted.
    unwanted: Vec<Capability>,
}

#[derive(Serialize)]
struct CanaryReport<'a> {
    allow: &'a [String],
    /// Those that only its groups have.
    clashes: Vec<Clash>,
}

impl<'a> CanaryReport<'a> {
    fn of(canary: &'a Entry, catalog: &Catalog) -> Self {
        let mut clashes = catalog.with(&[canary]).clashes().to_vec();
        clashes.retain(|clash| catalog.clashes().binary_search(clash).is_err());
        Self {
            allow: canary.exposure.canary_groups.as_deref().unwrap_or_default(),
            clashes,
        }
    }
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let config = global.config(&[])?;
    let login = login::examine(&args.login, &config).await?;
    let catalog = loader::load_all_versions(&config).await;
    let tables = tables(&config);
    let entries = catalog.entries().chain(catalog.canaries());
    let mut plugins = Vec::from_iter(entries.map(|entry| PluginReport {
        canary: entry.is_canary.then(|| CanaryReport::of(entry, &catalog)),
        ..examine(entry, tables.get(&entry.version_name()).copied())
    }));
    plugins.sort_by_key(|plugin| plugin.name);
    let mut warnings = login::warnings(&config);
    warnings.extend(too_many_skills(&catalog).await);
    let report = Report {
        ok: login.is_ok() && plugins.iter().all(|plugin| plugin.error.is_none()),
        config: config.path.as_ref().map(|path| path.display().to_string()),
        plugins,
        clashes: catalog.clashes(),
        login,
        warnings,
    };
    let text = match args.json {
        true => serde_json::to_string_pretty(&report)?,
        false => escape_block(&report.text()).into(),
    };
    output::line(crate::variables::conceal(&text))?;
    Ok(match report.ok {
        true => ExitCode::SUCCESS,
        false if tables.len() < config.versions().count() => WRONG_USAGE.into(),
        false => ExitCode::FAILURE,
    })
}

async fn too_many_skills(catalog: &Catalog) -> Option<String> {
    let (mut skills, mut cursor) = (0, None);
    loop {
        let page = catalog
            .skills(&Caller::Local, cursor.as_deref())
            .await
            .ok()?;
        (skills, cursor) = (skills + page.items.len(), page.next_cursor);
        if cursor.is_none() || skills > MCP_SKILLS {
            break;
        }
    }
    (skills > MCP_SKILLS).then(|| {
        format!(
            "there are more than {MCP_SKILLS} skills, which is all that Claude Code takes over MCP; \
             `prompthost sync` gives it the rest, or narrow them with `include` or `hide`"
        )
    })
}

/// The plugins' tables that have no mistake in them.
fn tables(config: &Config) -> BTreeMap<VersionName, &PluginConfig> {
    let versions = config.versions();
    versions
        .filter_map(|(name, config)| Some((name, config.as_ref().ok()?)))
        .collect()
}

fn examine<'a>(entry: &'a Entry, table: Option<&'a PluginConfig>) -> PluginReport<'a> {
    let pin = table.and_then(|table| table.pin.as_deref());
    let report = PluginReport {
        name: &entry.name,
        pinned: pin.is_some(),
        pin,
        library: entry.account.as_deref(),
        ..PluginReport::default()
    };
    let plugin = match &entry.state {
        Ok(validated) => &validated.plugin,
        Err(failure) => {
            return PluginReport {
                error: Some(failure.cause.clone()),
                ..report
            };
        }
    };
    let missing = table
        .into_iter()
        .flat_map(|table| &table.grants.dirs)
        .filter_map(|(name, dir)| Some((name, dir.path.as_ref()?)))
        .find(|(_, path)| !path.is_dir());
    PluginReport {
        version: Some(&plugin.manifest().version),
        sha256: Some(plugin.digest()),
        error: missing.map(|(name, path)| {
            format!("`dirs.{name}` is {}, which is not a folder", path.display())
        }),
        ungranted: plugin.access().ungranted().collect(),
        unwanted: plugin.access().unwanted(),
        ..report
    }
}

impl Report<'_> {
    fn text(&self) -> String {
        let mut lines = vec![
            self.config
                .clone()
                .unwrap_or("no config file: serving the built-in plugins".into()),
        ];
        for plugin in &self.plugins {
            let indented = |text: &str| text.trim_end().replace('\n', "\n      ");
            let name = match &plugin.canary {
                Some(CanaryReport { allow: [], .. }) => format!("{} (canary)", plugin.name),
                Some(canary) => format!(
                    "{} (canary for {})",
                    plugin.name,
                    some_of(canary.allow.iter())
                ),
                None => plugin.name.into(),
            };
            lines.push(match &plugin.error {
                Some(error) => format!("  {name}: failed\n      {}", indented(error)),
                None => format!(
                    "  {name} {}: ok, {}",
                    escape_line(plugin.version.unwrap_or_default()),
                    match (plugin.pin, plugin.sha256.unwrap_or_default()) {
                        (None, digest) => format!("sha256 {digest}"),
                        (Some(pin), digest) if pin == digest => format!("sha256 {pin} (pinned)"),
                        (Some(pin), _) => format!("pinned to {pin}"),
                    }
                ),
            });
            let account = plugin.library.iter().flat_map(|account| account.lines());
            lines.extend(account.map(|line| format!("    {line}")));
            lines.extend(plugin.ungranted.iter().map(|want| {
                format!(
                    "    wants {} and is not granted it: {}\n      {}",
                    want.capability,
                    escape_line(&want.reason),
                    indented(&config_lines(plugin.name, &want.capability))
                )
            }));
            let unwanted = plugin.unwanted.iter();
            lines.extend(unwanted.map(|grant| {
                format!("    is granted {grant} but does not want it, so does not get it")
            }));
            let clashes = plugin.canary.iter().flat_map(|it| &it.clashes);
            lines.extend(clashes.map(|it| format!("    {}", clash_line(it))));
        }
        lines.extend(
            self.clashes
                .iter()
                .map(|it| format!("  {}", clash_line(it))),
        );
        lines.extend(self.login.lines());
        lines.extend(self.warnings.iter().map(|it| format!("  warning: {it}")));
        lines.join("\n")
    }
}

fn clash_line(clash: &Clash) -> String {
    let (what, separator) = match clash.kind {
        ClashKind::Prompt => ("prompt", '.'),
        ClashKind::Uri => ("URIs at", '+'),
    };
    let (subject, plugins) = (&clash.subject, clash.plugins.join(", "));
    format!(
        "clash: {what} {} between {plugins}; served as PLUGIN{separator}{subject}",
        quoted(subject)
    )
}
