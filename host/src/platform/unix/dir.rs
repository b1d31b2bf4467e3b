//! Each name is looked up relative to a folder's descriptor.

use std::{fs::File, io, path::Path};

use prompthost_pack::Kind;
use rustix::{
    fs::{AtFlags, FileType, Mode, OFlags, openat, readlinkat, statat},
    io::Errno,
};

/// Whether the system takes this for the name of one entry, and for nothing else.
pub fn is_name(name: &str) -> bool {
    !name.contains(['/', '\0'])
}

/// Whether a file of this name could turn out to be one that has a longer name.
pub fn may_be_short_name(_: &str) -> bool {
    false
}

/// Opens the first folder, following any links on the way to it.
pub fn open(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

pub fn kind(dir: &File, name: &str) -> io::Result<Kind> {
    let found = statat(dir, name, AtFlags::SYMLINK_NOFOLLOW)?;
    Ok(kind_of(FileType::from_raw_mode(found.st_mode)))
}

/// A link's target, with `/` between its parts. It starts with `/` if it is absolute.
pub fn read_link(dir: &File, name: &str) -> io::Result<String> {
    let target = readlinkat(dir, name, Vec::new())?;
    Ok(target.into_string().map_err(|_| Errno::ILSEQ)?)
}

/// `name` may be `.`.
pub fn open_folder(dir: &File, name: &str) -> io::Result<File> {
    open_entry(dir, name, OFlags::DIRECTORY)
}

/// It cannot block, even if a FIFO has just taken the file's place.
pub fn open_file(dir: &File, name: &str) -> io::Result<File> {
    open_entry(dir, name, OFlags::empty())
}

fn open_entry(dir: &File, name: &str, flags: OFlags) -> io::Result<File> {
    let safe =
        OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY;
    Ok(openat(dir, name, safe | flags, Mode::empty())?.into())
}

/// The entries whose names are UTF-8.
pub struct Entries(rustix::fs::Dir);

pub fn entries(dir: &File) -> io::Result<Entries> {
    Ok(Entries(rustix::fs::Dir::read_from(dir)?))
}

impl Iterator for Entries {
    type Item = io::Result<(String, Kind)>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let entry = match self.0.read()? {
                Ok(entry) => entry,
                Err(error) => return Some(Err(error.into())),
            };
            let name = match entry.file_name().to_str() {
                Ok("." | "..") | Err(_) => continue,
                Ok(name) => name,
            };
            let mut kind = entry.file_type();
            if kind == FileType::Unknown {
                let found =
                    (self.0.fd()).and_then(|it| statat(it, name, AtFlags::SYMLINK_NOFOLLOW));
                kind = found.map_or(kind, |it| FileType::from_raw_mode(it.st_mode));
            }
            return Some(Ok((name.into(), kind_of(kind))));
        }
    }
}

fn kind_of(kind: FileType) -> Kind {
    match kind {
        FileType::RegularFile => Kind::File,
        FileType::Directory => Kind::Folder,
        FileType::Symlink => Kind::Link,
        _ => Kind::Other,
    }
}
