//! What `list`, `get`, `read` and `complete` share.

use prompthost_core::model::{Object, text::quoted};

use super::options::{Global, Usage};
use crate::{catalog::Catalog, loader};

#[derive(clap::Args)]
pub struct Options {
    /// Use only this plugin, with no grants, in place of the config; may be repeated
    #[arg(long = "plugin", value_name = "PATH")]
    plugins: Vec<String>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Options {
    pub async fn catalog(&self, global: &Global) -> anyhow::Result<Catalog> {
        let catalog = loader::load(&global.config(&self.plugins)?).await;
        loader::report_failures(&catalog);
        Ok(catalog)
    }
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
