//! Starts and builds plugin projects, in each language that has a starter.

mod cargo;
mod edits;
mod language;
mod python;
mod starter;
mod tools;
mod typescript;

use std::path::Path;

use prompthost_core::model::Wasm;
use prompthost_pack::{self as pack, Audience, Selection};

pub use self::{
    edits::Sources,
    language::Language,
    starter::{SDK, create, update_sdk},
};

impl Language {
    /// Runs the language's tool on a project, given by its absolute path. This blocks, and the tool
    /// writes to standard error.
    pub fn build(self, project: &Path) -> anyhow::Result<Wasm> {
        anyhow::ensure!(
            matches!(self, Self::Markdown | Self::Rust) || project.join(SDK).is_dir(),
            "the project has no copy of the SDK in {SDK}; run `prompthost build --update-sdk`"
        );
        match self {
            Self::Markdown => pack_strictly(project),
            Self::Rust => cargo::build(project),
            Self::Python => python::build(project),
            Self::TypeScript => typescript::build(project),
        }
    }

    /// The command that installs a new project's tool into it.
    pub fn install_command(self) -> Option<&'static str> {
        let tool = match self {
            Self::Markdown | Self::Rust => return None,
            Self::Python => python::TOOL,
            Self::TypeScript => typescript::TOOL,
        };
        tool.local.map(|local| local.install)
    }
}

fn pack_strictly(project: &Path) -> anyhow::Result<Wasm> {
    let (wasm, account) =
        pack::from_disk(project, &Selection::default(), Audience::Shared)?.served()?;
    account.refuse_problems()?;
    Ok(wasm)
}
