//! The files beside a cases file.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use prompthost_core::grants::DirGrant;

/// For the cases file, and for each reply and snapshot beside it.
pub const FILE_SIZE: u64 = 64 << 20;

/// The folder that holds a cases file. The file may have come with a stranger's plugin, so no path
/// in it leads anywhere else.
#[derive(Default)]
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn resolve(&self, relative: &Path) -> Result<PathBuf> {
        let shown = relative.display();
        let path = self
            .0
            .join(relative)
            .canonicalize()
            .with_context(|| format!("{shown} was not found beside the cases file"))?;
        ensure!(
            path.starts_with(&self.0),
            "{shown} lies outside the cases file's folder; copy what is needed into it"
        );
        Ok(path)
    }

    pub fn grant(&self, relative: PathBuf) -> Result<DirGrant> {
        let path = self.resolve(&relative)?;
        ensure!(path.is_dir(), "{} is not a folder", relative.display());
        Ok(DirGrant {
            path: Some(path),
            ..DirGrant::default()
        })
    }
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let unreadable = || format!("{} cannot be read", path.display());
    let metadata = fs::metadata(path).with_context(unreadable)?;
    ensure!(
        metadata.is_file() && metadata.len() <= FILE_SIZE,
        "{} is not a file of at most {} MiB",
        path.display(),
        FILE_SIZE >> 20
    );
    fs::read(path).with_context(unreadable)
}

/// The same text whichever line ends an editor or git gave the file.
pub fn read_text(path: &Path) -> Result<String> {
    let text = String::from_utf8(read_bytes(path)?)
        .map_err(|_| anyhow!("{} is not UTF-8; save it as UTF-8", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}
