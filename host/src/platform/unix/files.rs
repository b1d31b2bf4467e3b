//! Files and their paths.

use std::{
    ffi::OsString,
    fs::File,
    hash::Hash,
    io,
    os::{
        fd::AsRawFd,
        unix::{ffi::OsStringExt, fs::MetadataExt},
    },
    path::{Path, PathBuf},
};

use rustix::fs::{Mode, OFlags};

pub const NULL_DEVICE: &str = "/dev/null";

/// A path at which nobody can make a folder.
pub const NO_FOLDER: &str = "/dev/null";

/// Whether a watcher hears when the writer of a file has closed it.
pub const REPORTS_CLOSING: bool = cfg!(target_os = "linux");

/// The path without links, as people and other programs write it.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// A name or path that git has printed.
pub fn os_string(bytes: Vec<u8>) -> OsString {
    OsString::from_vec(bytes)
}

/// Opens whatever lies there to read, without waiting for a FIFO's writer.
pub fn open(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC | OFlags::NOCTTY;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

/// A path that leads to this very file for as long as it is open.
pub fn path_of(file: &File) -> io::Result<PathBuf> {
    Ok(format!("/dev/fd/{}", file.as_raw_fd()).into())
}

/// Replaces whatever file is at `to`.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    std::fs::rename(from, to)
}

/// Makes the folder's renames outlast a crash.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Waits for other processes that have locked the folder. Dropping the file unlocks it.
pub fn lock_folder(folder: &Path) -> io::Result<File> {
    let folder = File::open(folder)?;
    folder.lock().map(|()| folder)
}

/// What differs once a file is written or replaced, and the Unix time at which that last happened.
pub fn version(path: &Path) -> io::Result<(impl Hash + use<>, u64)> {
    let it = path.metadata()?;
    let times = [it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec()];
    let facts = (it.dev(), it.ino(), it.len(), times);
    Ok((facts, it.ctime().unsigned_abs()))
}
