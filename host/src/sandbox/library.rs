//! Keeps a packed library apart from its runtime, so that only the runtime is compiled.

use bytes::Bytes;
use prompthost_core::model::Wasm;
use prompthost_pack::Sections;

/// The copy that a read makes in the host counts against no limit, so it is kept small.
const MOST_AT_ONCE: usize = 256 << 10;

/// Empty for any other plugin.
#[derive(Clone, Default)]
pub struct Library {
    bytes: Bytes,
    pub declines_git: bool,
}

/// The component to compile, and what its instances read.
pub fn split(wasm: Wasm) -> (Wasm, Library) {
    let Some(sections) = Sections::of(wasm.bytes()) else {
        return (wasm, Library::default());
    };
    let library = Library {
        bytes: wasm.slice(sections.library),
        declines_git: sections.declines_git,
    };
    (Wasm::new(wasm.slice(sections.runtime)), library)
}

impl Library {
    pub fn read(&self, offset: u32, length: u32) -> &[u8] {
        let rest = self.bytes.get(offset as usize..).unwrap_or_default();
        &rest[..rest.len().min(length as usize).min(MOST_AT_ONCE)]
    }
}
