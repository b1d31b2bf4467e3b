//! The languages that have a starter.

use std::path::Path;

use anyhow::bail;
use prompthost_pack as pack;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Markdown,
    Rust,
    Python,
    TypeScript,
}

/// The file that marks a project in each language. The first found wins, since a project may keep
/// a later one only for its linters.
const MARKS: [(&str, Language); 4] = [
    (pack::MANIFEST, Language::Markdown),
    ("Cargo.toml", Language::Rust),
    ("plugin.py", Language::Python),
    ("plugin.ts", Language::TypeScript),
];

impl Language {
    pub fn of(project: &Path) -> anyhow::Result<Self> {
        match MARKS.iter().find(|(file, _)| project.join(file).is_file()) {
            Some((_, language)) => Ok(*language),
            None => bail!(
                "{} is not a plugin project: it has none of {}; start one with `prompthost new NAME`, \
                 or pack a plain folder of prompts with `prompthost pack`",
                project.display(),
                MARKS.map(|(file, _)| file).join(", ")
            ),
        }
    }
}
