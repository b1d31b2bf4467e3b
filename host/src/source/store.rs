//! Installed plugins, each under its digest, so that a server starts offline and an update can be undone.

use std::{fs, path::PathBuf};

use anyhow::{Context as _, Result, ensure};
use prompthost_core::model::Wasm;

use super::{
    package::{MAX_SIZE, Package},
    signature,
};
use crate::{config::parse_digest, files};

/// Apart from the cache, which people and cleaners delete freely.
pub struct Store {
    folder: Option<PathBuf>,
}

impl Store {
    /// `PROMPTHOST_STORE`, or else `prompthost/store` in the user's data folder.
    pub fn open() -> Self {
        let named = std::env::var_os("PROMPTHOST_STORE").filter(|folder| !folder.is_empty());
        let folder = match named {
            Some(named) => std::path::absolute(named).ok(),
            None => dirs::data_dir().map(|data| data.join("prompthost/store")),
        };
        Self { folder }
    }

    fn folder(&self) -> Result<&PathBuf> {
        let folder = self.folder.as_ref();
        folder.context("this user has no data folder; set PROMPTHOST_STORE")
    }

    pub fn path(&self, digest: &str) -> Result<PathBuf> {
        Ok(self.folder()?.join(format!("{digest}.wasm")))
    }

    /// The bytes are hashed on every read, so a damaged entry counts as none.
    pub fn get(&self, digest: &str) -> Result<Package> {
        let path = self.path(digest)?;
        ensure!(
            path.exists(),
            "the store has no plugin with sha256 {digest}"
        );
        let wasm = Wasm::new(files::read(&path, MAX_SIZE)?);
        ensure!(
            wasm.digest() == digest,
            "{} is damaged: it does not match its sha256",
            path.display()
        );
        let signature = signature::read_beside(&path)?;
        Ok(Package {
            signature,
            ..wasm.into()
        })
    }

    pub fn put(&self, package: &Package) -> Result<()> {
        let folder = self.folder()?;
        fs::create_dir_all(folder).with_context(|| {
            format!(
                "the store {} cannot be made (PROMPTHOST_STORE moves it)",
                folder.display()
            )
        })?;
        let path = self.path(package.wasm.digest())?;
        // The signature comes first, so that an entry is never there without it.
        if let Some(text) = &package.signature {
            files::write_atomically(&signature::path(&path), text.as_bytes(), 0o644)?;
        }
        files::write_atomically(&path, package.wasm.bytes(), 0o644)
    }

    /// The whole digest that `start` is short for.
    pub fn complete(&self, start: &str) -> Result<String> {
        /// Fewer digits would soon name the wrong plugin.
        const SHORTEST: usize = 8;
        if let Some(digest) = parse_digest(start) {
            return Ok(digest);
        }
        let start = start.trim().to_ascii_lowercase();
        let start = start.strip_prefix("sha256:").unwrap_or(&start);
        let entries = fs::read_dir(self.folder()?).into_iter().flatten().flatten();
        let mut found: Vec<_> = entries
            .filter_map(|entry| parse_digest(entry.file_name().to_str()?.strip_suffix(".wasm")?))
            .filter(|digest| start.len() >= SHORTEST && digest.starts_with(start))
            .collect();
        ensure!(
            found.len() == 1,
            "{start:?} does not name one plugin in the store; give its sha256, \
             or at least the first {SHORTEST} digits"
        );
        Ok(found.remove(0))
    }
}
