//! Reads and writes local files, whatever really lies at their paths.

use std::{
    fs::{File, Permissions},
    io::{self, Read},
    os::unix::fs::{MetadataExt, PermissionsExt, fchown},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use rustix::fs::{Mode, OFlags};

/// The bytes of a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let shown = path.display();
    let unreadable = || format!("{shown} cannot be read");
    // Opening a FIFO would otherwise wait for a writer.
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC | OFlags::NOCTTY;
    let file = match rustix::fs::open(path, flags, Mode::empty()).map_err(io::Error::from) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            bail!("{shown} does not exist; correct the path, or put the file there")
        }
        opened => File::from(opened.with_context(unreadable)?),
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
        let old = path.metadata().ok();
        let mode = if old.is_some() { 0o600 } else { mode };
        let mut file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(folder)?;
        io::copy(&mut contents, file.as_file_mut())?;
        if let Some(old) = old {
            let new = file.as_file().metadata()?;
            // Only root may give a file away. Others keep at least its group, which decides who can read it.
            let owner = (new.uid() == 0).then_some(old.uid());
            let group = (new.gid() != old.gid()).then_some(old.gid());
            fchown(file.as_file(), owner, group)?;
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(path)?;
        File::open(folder)?.sync_all()
    };
    write().with_context(|| format!("{} cannot be written", path.display()))
}

/// Where `path` leads, even if nothing is there yet.
pub fn link_target(path: &Path) -> PathBuf {
    /// As many as Linux follows.
    const MAX_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(MAX_LINKS).last().unwrap_or_default()
}
