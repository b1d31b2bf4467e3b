//! `prompthost inspect`

use std::process::ExitCode;

use anyhow::Context;

use super::options::{Settings, load_wasm};
use crate::{
    author::inspect,
    cli::output,
    config::{PluginConfig, Source},
    sandbox::{Project, Sandbox},
};

#[derive(clap::Args)]
pub struct Args {
    /// A .wasm file, a folder of prompts, or builtin:NAME
    plugin: String,
    #[command(flatten)]
    settings: Settings,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (source, wasm) = load_wasm(&args.plugin).await?;
    // Absolute, since the config lies in another folder.
    let spelled = match &source {
        Source::Path(path) => path.display().to_string(),
        _ => args.plugin.clone(),
    };
    let name = source.default_name();
    let config = PluginConfig {
        settings: args.settings.parse()?,
        ..PluginConfig::new(source)
    };
    let plugin = Sandbox::new(Project::Absent)?
        .load(&name, wasm, &config)
        .await;
    let plugin = plugin.with_context(|| format!("{} did not load", args.plugin))?;
    let inspection = inspect(&plugin, Some(&spelled));
    if args.json {
        output::json(&inspection)?;
    } else {
        output::line(inspection.to_string())?;
    }
    Ok(ExitCode::SUCCESS)
}
