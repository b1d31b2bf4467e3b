//! What a native build has in place of a host. See [`crate::testing`].

use std::{
    cell::RefCell,
    collections::HashMap,
    fs,
    io::{self, Read, Seek, SeekFrom},
    path::PathBuf,
    rc::Rc,
    time::SystemTime,
};

pub(crate) use std::thread::sleep;

use super::{Call, git::Repository};
use crate::{
    __private::wit::log::Level,
    fs::{Entry, Fault, Kind, Metadata},
    http::{self, Request, Response},
};

type Backend = Rc<dyn Fn(&Request) -> Response>;

#[derive(Default)]
pub(crate) struct World {
    pub settings: Option<String>,
    pub dirs: HashMap<String, PathBuf>,
    pub repositories: HashMap<String, Repository>,
    pub backend: Option<Backend>,
    pub now: Option<SystemTime>,
}

thread_local! {
    pub(crate) static WORLD: RefCell<World> = RefCell::default();
}

pub(crate) fn during<T>(_: Call<'_>, answer: impl FnOnce() -> T) -> T {
    answer()
}

pub(crate) fn settings() -> String {
    WORLD
        .with_borrow(|world| world.settings.clone())
        .unwrap_or_else(|| "{}".into())
}

pub(crate) fn public_uri(uri: &str) -> String {
    uri.into()
}

pub(crate) fn log(level: Level, message: &str) {
    eprintln!("{level:?}: {message}");
}

pub(crate) fn now() -> SystemTime {
    WORLD
        .with_borrow(|world| world.now)
        .unwrap_or_else(SystemTime::now)
}

fn locate(dir: &str, path: &str) -> Result<PathBuf, Fault> {
    WORLD.with_borrow(|world| Ok(world.dirs.get(dir).ok_or(Fault::NotGranted)?.join(path)))
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Absent,
            io::ErrorKind::PermissionDenied => Self::Forbidden,
            io::ErrorKind::IsADirectory => Self::IsDir,
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidFilename => Self::BadPath,
            _ => Self::Other(error.to_string()),
        }
    }
}

fn kind(of: fs::FileType) -> Kind {
    match of {
        _ if of.is_file() => Kind::File,
        _ if of.is_dir() => Kind::Dir,
        _ if of.is_symlink() => Kind::Symlink,
        _ => Kind::Other,
    }
}

#[derive(Debug)]
pub(crate) struct File(fs::File);

impl File {
    pub fn open(dir: &str, path: &str) -> Result<Self, Fault> {
        Ok(Self(fs::File::open(locate(dir, path)?)?))
    }

    pub fn read_at(&self, offset: u64, most: usize) -> Result<Vec<u8>, Fault> {
        let (mut file, mut bytes) = (&self.0, Vec::new());
        file.seek(SeekFrom::Start(offset))?;
        file.take(most as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn size(&self) -> Result<u64, Fault> {
        Ok(self.0.metadata()?.len())
    }
}

pub(crate) fn metadata(dir: &str, path: &str) -> Result<Metadata, Fault> {
    let found = fs::metadata(locate(dir, path)?)?;
    Ok(Metadata {
        kind: kind(found.file_type()),
        size: found.len(),
        modified: found.modified().ok(),
    })
}

pub(crate) fn read_link(dir: &str, path: &str) -> Result<String, Fault> {
    Ok(fs::read_link(locate(dir, path)?)?
        .to_string_lossy()
        .into_owned())
}

#[derive(Debug)]
pub(crate) struct Dir(PathBuf);

impl Dir {
    pub fn open(dir: &str, path: &str) -> Result<Self, Fault> {
        Self::at(locate(dir, path)?)
    }

    pub fn child(&self, name: &str) -> Result<Self, Fault> {
        Self::at(self.0.join(name))
    }

    fn at(path: PathBuf) -> Result<Self, Fault> {
        fs::read_dir(&path)?;
        Ok(Self(path))
    }

    pub fn entries(&self) -> Result<Vec<Entry>, Fault> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(&self.0)? {
            let entry = entry?;
            if let Ok(name) = entry.file_name().into_string() {
                entries.push(Entry {
                    name,
                    kind: kind(entry.file_type()?),
                });
            }
        }
        Ok(entries)
    }
}

#[derive(Debug)]
pub(crate) struct Exchange(Response);

impl Exchange {
    pub fn start(request: &Request) -> Result<Self, http::Fault> {
        let backend = WORLD.with_borrow(|world| world.backend.clone());
        Ok(Self(backend.ok_or(http::Fault::NotGranted)?(request)))
    }

    pub fn finish(self, _limit: usize) -> Result<Response, http::Fault> {
        Ok(self.0)
    }
}
