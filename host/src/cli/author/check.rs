//! `prompthost check`

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use super::options::{Settings, load};
use crate::{
    author::{Cases, Snapshots, check},
    cli::output,
    config::Source,
};

#[derive(Default, clap::Args)]
pub struct Args {
    /// A .wasm file, a folder of prompts, or builtin:NAME
    plugin: String,
    /// The cases file [default: cases.toml beside the .wasm file, or in the folder]
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    /// Write each snapshot that is missing or differs
    #[arg(long)]
    update: bool,
    /// Fail on each warning that the cases file does not allow
    #[arg(long)]
    strict: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print JUnit XML
    #[arg(long, conflicts_with = "json")]
    junit: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    report(args).await.map(output::status)
}

/// Checks a plugin, prints the report as text, and says whether it passed.
pub(in crate::cli) async fn check_and_report(
    plugin: &Path,
    cases: Option<&Path>,
) -> anyhow::Result<bool> {
    report(Args {
        plugin: plugin.to_string_lossy().into_owned(),
        cases: cases.map(Path::to_owned),
        ..Args::default()
    })
    .await
}

async fn report(args: Args) -> anyhow::Result<bool> {
    let (source, package) = load(&args.plugin).await?;
    let path = match &source {
        Source::Path(path) => Some(path.as_path()),
        _ => None,
    };
    let own_cases = || Cases::find(path?);
    let cases = args.settings.over(args.cases.or_else(own_cases))?;
    let snapshots = if args.update {
        Snapshots::Update
    } else {
        Snapshots::Compare
    };
    let mut report = check(&source.default_name(), path, &package, &cases, snapshots).await?;
    if args.strict {
        report.fail_warnings();
    }
    let text = match (args.json, args.junit) {
        (true, _) => serde_json::to_string_pretty(&report)?,
        (_, true) => report.junit()?,
        _ => report.to_string(),
    };
    output::line(text)?;
    Ok(report.ok)
}
