//! What `add`, `update` and `push` share: getting a plugin, trying it, and asking for a yes.

use std::{
    io::{self, IsTerminal},
    path::Path,
    sync::Arc,
};

use anyhow::{Context as _, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use prompthost_core::{
    declared::Flaw,
    model::{Manifest, Wasm},
};

use crate::{
    author::{Inspection, inspect},
    catalog::ValidatedPlugin,
    config::{PluginConfig, Source},
    sandbox::Sandbox,
    source::{self, Package},
};

/// What the source holds now. A download shows its progress on a terminal.
pub async fn fetch(config: &PluginConfig) -> Result<Package> {
    let style = ProgressStyle::with_template("{bar:40} {bytes}/{total_bytes} {bytes_per_sec}")?;
    let bar = ProgressBar::no_length()
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let progress = |received, total: Option<u64>| {
        bar.set_length(total.unwrap_or(received));
        bar.set_position(received);
    };
    source::fetch(config, &progress).await
}

/// A plugin that compiled and whose declarations are valid.
pub struct Trial {
    pub manifest: Arc<Manifest>,
    pub inspection: Inspection,
    /// Why it would not load with the settings that it has.
    settings_fault: Option<anyhow::Error>,
}

impl Trial {
    /// What the admin must do before it loads, if anything.
    pub fn warning(&self) -> Option<String> {
        let fault = self.settings_fault.as_ref()?;
        Some(format!("it will not load until this is mended: {fault:#}"))
    }
}

/// Runs only `describe`, which gets no grants. The compiled code is then in the cache for the server.
pub async fn try_out(name: &str, wasm: &Wasm, config: &PluginConfig) -> Result<Trial> {
    let unusable = || format!("plugin {name:?} cannot be used");
    let plugin = Sandbox::new()?.load(name, wasm.clone(), config).await;
    let plugin = plugin.with_context(unusable)?;
    let (manifest, inspection) = (plugin.manifest().clone(), inspect(&plugin, None));
    match ValidatedPlugin::new(plugin, &config.settings).err() {
        Some(flaw) if flaw.is::<Flaw>() => Err(flaw.context(unusable())),
        settings_fault => Ok(Trial {
            manifest,
            inspection,
            settings_fault,
        }),
    }
}

/// The user's answer, or `None` if there is no terminal to ask on.
pub fn ask(question: &str) -> io::Result<Option<bool>> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Ok(None);
    }
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(Some(matches!(&*answer.trim().to_lowercase(), "y" | "yes")))
}

/// How a source that was typed on the command line is written in the config.
pub fn source_text(source: &Source, typed: &str) -> Result<String> {
    match source {
        Source::Path(path) => path_text(path),
        _ => Ok(typed.to_owned()),
    }
}

/// A path as config text, in which `${` would start a variable.
pub fn path_text(path: &Path) -> Result<String> {
    let text = path.to_str();
    let text = text.with_context(|| format!("{} is not UTF-8; rename it", path.display()))?;
    Ok(text.replace("${", "$${"))
}
