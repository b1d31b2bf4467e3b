//! Reads a stored commit without git. Each object is checked against its id as it is read, so the
//! commit's id vouches for every byte that is served.

use std::{
    collections::{BTreeMap, HashMap},
    ffi::OsString,
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    path::{Component, Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use parking_lot::Mutex;
use prompthost_pack::{Blob, Content, FILE_SIZE, Kind, Volume};
use sha2::Digest;

/// Follows the last object, so that a file which was cut short is noticed.
pub const END: &str = "end\n";
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The output of `git cat-file --batch`: for each object a line `ID TYPE SIZE`, its bytes and a line end.
pub struct Objects {
    file: Mutex<File>,
    /// The offset and size of each, by its id.
    index: HashMap<String, (u64, u64)>,
    is_damaged: AtomicBool,
}

impl Objects {
    pub fn open(mut file: File) -> io::Result<Arc<Self>> {
        file.rewind()?;
        let (mut reader, mut index) = (BufReader::new(&file), HashMap::new());
        let (mut line, mut offset) = (String::new(), 0);
        loop {
            line.clear();
            offset += reader.by_ref().take(128).read_line(&mut line)? as u64;
            let [id, _, size] = Vec::from_iter(line.split_whitespace())[..] else {
                break;
            };
            let size: u32 = size.parse().map_err(|_| damage())?;
            index.insert(id.to_owned(), (offset, size.into()));
            reader.seek_relative(i64::from(size) + 1)?;
            offset += u64::from(size) + 1;
        }
        if line != END {
            return Err(damage());
        }
        Ok(Arc::new(Self {
            file: Mutex::new(file),
            index,
            is_damaged: AtomicBool::new(false),
        }))
    }

    /// Whether any object so far was not what its id says.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Relaxed)
    }

    /// Reads every object, and says whether each is what its id says.
    pub fn is_sound(&self) -> bool {
        let is_true = |id: &String| {
            ["blob", "tree", "commit"]
                .iter()
                .any(|kind| self.checked(kind, id).is_some())
        };
        self.index.keys().all(is_true)
    }

    /// Gives the whole file to `read`.
    pub fn with_file<T>(&self, read: impl FnOnce(&File) -> T) -> io::Result<T> {
        let mut file = self.file.lock();
        file.rewind().map(|()| read(&file))
    }

    fn read(&self, kind: &str, id: &str) -> io::Result<Vec<u8>> {
        self.checked(kind, id).ok_or_else(|| {
            self.is_damaged.store(true, Relaxed);
            damage()
        })
    }

    fn checked(&self, kind: &str, id: &str) -> Option<Vec<u8>> {
        let read = || {
            let (offset, size) = *self.index.get(id)?;
            let (mut file, mut bytes) = (self.file.lock(), vec![0; size as usize]);
            file.seek(SeekFrom::Start(offset)).ok()?;
            file.read_exact(&mut bytes).ok().map(|()| bytes)
        };
        let is_true = |bytes: &Vec<u8>| match id.len() {
            40 => hash::<sha1::Sha1>(kind, bytes) == id,
            _ => hash::<sha2::Sha256>(kind, bytes) == id,
        };
        read().filter(is_true)
    }
}

fn hash<D: Digest>(kind: &str, bytes: &[u8]) -> String {
    let header = D::new_with_prefix(format!("{kind} {}\0", bytes.len()));
    hex::encode(header.chain_update(bytes).finalize())
}

fn damage() -> io::Error {
    io::Error::other("its stored copy is damaged")
}

type Entries = BTreeMap<String, (Kind, String)>;

/// The files of one commit, under `/`.
pub struct Commit {
    objects: Arc<Objects>,
    tree: String,
    pub subject: String,
    trees: Mutex<HashMap<String, Arc<Entries>>>,
}

impl Commit {
    pub fn open(objects: Arc<Objects>, id: &str) -> io::Result<Self> {
        let text = String::from_utf8_lossy(&objects.read("commit", id)?).into_owned();
        let tree = text.lines().next().and_then(|it| it.strip_prefix("tree "));
        let message = text.split_once("\n\n").unwrap_or_default().1;
        Ok(Self {
            tree: tree.ok_or_else(damage)?.into(),
            subject: message.lines().next().unwrap_or_default().into(),
            objects,
            trees: Mutex::default(),
        })
    }

    /// A tree holds for each entry its mode, a space, its name, a zero byte and its id in binary.
    fn tree(&self, id: &str) -> io::Result<Arc<Entries>> {
        if let Some(entries) = self.trees.lock().get(id) {
            return Ok(entries.clone());
        }
        let (bytes, mut entries) = (self.objects.read("tree", id)?, Entries::new());
        let mut rest = &bytes[..];
        while let Some(end) = memchr::memchr(0, rest) {
            let head = String::from_utf8_lossy(&rest[..end]);
            let (mode, name) = head.split_once(' ').ok_or_else(damage)?;
            let entry;
            (entry, rest) = (rest[end + 1..].split_at_checked(id.len() / 2)).ok_or_else(damage)?;
            let kind = match mode.trim_start_matches('0') {
                "40000" => Kind::Folder,
                "120000" => Kind::Link,
                "160000" => Kind::Submodule,
                _ => Kind::File,
            };
            if !matches!(name, "" | "." | "..") && !name.contains('/') {
                entries.insert(name.into(), (kind, hex::encode(entry)));
            }
        }
        let mut trees = self.trees.lock();
        Ok(trees.entry(id.into()).or_insert(entries.into()).clone())
    }

    /// What lies at a path with no links in it.
    fn entry(&self, path: &Path) -> io::Result<(Kind, String)> {
        let top = (Kind::Folder, self.tree.clone());
        path.iter().skip(1).try_fold(top, |(kind, id), name| {
            let entries = match kind {
                Kind::Folder => self.tree(&id)?,
                Kind::Submodule => return Err(io::Error::other(SUBMODULE)),
                _ => Arc::default(),
            };
            let found = entries.get(&*name.to_string_lossy()).cloned();
            found.ok_or_else(|| io::Error::other("the commit has no such file or folder"))
        })
    }
}

const SUBMODULE: &str = "it is in a submodule, which is not fetched; add its own repository";

impl Volume for Commit {
    fn entries(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let (Kind::Folder, id) = self.entry(folder)? else {
            return Err(io::Error::other(SUBMODULE));
        };
        let tree = self.tree(&id)?;
        Ok(Vec::from_iter(
            tree.iter().map(|(name, (kind, _))| (name.into(), *kind)),
        ))
    }

    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, Kind)> {
        let leaves = || io::Error::other("a link on the way leaves the repository");
        let (mut here, mut links) = (PathBuf::from("/"), 0);
        let mut ahead = path.strip_prefix("/").map_err(|_| leaves())?.to_owned();
        while let Some(step) = ahead.components().next() {
            let mut rest = PathBuf::from_iter(ahead.components().skip(1));
            match step {
                Component::CurDir => {}
                Component::ParentDir if here.pop() => {}
                Component::Normal(name) => match self.entry(&here.join(name))? {
                    (Kind::Link, id) if links < MAX_LINKS => {
                        let target = self.blob(id).read()?;
                        rest = Path::new(&*String::from_utf8_lossy(&target)).join(rest);
                        links += 1;
                    }
                    (Kind::Link, _) => return Err(io::Error::other("its links form a loop")),
                    _ => here.push(name),
                },
                _ => return Err(leaves()),
            }
            ahead = rest;
        }
        let (kind, _) = self.entry(&here)?;
        Ok((here, kind))
    }

    fn content(&self, file: &Path) -> Content {
        let id = self
            .entry(file)
            .ok()
            .filter(|(kind, _)| *kind == Kind::File);
        Arc::new(self.blob(id.map(|(_, id)| id).unwrap_or_default()))
    }

    fn is_commit(&self) -> bool {
        true
    }
}

impl Commit {
    fn blob(&self, id: String) -> StoredBlob {
        StoredBlob {
            objects: self.objects.clone(),
            id,
        }
    }
}

struct StoredBlob {
    objects: Arc<Objects>,
    id: String,
}

impl Blob for StoredBlob {
    /// Only those past the limit are not stored.
    fn size(&self) -> u64 {
        let found = self.objects.index.get(&self.id);
        found.map_or(FILE_SIZE + 1, |(_, size)| *size)
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        match self.size() {
            _ if self.id.is_empty() => Err(io::Error::other("it is no file of the repository")),
            ..=FILE_SIZE => self.objects.read("blob", &self.id),
            _ => Err(io::ErrorKind::FileTooLarge.into()),
        }
    }
}
