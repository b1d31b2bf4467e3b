//! Brings one of a client's folders up to date, touching only what its record says is ours.
//!
//! The record names a file before it is written, and forgets it only after it is deleted. Each file
//! is renamed into place. So the next run finishes whatever a killed one has begun.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, ensure};
use prompthost_pack::FILE_SIZE;

use super::{
    record::{self, Entry, Record, digest},
    render::Files,
};
use crate::{
    files,
    platform::{self, access},
};

const DRAFT: &str = ".prompthost-sync.tmp";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Write,
    Check,
}

/// A command, or a skill with its files. It is written or left as a whole.
pub struct Unit<'a> {
    pub plugin: String,
    pub files: Files<'a>,
    /// The person's own command or skill elsewhere, which this one would hide.
    pub rival: Option<PathBuf>,
}

pub struct Folder<'a> {
    pub path: PathBuf,
    /// How many folders must be made to have it, counted before any other is made beside it.
    pub missing: usize,
    /// For a project, its top. No link below that is followed.
    pub top: Option<PathBuf>,
    /// Those that it is for. With none, it is emptied.
    pub clients: BTreeSet<String>,
    pub units: BTreeMap<String, Unit<'a>>,
    /// Whether what is not among `units` stays too.
    pub keeps_all: bool,
}

/// Commands and skills, by their paths. Under [`Mode::Check`], what would become of them.
#[derive(Default)]
pub struct Outcome {
    pub written: Vec<PathBuf>,
    pub removed: Vec<PathBuf>,
    pub unchanged: usize,
    /// Those that are left as they are, each with the cause.
    pub clashes: Vec<(PathBuf, String)>,
    /// Whether any of those was ours once.
    pub has_edits: bool,
}

#[derive(PartialEq)]
enum Found {
    Nothing,
    File(String),
    /// A link or a folder, or something of that kind on the way.
    Other,
}

/// What is to be done to one unit.
struct Change<'u> {
    delete: Vec<String>,
    write: Vec<(&'u str, &'u [u8])>,
}

impl Folder<'_> {
    /// Fails if a link in a project leads to it.
    pub fn check_way(path: &Path, top: Option<&Path>) -> Result<()> {
        let below = path
            .ancestors()
            .take_while(|it| top.is_some_and(|top| *it != top));
        for step in below {
            let cause = "is a link, which is not followed in a project; replace it with a folder";
            ensure!(!step.is_symlink(), "{} {cause}", step.display());
        }
        Ok(())
    }

    /// The files of the plugins in `frozen` stay as they are.
    pub fn sync(&self, mode: Mode, frozen: &BTreeSet<&str>) -> Result<Outcome> {
        Self::check_way(&self.path, self.top.as_deref())?;
        let has_work = self.missing == 0 || !self.units.is_empty() || !self.clients.is_empty();
        let _lock = (mode == Mode::Write && has_work)
            .then(|| self.lock())
            .transpose()?;
        let old = Record::read(&self.path)?.unwrap_or_default();
        let (mut new, mut changes) = (old.clone(), Vec::new());
        new.clients.clone_from(&self.clients);
        new.made_folders = old.made_folders.max(self.missing);
        let (mut during, mut outcome) = (new.clone(), Outcome::default());
        for name in BTreeSet::from_iter(old.entries.keys().chain(self.units.keys())) {
            let (ours, path) = (old.entries.get(name), self.path.join(name));
            let unit = self.units.get(name);
            if unit.is_none()
                && ours.is_some_and(|it| self.keeps_all || frozen.contains(&*it.plugin))
            {
                continue;
            }
            if let Some(rival) = unit.and_then(|it| it.rival.as_ref()) {
                let cause = format!("it would hide your own {}", rival.display());
                outcome.clashes.push((path.clone(), cause));
            }
            let unit = unit.filter(|it| it.rival.is_none());
            let wanted = unit.map(Unit::entry);
            let change = match self.compare(name, ours, unit.zip(wanted.as_ref())) {
                Ok(change) => change,
                Err(cause) => {
                    outcome.has_edits |= ours.is_some();
                    outcome.clashes.push((path, cause));
                    // Once it is not served either, it is simply the person's.
                    if unit.is_none() {
                        new.entries.remove(name);
                    }
                    continue;
                }
            };
            let is_same = change.write.is_empty() && change.delete.is_empty();
            match wanted {
                // The person's own copy, which stays theirs.
                Some(_) if is_same && ours.is_none() => outcome.unchanged += 1,
                Some(wanted) => {
                    during.entries.entry(name.clone()).or_default().add(&wanted);
                    new.entries.insert(name.clone(), wanted);
                    outcome.unchanged += usize::from(is_same);
                    outcome.written.extend((!is_same).then_some(path));
                }
                None => {
                    new.entries.remove(name);
                    outcome.removed.extend((!is_same).then_some(path));
                }
            }
            changes.extend((!is_same).then_some(change));
        }
        if mode == Mode::Write && has_work {
            self.carry_out(&changes, [&old, &during, &new])
                .with_context(|| format!("{} cannot be written", self.path.display()))?;
        }
        Ok(outcome)
    }

    fn lock(&self) -> Result<File> {
        let lock = || {
            fs::create_dir_all(&self.path)?;
            platform::files::lock_folder(&self.path)
        };
        lock().with_context(|| format!("{} cannot be opened", self.path.display()))
    }

    /// Fails with the reason to leave the unit alone.
    fn compare<'u>(
        &self,
        name: &str,
        ours: Option<&Entry>,
        wanted: Option<(&'u Unit, &Entry)>,
    ) -> Result<Change<'u>, String> {
        let (none, mut present) = (Entry::default(), BTreeMap::new());
        let (recorded, digests) = (ours.unwrap_or(&none), wanted.map_or(&none, |it| it.1));
        for (path, known) in &recorded.files {
            let found = self.find(path);
            let is_known = |it| known.contains(it) || digests.has(path, it) || *it == digest(b"");
            match &found {
                Found::Nothing => {}
                // A crash can leave an empty file.
                Found::File(digest) if is_known(digest) => drop(present.insert(path, found)),
                // A killed run was turning a file into a folder, or the reverse.
                Found::Other if recorded.files.keys().any(|it| is_nested(it, path)) => {}
                _ if wanted.is_some() => {
                    return Err(format!("you have edited {path}; delete it to get ours"));
                }
                _ => {
                    return Err(format!(
                        "it is no longer served, but you have edited {path}"
                    ));
                }
            }
        }
        let stale = present
            .keys()
            .filter(|it| !digests.files.contains_key(**it));
        let mut change = Change {
            delete: stale.map(ToString::to_string).collect(),
            write: Vec::new(),
        };
        // A client must not find a skill whose other files have gone.
        change
            .delete
            .sort_by_key(|path| !path.ends_with("/SKILL.md"));
        let is_theirs = ours.is_none() && self.path.join(name).symlink_metadata().is_ok();
        for (path, bytes) in wanted.iter().flat_map(|(unit, _)| &unit.files) {
            let is_ours = present.contains_key(path);
            match present.remove(path).unwrap_or_else(|| self.find(path)) {
                Found::File(digest) if digests.has(path, &digest) => continue,
                Found::Nothing if !is_theirs => {}
                _ if is_ours => {}
                Found::Other if change.delete.iter().any(|it| is_nested(it, path)) => {}
                _ => return Err("you have your own of that name; move it, or `rename` ours".into()),
            }
            change.write.push((path, bytes));
        }
        Ok(change)
    }

    fn find(&self, relative: &str) -> Found {
        let mut path = self.path.clone();
        for part in Path::new(relative).parent().into_iter().flatten() {
            path.push(part);
            match path.symlink_metadata() {
                Ok(found) if found.is_dir() => {}
                Ok(_) => return Found::Other,
                Err(_) => return Found::Nothing,
            }
        }
        let path = self.path.join(relative);
        match path.symlink_metadata() {
            Ok(found) if found.is_file() => files::read(&path, 4 * FILE_SIZE)
                .map_or(Found::Other, |it| Found::File(digest(&it))),
            Ok(_) => Found::Other,
            Err(_) => Found::Nothing,
        }
    }

    fn carry_out(&self, changes: &[Change], [old, during, new]: [&Record; 3]) -> Result<()> {
        let _ = fs::remove_file(self.path.join(DRAFT));
        let mut recorded = old;
        if changes.iter().any(|change| !change.write.is_empty()) {
            self.write(record::NAME, during.text()?.as_bytes())?;
            recorded = during;
        }
        for change in changes {
            for path in &change.delete {
                fs::remove_file(self.path.join(path))?;
                let folders = Path::new(path).ancestors().skip(1);
                let mut folders = folders.filter(|it| !it.as_os_str().is_empty());
                let _ = folders.try_for_each(|it| fs::remove_dir(self.path.join(it)));
            }
            (change.write.iter()).try_for_each(|(path, bytes)| self.write(path, bytes))?;
        }
        if !new.clients.is_empty() || !new.entries.is_empty() {
            if recorded != new {
                self.write(record::NAME, new.text()?.as_bytes())?;
            }
            return Ok(());
        }
        let _ = fs::remove_file(self.path.join(record::NAME));
        /// As in `.config/opencode/commands`.
        const DEEPEST: usize = 3;
        let made = self.path.ancestors().take(new.made_folders.min(DEEPEST));
        let mut made = made.take_while(|it| Some(*it) != self.top.as_deref());
        let _ = made.try_for_each(fs::remove_dir);
        Ok(())
    }

    fn write(&self, relative: &str, bytes: &[u8]) -> io::Result<()> {
        let (draft, path) = (self.path.join(DRAFT), self.path.join(relative));
        let mode = if bytes.starts_with(b"#!") {
            0o777
        } else {
            0o666
        };
        access::create_new(&draft, mode)?.write_all(bytes)?;
        if let Some(folder) = path.parent().filter(|it| *it != self.path) {
            fs::create_dir_all(folder)?;
        }
        platform::files::rename(&draft, &path)
    }
}

/// Whether one path lies below the other.
fn is_nested(a: &str, b: &str) -> bool {
    a != b && (Path::new(a).starts_with(b) || Path::new(b).starts_with(a))
}

impl Unit<'_> {
    fn entry(&self) -> Entry {
        let files = self.files.iter();
        Entry {
            plugin: self.plugin.clone(),
            files: files
                .map(|(path, bytes)| (path.clone(), [digest(bytes)].into()))
                .collect(),
        }
    }
}

impl Entry {
    fn has(&self, path: &str, digest: &str) -> bool {
        self.files.get(path).is_some_and(|it| it.contains(digest))
    }

    fn add(&mut self, other: &Self) {
        self.plugin.clone_from(&other.plugin);
        for (path, digests) in &other.files {
            (self.files.entry(path.clone()).or_default()).extend(digests.iter().cloned());
        }
    }
}
