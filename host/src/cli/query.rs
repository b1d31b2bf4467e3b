//! What `list`, `search`, `get`, `read` and `complete` share.

use anyhow::bail;
use prompthost_core::model::{Object, text::quoted};

use super::{
    grants,
    options::{Global, Usage},
};
use crate::{
    catalog::Catalog,
    config::{Config, Granted},
    loader,
};

#[derive(clap::Args)]
pub struct Options {
    /// Use only this plugin, in place of the config; may be repeated
    #[arg(long = "plugin", value_name = "PATH")]
    plugins: Vec<String>,
    #[command(flatten)]
    grants: grants::Options,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Options {
    pub async fn catalog(&self, global: &Global) -> anyhow::Result<Catalog> {
        let (mut config, granted) = (global.config(&self.plugins)?, self.grants.granted(None)?);
        if self.grants.project || granted != Granted::default() {
            if self.plugins.is_empty() {
                bail!(Usage("settings and grants are for a plugin that --plugin names; those of the config stand in its tables".into()));
            }
            give(&granted, &mut config)?;
        }
        let mut catalog = loader::load(&config).await;
        let first = catalog
            .entries()
            .next()
            .and_then(|it| it.state.as_ref().ok());
        if let Some(first) = first.filter(|_| self.grants.project) {
            give(
                &self.grants.granted(Some(first.plugin.manifest()))?,
                &mut config,
            )?;
            catalog = loader::load(&config).await;
        }
        loader::report_failures(&catalog);
        Ok(catalog)
    }
}

/// The first plugin gets them. The others are there for it to embed.
fn give(granted: &Granted, config: &mut Config) -> Result<(), Usage> {
    let Some((_, Ok(first))) = config.plugins.first_mut() else {
        return Ok(());
    };
    granted
        .give_to(first)
        .map_err(|error| Usage(error.to_string()))
}

/// Reads `NAME=VALUE` words.
pub fn arguments(words: &[String]) -> Result<Object, Usage> {
    let mut arguments = Object::new();
    for word in words {
        let malformed = || {
            Usage(format!(
                "{} is not NAME=VALUE; quote a value that holds spaces",
                quoted(word)
            ))
        };
        let (name, value) = word.split_once('=').ok_or_else(malformed)?;
        if arguments.insert(name.to_owned(), value.into()).is_some() {
            return Err(Usage(format!("argument {} is given twice", quoted(name))));
        }
    }
    Ok(arguments)
}
