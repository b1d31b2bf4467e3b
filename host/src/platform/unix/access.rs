//! Owners and modes.

use std::{
    fs::{self, DirBuilder, File, Permissions},
    io,
    os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown},
    path::Path,
};

use rustix::process::{getegid, geteuid};
use tempfile::TempDir;

/// Opens a new file for writing. It gets `mode`, less the umask.
pub fn create_new(path: &Path, mode: u32) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create_new(true).mode(mode).open(path)
}

/// Gives a file from [`create_new`] the owner and permissions of the one that it will replace.
pub fn copy(from: &Path, to: &File) -> io::Result<()> {
    let (old, new) = (from.metadata()?, to.metadata()?);
    // Only root may give a file away. Others keep at least its group, which decides who can read it.
    let owner = (new.uid() == 0).then_some(old.uid());
    let group = (new.gid() != old.gid()).then_some(old.gid());
    fchown(to, owner, group)?;
    to.set_permissions(old.permissions())
}

/// A temporary folder that only this user can read.
pub fn temporary_folder(prefix: &str) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    let private = Permissions::from_mode(0o700);
    builder.prefix(prefix).permissions(private).tempdir()
}

/// Makes the folder if it is missing, and fails if anyone else could put something there.
pub fn make_private(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
    check_owner(&fs::metadata(dir)?)?;
    for parent in dir.canonicalize()?.ancestors().skip(1) {
        if others_can_rename_in(parent)? {
            let message = format!("other users can write to {}", parent.display());
            return Err(io::Error::other(message));
        }
    }
    Ok(())
}

/// Opens a file in a private folder, and fails if anyone else could have written it.
pub fn open_private(path: &Path) -> io::Result<File> {
    let file = File::open(path)?;
    check_owner(&file.metadata()?).map(|()| file)
}

fn others_can_rename_in(folder: &Path) -> io::Result<bool> {
    const STICKY: u32 = 0o1000;
    let (own, outer) = (fs::metadata(folder)?, fs::metadata(folder.join(".."))?);
    // Many systems give each user a group of their own, which may write by default.
    let others = if own.gid() == getegid().as_raw() {
        0o002
    } else {
        0o022
    };
    // A container's volume is open to all, and only the container can reach it.
    let is_volume = own.dev() != outer.dev();
    Ok(own.mode() & others != 0 && own.mode() & STICKY == 0 && !is_volume)
}

fn check_owner(metadata: &fs::Metadata) -> io::Result<()> {
    if metadata.uid() != geteuid().as_raw() || metadata.mode() & 0o022 != 0 {
        return Err(io::Error::other("other users can write to it"));
    }
    Ok(())
}
