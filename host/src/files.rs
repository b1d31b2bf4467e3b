//! Reads and writes local files, whatever really lies at their paths.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use tempfile::NamedTempFile;

use crate::platform::{self, access};

/// The bytes of a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let shown = path.display();
    let unreadable = || format!("{shown} cannot be read");
    let file = match platform::files::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            bail!("{shown} does not exist; correct the path, or put the file there")
        }
        opened => opened.with_context(unreadable)?,
    };
    let metadata = file.metadata().with_context(unreadable)?;
    ensure!(metadata.is_file(), "{shown} is not a regular file");
    ensure!(
        metadata.len() <= limit,
        "{shown} is over the limit of {}; check that this is the right file",
        ByteSize(limit)
    );
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    let mut whole = file.take(metadata.len());
    whole.read_to_end(&mut bytes).with_context(unreadable)?;
    Ok(bytes)
}

/// Replaces or creates a file so that readers, and a crash, see all of the old or all of the new.
/// A file that exists keeps its permissions and owner; a new one gets `mode`, less the umask.
/// A link stays a link.
pub fn write_atomically(path: &Path, mut contents: impl Read, mode: u32) -> Result<()> {
    let mut write = || {
        let path = &link_target(path);
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        let is_new = !path.exists();
        let mut file = draft_in(folder, if is_new { mode } else { 0o600 })?;
        io::copy(&mut contents, file.as_file_mut())?;
        if !is_new {
            access::copy(path, file.as_file())?;
        }
        file.as_file().sync_all()?;
        put_in_place(file, path)?;
        platform::files::sync_folder(folder)
    };
    write().with_context(|| format!("{} cannot be written", path.display()))
}

/// A new file that gets `mode`, less the umask, and is deleted unless it is put in place.
pub fn draft_in(folder: &Path, mode: u32) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().make_in(folder, |path| access::create_new(path, mode))
}

pub fn put_in_place(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    let mut closed = draft.into_temp_path();
    platform::files::rename(&closed, path)?;
    closed.disable_cleanup(true);
    Ok(())
}

/// Where `path` leads, even if nothing is there yet.
pub fn link_target(path: &Path) -> PathBuf {
    /// As many as Linux follows.
    const MAX_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(MAX_LINKS).last().unwrap_or_default()
}
