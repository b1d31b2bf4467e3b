//! A plugin's bytes, with their signature.

use prompthost_core::model::Wasm;
use prompthost_pack as pack;

/// The largest component. One that bundles a Python runtime takes about 40 MiB.
pub const MAX_SIZE: u64 = 256 << 20;

/// A plugin's bytes as they were found. Nothing about them has been checked.
#[derive(Debug, Clone)]
pub struct Package {
    pub wasm: Wasm,
    /// The text of its `.minisig` file.
    pub signature: Option<String>,
    /// For a folder, what it was packed from.
    pub files: pack::Files,
}

impl From<Wasm> for Package {
    fn from(wasm: Wasm) -> Self {
        Self {
            wasm,
            signature: None,
            files: pack::Files::new(),
        }
    }
}
