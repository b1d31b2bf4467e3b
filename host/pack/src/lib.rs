//! Turns a folder of prompt files into a plugin.
//!
//! `walk` finds the files, `library` sorts and reads them, `image` writes the result as one table,
//! and `component` puts that table into a prebuilt runtime. Nothing but the files' relative paths
//! and contents reaches the output, so it is reproducible.

mod component;
mod dialect;
mod front_matter;
mod image;
mod library;
mod losses;
mod placeholders;
mod prompt;
mod report;
mod secrets;
mod settings;
mod skill;
mod source;
mod template;
mod walk;

use std::{collections::BTreeSet, path::Path};

use anyhow::bail;
use prompthost_core::model::Wasm;

pub use self::{
    library::Library,
    losses::Losses,
    report::{MANIFEST, Remark, Report},
};

/// What became of a folder.
pub struct Packed {
    pub report: Report,
    /// Absent if the report holds problems.
    pub component: Option<Vec<u8>>,
}

/// Packs a folder and reports on every file in it.
pub fn with_report(dir: &Path) -> anyhow::Result<Packed> {
    pack(dir, Losses::Find)
}

/// Files of a folder, by their paths within it.
pub type Files = BTreeSet<String>;

/// A folder with files that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Unusable {
    message: String,
    /// What it would have packed, had those been whole.
    pub files: Files,
}

/// Packs a folder to serve it, and says from which files. Fails if any cannot be used, naming each.
pub fn folder(dir: &Path) -> anyhow::Result<(Wasm, Files)> {
    let Packed { report, component } = pack(dir, Losses::Ignore)?;
    for secret in &report.secrets {
        tracing::warn!("in {}, not serving {secret}", dir.display());
    }
    let prompts = report.prompts.iter().map(|it| &it.file);
    let resources = report.resources.iter().map(|it| &it.file);
    let broken = report.problems.iter().map(|it| &it.file);
    let files = prompts.chain(resources).chain(broken).cloned().collect();
    let Some(component) = component else {
        let problems: Vec<_> = report.problems.iter().map(Remark::to_string).collect();
        let message = format!(
            "cannot pack {}:\n  {}",
            dir.display(),
            problems.join("\n  ")
        );
        bail!(Unusable { message, files });
    };
    Ok((Wasm::new(component), files))
}

fn pack(dir: &Path, losses: Losses) -> anyhow::Result<Packed> {
    let (library, report) = Library::read(dir, losses)?;
    let component = if report.problems.is_empty() {
        let runtime = if library.templates.is_empty() {
            component::PLAIN_RUNTIME
        } else {
            component::JINJA_RUNTIME
        };
        Some(component::assemble(runtime, &image::write(&library)?)?)
    } else {
        None
    };
    Ok(Packed { report, component })
}

/// A folder's table alone. A built-in library is kept so, without a second copy of its runtime.
pub fn table(dir: &Path) -> anyhow::Result<Vec<u8>> {
    let (library, report) = Library::read(dir, Losses::Ignore)?;
    anyhow::ensure!(
        report.problems.is_empty(),
        "`prompthost pack` finds problems in it"
    );
    image::write(&library)
}

/// The component for a [`table`] that holds templates.
pub fn with_jinja_runtime(table: &[u8]) -> anyhow::Result<Wasm> {
    component::assemble(component::JINJA_RUNTIME, table).map(Wasm::new)
}
