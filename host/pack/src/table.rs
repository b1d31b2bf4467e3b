//! Reads a packed library without running it.

use std::ops::Range;

use prompthost_core::model::{Object, Wasm};
use prompthost_pack_format::{Body, Entry, File, Piece};
use serde::Deserialize;

use crate::{component, front_matter::Document, slots::Slots};

/// The table of a component whose code is one of this release's runtimes, and so serves exactly
/// what the table says. The table itself may be anybody's.
pub struct Table {
    wasm: Wasm,
    range: Range<usize>,
}

impl Table {
    pub fn of(wasm: &Wasm) -> Option<Self> {
        Some(Self {
            range: component::library_in(wasm.bytes())?,
            wasm: wasm.clone(),
        })
    }

    /// The text of a prompt that is no template.
    pub fn text(&self, name: &str) -> Option<Vec<Piece<'_>>> {
        match self.find(Entry::Prompt, name)? {
            Body::Text(pieces) => Some(pieces),
            Body::Template { .. } => None,
        }
    }

    /// A prompt's front matter, if it has more than a name and a description.
    pub fn front_matter(&self, name: &str) -> Object {
        front_matter(self.find(Entry::FrontMatter, name).unwrap_or_default())
    }

    pub fn file(&self, uri: &str) -> Option<&[u8]> {
        Some(self.find::<File>(Entry::Resource, uri)?.bytes)
    }

    pub(crate) fn find<'a, T: Deserialize<'a>>(&'a self, entry: Entry, name: &str) -> Option<T> {
        let slots = Slots::new(&self.wasm.bytes()[self.range.clone()])?;
        postcard::from_bytes(slots.find(&entry.key(name))?).ok()
    }
}

/// What an [`Entry::FrontMatter`] stands for.
pub fn front_matter(yaml: &str) -> Object {
    if yaml.is_empty() {
        return Object::new();
    }
    let text = format!("---\n{yaml}---\n");
    Document::parse("", &text)
        .map(|it| it.mended(None, None).1)
        .unwrap_or_default()
}
