//! Installed plugins, each under its pin, so that a server starts offline and an update can be undone.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context as _, Result, ensure};
use prompthost_core::model::{Wasm, sha256};

use super::{
    git::Objects,
    package::{MAX_SIZE, Original, Package},
    signature,
};
use crate::{config::parse_digest, files, platform::folders};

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
            None => folders::data().map(|it| it.join("store")),
        };
        Self { folder }
    }

    fn folder(&self) -> Result<&PathBuf> {
        let folder = self.folder.as_ref();
        folder.context("this user has no data folder; set PROMPTHOST_STORE")
    }

    pub fn path(&self, digest: &str) -> Result<PathBuf> {
        self.file(&format!("{digest}.wasm"))
    }

    pub fn file(&self, name: &str) -> Result<PathBuf> {
        Ok(self.folder()?.join(name))
    }

    pub fn has_files(&self, digest: &str) -> bool {
        self.file(&files_name(digest)).is_ok_and(|it| it.exists())
    }

    /// A folder's snapshot.
    pub fn files(&self, digest: &str) -> Result<Vec<u8>> {
        let path = self.file(&files_name(digest))?;
        let bytes = files::read(&path, MAX_SIZE)?;
        ensure!(sha256(&bytes) == digest, damaged(&path));
        Ok(bytes)
    }

    /// What was fetched of a commit for the library at `path`, or else for the whole of it.
    pub fn commit(&self, id: &str, path: &str) -> Result<Arc<Objects>> {
        let open = |path| File::open(self.file(&commit_name(id, path)).ok()?).ok();
        let file = open(path).or_else(|| open(""));
        let file = file.with_context(|| format!("the store has no commit {id}"))?;
        Ok(Objects::open(file)?)
    }

    /// The bytes are hashed on every read, so a damaged entry counts as none.
    pub fn get(&self, digest: &str) -> Result<Package> {
        let path = self.path(digest)?;
        ensure!(
            path.exists(),
            "the store has no plugin with sha256 {digest}"
        );
        let wasm = Wasm::new(files::read(&path, MAX_SIZE)?);
        ensure!(wasm.digest() == digest, damaged(&path));
        let signature = signature::read_beside(&path)?;
        Ok(Package {
            signature,
            ..wasm.into()
        })
    }

    pub fn put(&self, package: &Package) -> Result<()> {
        let pin = &package.pin;
        match &package.original {
            // It may hold prompts that are for this user alone.
            Original::Files(snapshot) => self.write(&files_name(pin), &snapshot[..], 0o600),
            Original::Commit(commit) => (commit.objects)
                .with_file(|file| self.write(&commit_name(pin, &commit.path), file, 0o644))?,
            Original::Component => {
                let name = format!("{pin}.wasm");
                // The signature comes first, so that an entry is never there without it.
                if let Some(text) = &package.signature {
                    self.write(&(name.clone() + signature::SUFFIX), text.as_bytes(), 0o644)?;
                }
                self.write(&name, package.wasm.bytes(), 0o644)
            }
        }
    }

    pub fn write(&self, name: &str, contents: impl Read, mode: u32) -> Result<()> {
        let path = self.file(name)?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder).with_context(|| {
            format!(
                "the store {} cannot be made (PROMPTHOST_STORE moves it)",
                folder.display()
            )
        })?;
        files::write_atomically(&path, contents, mode)
    }

    /// The digests of the components and folders that it holds.
    pub fn digests(&self) -> Vec<String> {
        let entries = self
            .folder
            .iter()
            .flat_map(fs::read_dir)
            .flatten()
            .flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        names
            .filter_map(|name| parse_digest(name.rsplit_once('.')?.0))
            .collect()
    }
}

fn files_name(digest: &str) -> String {
    format!("{digest}.files")
}

fn commit_name(id: &str, path: &str) -> String {
    format!("git/{id}-{}.objects", &sha256(path)[..16])
}

fn damaged(path: &Path) -> String {
    format!(
        "{} is damaged: it does not match its sha256",
        path.display()
    )
}
