//! Reads a packed library back as files, so that a reviewer sees all that it can say.
//!
//! A plugin carries no second copy of its sources, which could lie. The files are made from the
//! very table that is served: `entries` decodes all of it, and `files` gives each entry a place.

mod entries;
mod file;
mod files;
mod pieces;
mod wording;

use prompthost_core::model::Wasm;

use self::entries::Entries;
pub use self::{
    file::{SourceFile, Stated},
    wording::{Part, Wording},
};
use crate::component;

pub struct Unpacked<'a> {
    /// By path.
    pub files: Vec<SourceFile<'a>>,
    /// The URL of each want for HTTP as it is written, before a setting fills in its start.
    pub urls: Vec<String>,
}

/// Why a plugin's text cannot be read without running it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Opaque {
    #[error("is compiled code")]
    Compiled,
    #[error(
        "counts as compiled code, because another release of prompthost packed it or it has been \
         altered since; pack its folder again with this release's `prompthost pack`"
    )]
    PackedElsewhere,
}

pub fn unpack(wasm: &Wasm) -> Result<Unpacked<'_>, Opaque> {
    let bytes = wasm.bytes();
    let read = || {
        let entries = Entries::read(&bytes[component::library_in(bytes)?])?;
        let urls = entries.description.http.iter().map(|it| it.url.clone());
        Some(Unpacked {
            urls: urls.collect(),
            files: files::gather(&entries)?,
        })
    };
    read().ok_or_else(|| match component::looks_packed(bytes) {
        true => Opaque::PackedElsewhere,
        false => Opaque::Compiled,
    })
}
