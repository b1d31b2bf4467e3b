//! What every command takes, and wrong usage.

use std::path::{Path, PathBuf};

use anyhow::Context as _;

use crate::{builtin, config::Config};

/// Options that every command takes.
#[derive(clap::Args)]
pub struct Global {
    /// The config file [default: $PROMPTHOST_CONFIG, else prompthost/prompthost.toml in your config folder]
    #[arg(long = "config", value_name = "FILE", global = true)]
    pub config_path: Option<PathBuf>,
}

impl Global {
    /// The config to use, or one that holds only `plugins` if any are named.
    pub fn config(&self, plugins: &[String]) -> anyhow::Result<Config> {
        Ok(Config::find(
            self.config_path.as_deref(),
            plugins,
            &builtin::DEFAULTS,
        )?)
    }
}

/// A command line that parses but cannot be carried out as written.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// The exit status for wrong usage or config.
pub const WRONG_USAGE: u8 = 2;

/// Reads an option's `KEY=VALUE`.
pub fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("it needs an `=`")?;
    Ok((key.to_owned(), value.to_owned()))
}

/// Reads an option's `NAME: VALUE`.
pub fn header(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once([':', '=']).ok_or("it needs a `:`")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

/// A path as config text, in which `${` would start a variable.
pub fn path_text(path: &Path) -> anyhow::Result<String> {
    let text = path.to_str();
    let text = text.with_context(|| format!("{} is not UTF-8; rename it", path.display()))?;
    Ok(text.replace("${", "$${"))
}
