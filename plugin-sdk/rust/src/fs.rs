//! Read-only files. A folder that is [wanted](crate::Want::dir) and granted lies at `/NAME`.
//!
//! A folder that is not granted gives [`Denied`](crate::ErrorKind::Denied), as does a path that
//! leaves one. Entries that the host hides look absent.
//!
//! ```
//! # use prompthost_sdk::prelude::*;
//! # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
//! let manifest = fs::read_to_string("/project/Cargo.toml").unwrap();
//! assert!(manifest.contains("[package]"));
//! ```

use std::{
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    time::SystemTime,
};

use crate::{Error, Result, sys};

/// Every read is a call to the host, so they are large.
const CHUNK: usize = 256 * 1024;

/// What an entry of a folder is.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
/// assert_eq!(fs::metadata("/project/src").unwrap().kind, fs::Kind::Dir);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A regular file.
    File,
    /// A folder.
    Dir,
    /// A symbolic link; [`metadata`] tells what it leads to.
    Symlink,
    /// A pipe, a socket or a device.
    Other,
}

/// Facts about a file or folder.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
/// assert!(fs::metadata("/project/Cargo.toml").unwrap().size > 0);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metadata {
    /// What it is.
    pub kind: Kind,
    /// Its length in bytes.
    pub size: u64,
    /// When its contents last changed, if that is known.
    pub modified: Option<SystemTime>,
}

/// One entry of a folder.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
/// let entries = fs::read_dir("/project").unwrap();
/// assert!(entries.contains(&fs::Entry { name: "src".into(), kind: fs::Kind::Dir }));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its name within the folder.
    pub name: String,
    /// What it is.
    pub kind: Kind,
}

/// Why the file system refused.
pub(crate) enum Fault {
    NotGranted,
    Absent,
    Forbidden,
    IsDir,
    BadPath,
    Other(String),
}

/// Runs `action` on a path's granted folder and the rest of it, which the host alone judges.
fn at<T>(path: &str, action: impl FnOnce(&str, &str) -> Result<T, Fault>) -> Result<T> {
    let relative = path.strip_prefix('/').unwrap_or(path);
    let (dir, rest) = relative.split_once('/').unwrap_or((relative, ""));
    action(dir, if rest.is_empty() { "." } else { rest }).map_err(|fault| explain(fault, dir, path))
}

fn explain(fault: Fault, dir: &str, path: &str) -> Error {
    match fault {
        Fault::NotGranted => Error::denied(format!(
            "the dir \"{dir}\" is not granted; add `dirs = {{ {dir} = \"PATH\" }}` to the plugin's config"
        )),
        Fault::Absent => Error::not_found(format!("{path} does not exist")),
        Fault::Forbidden => Error::denied(format!("{path} may not be read")),
        Fault::IsDir => Error::invalid_argument(format!("{path} is a folder, not a file")),
        Fault::BadPath => Error::invalid_argument(format!("{path} is not a usable path")),
        Fault::Other(cause) => Error::unavailable(format!("{path} cannot be read: {cause}")),
    }
}

/// An open file, for streaming with [`Read`] and [`Seek`].
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
/// use std::io::{Read, Seek, SeekFrom};
///
/// let mut file = fs::open("/project/Cargo.toml").unwrap();
/// file.seek(SeekFrom::End(-1)).unwrap();
/// assert_eq!(file.read(&mut [0; 8]).unwrap(), 1);
/// ```
#[derive(Debug)]
pub struct File {
    handle: sys::File,
    path: String,
    position: u64,
}

impl File {
    fn next_chunk(&mut self, most: usize) -> Result<Vec<u8>> {
        let chunk = at(&self.path, |_, _| {
            self.handle.read_at(self.position, most.min(CHUNK))
        })?;
        self.position += chunk.len() as u64;
        Ok(chunk)
    }

    fn size(&self) -> Result<u64> {
        at(&self.path, |_, _| self.handle.size())
    }
}

fn to_io(error: Error) -> io::Error {
    io::Error::other(error.to_string())
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let chunk = self.next_chunk(buffer.len()).map_err(to_io)?;
        chunk.as_slice().read(buffer)
    }
}

impl Seek for File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.size().map_err(to_io)?.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// Opens a file for streaming.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
/// assert_eq!(fs::open("/project/absent").unwrap_err().kind(), ErrorKind::NotFound);
/// ```
pub fn open(path: impl AsRef<str>) -> Result<File> {
    let path = path.as_ref();
    Ok(File {
        handle: at(path, sys::File::open)?,
        path: path.into(),
        position: 0,
    })
}

/// Reads a whole file.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
/// assert!(fs::read("/project/Cargo.toml").unwrap().ends_with(b"\n"));
/// ```
pub fn read(path: impl AsRef<str>) -> Result<Vec<u8>> {
    let mut file = open(path)?;
    let mut bytes = file.next_chunk(CHUNK)?;
    loop {
        match file.next_chunk(CHUNK)? {
            chunk if chunk.is_empty() => return Ok(bytes),
            chunk => bytes.extend_from_slice(&chunk),
        }
    }
}

/// Reads a whole file that is UTF-8 text.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
/// assert!(fs::read_to_string("/project/Cargo.toml").unwrap().contains("[package]"));
/// ```
pub fn read_to_string(path: impl AsRef<str>) -> Result<String> {
    let path = path.as_ref();
    String::from_utf8(read(path)?)
        .map_err(|_| Error::invalid_argument(format!("{path} is not UTF-8 text")))
}

/// Streams the lines of a UTF-8 file, which may be larger than the memory limit.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
/// let mut lines = fs::lines("/project/Cargo.toml").unwrap();
/// assert!(lines.any(|line| line.unwrap() == "[package]"));
/// ```
pub fn lines(path: impl AsRef<str>) -> Result<impl Iterator<Item = Result<String>>> {
    Ok(BufReader::with_capacity(CHUNK, open(path)?)
        .lines()
        .map(|line| Ok(line?)))
}

/// Facts about a file or folder, after following symbolic links.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
/// assert_eq!(fs::metadata("/project/Cargo.toml").unwrap().kind, fs::Kind::File);
/// ```
pub fn metadata(path: impl AsRef<str>) -> Result<Metadata> {
    at(path.as_ref(), sys::metadata)
}

/// A folder's entries, sorted by name.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
/// assert!(fs::read_dir("/project/src").unwrap().is_sorted_by_key(|entry| entry.name.clone()));
/// ```
pub fn read_dir(path: impl AsRef<str>) -> Result<Vec<Entry>> {
    let mut entries = Dir::open(path)?.entries()?;
    entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}

/// Where a symbolic link leads, as it was written.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
/// assert!(fs::read_link("/project/Cargo.toml").is_err());
/// ```
pub fn read_link(path: impl AsRef<str>) -> Result<String> {
    at(path.as_ref(), sys::read_link)
}

/// An open folder. Going from one to the next spares the host each whole path, which makes a
/// walk of a large tree quicker.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
/// let project = fs::Dir::open("/project").unwrap();
/// assert!(project.child("src").unwrap().entries().unwrap().len() > 1);
/// ```
#[derive(Debug)]
pub struct Dir {
    handle: sys::Dir,
    path: String,
}

impl Dir {
    /// Opens a folder.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
    /// assert_eq!(fs::Dir::open("/project/absent").unwrap_err().kind(), ErrorKind::NotFound);
    /// ```
    pub fn open(path: impl AsRef<str>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self {
            handle: at(path, sys::Dir::open)?,
            path: path.trim_end_matches('/').into(),
        })
    }

    /// Opens a folder inside this one.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
    /// assert!(fs::Dir::open("/project").unwrap().child("src").is_ok());
    /// ```
    pub fn child(&self, name: &str) -> Result<Self> {
        let path = [&self.path, "/", name].concat();
        Ok(Self {
            handle: at(&path, |_, _| self.handle.child(name))?,
            path,
        })
    }

    /// Its entries, in no set order.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
    /// let entries = fs::Dir::open("/project").unwrap().entries().unwrap();
    /// assert!(entries.iter().any(|entry| entry.name == "Cargo.toml"));
    /// ```
    pub fn entries(&self) -> Result<Vec<Entry>> {
        at(&self.path, |_, _| self.handle.entries())
    }
}

/// The path of every regular file under a folder, in order. Symbolic links are not followed.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
/// let files = fs::walk("/project/src").collect::<Result<Vec<_>>>().unwrap();
/// assert!(files.contains(&"/project/src/sys/mod.rs".to_owned()));
/// ```
pub fn walk(path: impl AsRef<str>) -> impl Iterator<Item = Result<String>> {
    let mut pending = vec![(path.as_ref().trim_end_matches('/').to_owned(), Kind::Dir)];
    std::iter::from_fn(move || {
        loop {
            match pending.pop()? {
                (path, Kind::File) => return Some(Ok(path)),
                (path, Kind::Dir) => match read_dir(&path) {
                    Ok(entries) => pending.extend(
                        entries
                            .iter()
                            .rev()
                            .map(|entry| (format!("{path}/{}", entry.name), entry.kind)),
                    ),
                    Err(error) => return Some(Err(error)),
                },
                _ => {}
            }
        }
    })
}
