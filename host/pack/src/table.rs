//! Reads a packed library without running it.

use std::ops::Range;

use prompthost_core::model::{Object, Wasm};
use prompthost_pack_format::{Body, Entry, File, HEADER, Piece, SLOT, probe};
use serde::Deserialize;

use crate::{component, front_matter::Document};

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
        let yaml: &str = self.find(Entry::FrontMatter, name).unwrap_or_default();
        if yaml.is_empty() {
            return Object::new();
        }
        let text = format!("---\n{yaml}---\n");
        Document::parse(name, &text)
            .map(|it| it.mended(None, None).1)
            .unwrap_or_default()
    }

    pub fn file(&self, uri: &str) -> Option<&[u8]> {
        Some(self.find::<File>(Entry::Resource, uri)?.bytes)
    }

    fn find<'a, T: Deserialize<'a>>(&'a self, entry: Entry, name: &str) -> Option<T> {
        /// The table is at most half full, so only a forged one makes a search much longer.
        const PROBES: usize = 1_000;
        let table = &self.wasm.bytes()[self.range.clone()];
        let number =
            |at: usize| Some(u32::from_le_bytes(*table.get(at..)?.first_chunk()?) as usize);
        let span = |at: usize| table.get(number(at)?..)?.get(..number(at + 4)?);
        let (key, slots) = (entry.key(name), number(0).filter(|slots| *slots > 0)?);
        for slot in probe(&key, slots).take(PROBES) {
            let at = HEADER + slot * SLOT;
            match span(at)? {
                [] => break,
                found if found == key => return postcard::from_bytes(span(at + 8)?).ok(),
                _ => {}
            }
        }
        None
    }
}
