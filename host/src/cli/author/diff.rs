//! `prompthost diff`

use std::{path::PathBuf, process::ExitCode};

use super::options::{Settings, load_wasm};
use crate::{author::diff_with_cases, cli::output};

#[derive(clap::Args)]
pub struct Args {
    /// The plugin as it was: a .wasm file, a folder of prompts, or builtin:NAME
    old: String,
    /// The plugin as it will be
    new: String,
    /// A cases file, whose settings, fixtures and arguments let more of a compiled plugin be rendered
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let cases = args.settings.over(args.cases)?;
    let ((_, old), (_, new)) = (load_wasm(&args.old).await?, load_wasm(&args.new).await?);
    let diff = diff_with_cases(&old, &new, &cases).await?;
    let text = if args.json {
        serde_json::to_string_pretty(&diff)?
    } else {
        diff.to_string()
    };
    output::line(text)?;
    Ok(output::status(!diff.differs))
}
