//! The options that choose among a library's prompts, like the config keys of the same names.

use prompthost_core::model::Globs;
use prompthost_pack::{Layout, Selection};

use super::options::{Usage, pair};

#[derive(clap::Args)]
pub struct Options {
    /// "auto" takes a library's commands and skills; "plain" takes every file, named by its path [default: auto]
    #[arg(long)]
    layout: Option<Layout>,
    /// Take only the files that match, as in a .gitignore; may be repeated
    #[arg(long, value_name = "PATTERN")]
    include: Vec<String>,
    /// Leave out the files that match; may be repeated
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// Give a prompt another name; may be repeated
    #[arg(long, value_name = "OLD=NEW", value_parser = renaming)]
    rename: Vec<(String, String)>,
}

fn renaming(text: &str) -> Result<(String, String), &'static str> {
    let names = Some(pair(text)?).filter(|(_, new)| Selection::is_name(new));
    names.ok_or("the new name must be one word")
}

impl Options {
    pub fn parse(&self) -> Result<Selection, Usage> {
        let globs = |patterns: &[String]| {
            Globs::new(patterns.into()).map_err(|(_, error)| Usage(format!("bad pattern: {error}")))
        };
        Ok(Selection {
            layout: self.layout.unwrap_or_default(),
            include: globs(&self.include)?,
            exclude: globs(&self.exclude)?,
            rename: self.rename.iter().cloned().collect(),
        })
    }
}
