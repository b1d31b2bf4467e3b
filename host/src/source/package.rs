//! A plugin's bytes, with what is known of where they came from.

use std::sync::Arc;

use anyhow::Result;
use prompthost_core::{long_work, model::Wasm};
use prompthost_pack::{Account, Packed};

use super::git::Objects;

/// The largest component. One that bundles a Python runtime takes about 40 MiB.
pub const MAX_SIZE: u64 = 256 << 20;

/// A plugin's bytes as they were found. Nothing about them has been checked.
pub struct Package {
    pub wasm: Wasm,
    /// The text of its `.minisig` file.
    pub signature: Option<String>,
    /// What a config pins it by: a commit, or the digest of `original`.
    pub pin: String,
    pub original: Original,
    /// For a library, all that it does not serve as written.
    pub account: Option<Arc<Account>>,
}

/// What the store keeps of a package. A library is packed anew by each release.
pub enum Original {
    Component,
    /// A folder's snapshot.
    Files(Vec<u8>),
    Commit(Commit),
}

pub struct Commit {
    pub objects: Arc<Objects>,
    pub path: String,
    pub subject: String,
    /// Whether it has just been fetched by a tag's name.
    pub is_tag: bool,
    /// For an update, what lies between the pinned commit and this one.
    pub log: Vec<String>,
}

impl Package {
    pub fn downloaded(bytes: Vec<u8>, signature: Option<String>) -> Self {
        let wasm = long_work::run(true, || Wasm::new(bytes));
        Self {
            signature,
            ..wasm.into()
        }
    }

    pub fn of_library(packed: Packed) -> Result<Self> {
        let (wasm, account) = packed.served()?;
        Ok(Self {
            account: Some(account.into()),
            ..wasm.into()
        })
    }

    pub fn commit(&self) -> Option<&Commit> {
        match &self.original {
            Original::Commit(commit) => Some(commit),
            _ => None,
        }
    }
}

impl From<Wasm> for Package {
    fn from(wasm: Wasm) -> Self {
        Self {
            pin: wasm.digest().into(),
            wasm,
            signature: None,
            original: Original::Component,
            account: None,
        }
    }
}
