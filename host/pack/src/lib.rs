//! Turns a folder of prompt files into a plugin.
//!
//! `walk` finds the files, `layout` chooses among them, `library` reads those, `image` writes the
//! result as one table, and `component` appends that table to a prebuilt runtime. Nothing but the
//! files' relative paths and contents reaches the output, so it is reproducible. `unpack` reads
//! such a table back as files, for whoever reviews the plugin.

mod account;
mod argument;
mod component;
mod context;
mod dialect;
mod front_matter;
mod image;
mod layout;
mod library;
mod losses;
mod mistakes;
mod naming;
mod narrowing;
mod outside;
mod parallel;
mod placeholders;
mod positional;
mod prompt;
mod report;
mod secrets;
mod selection;
mod settings;
mod skill;
mod slots;
mod snapshot;
mod source;
mod summary;
mod table;
mod template;
mod unpack;
mod volume;
mod walk;

use std::path::Path;

use anyhow::bail;
use prompthost_core::model::Wasm;
pub use prompthost_pack_format::{PROJECT, Piece};

pub use self::{
    account::Account,
    component::Sections,
    dialect::is_prompt_file,
    library::Library,
    report::{MANIFEST, Remark, Report},
    selection::{Audience, Layout, Selection},
    table::Table,
    unpack::{Opaque, Part, SourceFile, Stated, Unpacked, Wording, unpack},
    volume::{Blob, Content, Disk, FILE_SIZE, Kind, Volume},
    walk::Tree,
};

/// What became of a library.
pub struct Packed {
    pub report: Report,
    /// It lacks the files that the report has problems with. Absent if that leaves nothing.
    pub component: Option<Vec<u8>>,
}

/// Packs the folder or the file at `path`.
pub fn from_disk(path: &Path, selection: &Selection, audience: Audience) -> anyhow::Result<Packed> {
    let tree = Tree::walk(&Disk, path, &selection.exclude, selection.layout)?;
    from_tree(tree, selection, audience)
}

pub fn from_tree(tree: Tree, selection: &Selection, audience: Audience) -> anyhow::Result<Packed> {
    let (library, report) = Library::read(tree, selection, audience)?;
    let reach = library.reach;
    let reads_project = reach.wants_project() || reach.other_commands;
    let reads_more = reach.clock || !library.outside.is_empty();
    let runtime = match library.templates.is_empty() {
        true if reads_project => component::PROJECT_RUNTIME,
        true => component::PLAIN_RUNTIME,
        false if reads_project || reads_more => component::FULL_RUNTIME,
        false => component::JINJA_RUNTIME,
    };
    let assemble = || image::write(&library).map(|it| component::assemble(runtime, &it, reach.git));
    let component = (!library.is_empty()).then(assemble).transpose()?;
    Ok(Packed { report, component })
}

impl Packed {
    /// Whatever can be served, and an account of the rest.
    pub fn served(self) -> anyhow::Result<(Wasm, Account)> {
        let account = Account::from(self.report);
        match self.component {
            Some(component) => Ok((Wasm::new(component), account)),
            None => bail!(
                "it has nothing to serve:\n  {}",
                account.lines().join("\n  ")
            ),
        }
    }
}

/// A folder's table alone. A built-in library is kept so, without a second copy of its runtime.
pub fn table(dir: &Path) -> anyhow::Result<Vec<u8>> {
    let selection = Selection::of(Layout::Plain);
    let tree = Tree::walk(&Disk, dir, &selection.exclude, selection.layout)?;
    let (library, report) = Library::read(tree, &selection, Audience::Shared)?;
    anyhow::ensure!(
        report.problems.is_empty(),
        "`prompthost pack` finds problems in it"
    );
    image::write(&library)
}

/// The component for a [`table`] that holds templates, which read nothing outside it.
pub fn with_jinja_runtime(table: &[u8]) -> Wasm {
    Wasm::new(component::assemble(component::JINJA_RUNTIME, table, false))
}
