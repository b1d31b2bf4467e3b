//! What the authors' commands take: a plugin, and settings for it.

use std::path::{Path, PathBuf};

use prompthost_core::model::{Object, Wasm};

use crate::{
    author::Cases,
    cli::{options::Usage, query},
    config::{PluginConfig, Source},
    source::{self, Package},
};

/// Settings given on the command line.
#[derive(Default, clap::Args)]
pub struct Settings {
    /// A setting for the plugin, as text or as a JSON list or object; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE")]
    words: Vec<String>,
}

impl Settings {
    /// Numbers and booleans are typed as a config would type them, unless that respells them.
    pub fn parse(&self) -> Result<Object, Usage> {
        let mut settings = query::arguments(&self.words)?;
        for value in settings.values_mut() {
            let text = value.as_str().unwrap_or_default();
            let is_meant = |json: &serde_json::Value| {
                text.starts_with(['[', '{']) || json.to_string().as_str() == text
            };
            if let Some(json) = serde_json::from_str(text).ok().filter(is_meant) {
                *value = json;
            }
        }
        Ok(settings)
    }

    /// The cases in `file`, if any, with these settings laid over its own.
    pub fn over(&self, file: Option<PathBuf>) -> Result<Cases, Usage> {
        let cases = file.map(|file| Cases::read(&file)).transpose();
        let mut cases = cases
            .map_err(|error| Usage(format!("{error:#}")))?
            .unwrap_or_default();
        cases.settings.extend(self.parse()?);
        Ok(cases)
    }
}

/// A plugin named on the command line.
pub async fn load(plugin: &str) -> anyhow::Result<(Source, Package)> {
    let source = Source::parse(plugin, Path::new(""))?;
    let config = PluginConfig::new(source.clone());
    let package = tokio::task::spawn_blocking(move || source::load(&config)).await??;
    Ok((source, package))
}

/// The same, with a warning for each file that a library goes without.
pub async fn load_wasm(plugin: &str) -> anyhow::Result<(Source, Wasm)> {
    let (source, package) = load(plugin).await?;
    for warning in package.account.iter().flat_map(|it| it.warnings()) {
        tracing::warn!("{source}: {warning}");
    }
    Ok((source, package.wasm))
}
