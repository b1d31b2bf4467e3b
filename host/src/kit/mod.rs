//! Starts and builds plugin projects, in each language that has a starter.

mod cargo;
mod edits;
mod starter;
mod tools;

use std::path::Path;

use anyhow::bail;

pub use self::{edits::Sources, starter::create};
use crate::{model::Wasm, pack};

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
    ("exports.py", Language::Python),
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

    /// Runs the language's tool on a project, given by its absolute path. This blocks, and the tool
    /// writes to standard error.
    pub fn build(self, project: &Path) -> anyhow::Result<Wasm> {
        match self {
            Self::Markdown => pack::folder(project).map(|(wasm, _)| wasm),
            Self::Rust => cargo::build(project),
            Self::Python => tools::componentize_py(project),
            Self::TypeScript => tools::jco(project),
        }
    }

    /// The command that installs a new project's tool into it.
    pub fn install_command(self) -> Option<&'static str> {
        let tool = match self {
            Self::Markdown | Self::Rust => return None,
            Self::Python => tools::COMPONENTIZE_PY,
            Self::TypeScript => tools::JCO,
        };
        tool.local.map(|local| local.install)
    }
}
