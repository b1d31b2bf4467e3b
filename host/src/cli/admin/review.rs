//! What `add`, `update` and `push` share: getting a plugin, trying it, and asking for a yes.

use std::{
    io::{self, IsTerminal},
    sync::Arc,
};

use anyhow::{Context as _, Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use prompthost_core::{
    declared::Flaw,
    model::{Manifest, Wasm},
};
use prompthost_pack::Audience;

use crate::{
    author::{Inspection, inspect},
    catalog::ValidatedPlugin,
    cli::options::path_text,
    config::{PluginConfig, Remote, Source, Written},
    platform::process::StopSignal,
    sandbox::{Optimize, Project, Sandbox},
    source::{self, Package},
};

/// What the source holds now. A download shows its progress on a terminal.
pub async fn fetch(config: &PluginConfig, audience: Audience) -> Result<Package> {
    let style = ProgressStyle::with_template("{bar:40} {bytes}/{total_bytes} {bytes_per_sec}")?;
    let bar = ProgressBar::no_length()
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let progress = |received, total: Option<u64>| {
        bar.set_length(total.unwrap_or(received));
        bar.set_position(received);
    };
    if config.source.git().is_none() {
        return source::fetch(config, audience, &progress).await;
    }
    let mut signals = StopSignal::listen()?;
    // Dropping the fetch stops git and deletes what it has written.
    let fetched = tokio::select! {
        fetched = source::fetch(config, audience, &progress) => fetched,
        () = signals.next() => bail!("it was interrupted, and nothing has changed"),
    };
    // A signal's default action cannot be had back.
    tokio::spawn(async move {
        signals.next().await;
        std::process::exit(130);
    });
    fetched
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
    let plugin = Sandbox::new(Project::Absent, Optimize::Never)?
        .load(name, wasm.clone(), config)
        .await;
    let plugin = plugin.with_context(unusable)?;
    let (manifest, inspection) = (
        plugin.manifest().clone(),
        inspect(&plugin, None, &config.settings),
    );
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
pub fn written(source: &Source, typed: &str) -> Result<Written> {
    let text = match source {
        Source::Path(path) => path_text(path)?,
        // A password that is typed as a variable stays one.
        Source::Remote(Remote::Git(_)) if !(typed.starts_with("git+") && typed.contains("${")) => {
            source.to_string()
        }
        _ => typed.to_owned(),
    };
    let git = source.git();
    Ok([
        ("source", Some(text)),
        ("ref", git.and_then(|git| git.reference.clone())),
        (
            "path",
            git.map(|git| git.path.clone()).filter(|it| !it.is_empty()),
        ),
    ])
}
