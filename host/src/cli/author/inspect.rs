//! `prompthost inspect`

use std::{fmt::Display, path::Path, process::ExitCode};

use anyhow::Context;
use prompthost_pack::Audience;
use serde::Serialize;

use super::options::{Settings, load_wasm};
use crate::{
    author::{FullText, inspect},
    cli::output,
    config::{PluginConfig, Source},
    sandbox::{Optimize, Project, Sandbox},
    source,
};

#[derive(clap::Args)]
pub struct Args {
    /// A .wasm file, a folder of prompts, builtin:NAME, or a git+…, https:// or oci:// source
    plugin: String,
    /// Also print every declaration in full, and every source file of a library
    #[arg(long)]
    text: bool,
    #[command(flatten)]
    settings: Settings,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (source, wasm) = match Source::parse(&args.plugin, Path::new(""))? {
        source @ Source::Remote(_) => {
            let config = PluginConfig::new(source);
            let package = source::fetch(&config, Audience::Local, &|_, _| {}).await?;
            for warning in package.account.iter().flat_map(|it| it.warnings()) {
                tracing::warn!("{}: {warning}", config.source);
            }
            (config.source, package.wasm)
        }
        _ => load_wasm(&args.plugin).await?,
    };
    let spelled = match &source {
        // Absolute, since the config lies in another folder.
        Source::Path(path) => Some(path.display().to_string()),
        Source::Builtin(_) => Some(source.to_string()),
        // It needs a pin and a copy in the store, which `add` makes.
        Source::Remote(_) => None,
    };
    let (name, unloaded) = (source.default_name(), format!("{source} did not load"));
    let config = PluginConfig {
        settings: args.settings.parse()?,
        ..PluginConfig::new(source)
    };
    let plugin = Sandbox::new(Project::Absent, Optimize::Never)?
        .load(&name, wasm.clone(), &config)
        .await;
    let inspection = inspect(
        &plugin.context(unloaded)?,
        spelled.as_deref(),
        &Default::default(),
    );
    match args.text {
        true => print(&FullText::new(&inspection, &wasm), args.json)?,
        false => print(&inspection, args.json)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn print(report: &(impl Serialize + Display), as_json: bool) -> anyhow::Result<()> {
    match as_json {
        true => output::json(report),
        false => Ok(output::line(report.to_string())?),
    }
}
