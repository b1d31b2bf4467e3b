//! Where a library's files lie: on disk, or in something stored, such as a commit.

use std::{
    ffi::OsString,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    Submodule,
    Other,
}

/// A tree of files. Its paths are absolute.
pub trait Volume {
    fn entries(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>>;

    /// Where a path leads, with every link followed.
    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, Kind)>;

    /// `file` has no links in it.
    fn content(&self, file: &Path) -> Content;

    /// Whether it is a commit: all of it is published, and nothing in it is ignored.
    fn is_commit(&self) -> bool {
        false
    }
}

/// A file's bytes, which are read only if they are needed.
pub type Content = Arc<dyn Blob>;

pub trait Blob: Send + Sync {
    fn size(&self) -> u64;

    fn read(&self) -> io::Result<Vec<u8>>;
}

/// The Skills extension's size for a whole skill, and twice what a call returns by default.
pub const FILE_SIZE: u64 = 16 << 20;

pub struct Disk;

impl Volume for Disk {
    fn entries(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let described = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            Ok((entry.file_name(), entry.file_type()?.into()))
        };
        fs::read_dir(folder)?.map(described).collect()
    }

    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, Kind)> {
        let real = path.canonicalize()?;
        let kind = real.metadata()?.file_type().into();
        Ok((real, kind))
    }

    fn content(&self, file: &Path) -> Content {
        Arc::new(file.to_owned())
    }
}

impl From<fs::FileType> for Kind {
    fn from(kind: fs::FileType) -> Self {
        match kind {
            _ if kind.is_file() => Self::File,
            _ if kind.is_dir() => Self::Folder,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::Other,
        }
    }
}

impl Blob for PathBuf {
    fn size(&self) -> u64 {
        self.metadata().map_or(0, |file| file.len())
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        let file = fs::File::open(self)?;
        let size = file.metadata()?.len();
        if size > FILE_SIZE {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(FILE_SIZE).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Blob for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        Ok(self.clone())
    }
}
