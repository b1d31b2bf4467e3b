//! Goes through folders. The `ignore` crate's own walker cannot say what it left out.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    path::{Path, PathBuf},
};

use anyhow::ensure;
use prompthost_core::{
    git_ignores::GitIgnores,
    model::{Globs, composed},
};

use super::hidden::Zone;
use crate::{
    dialect::{folders_above, is_prompt_file},
    report::{MANIFEST, Remark, Report, Topic},
    secrets,
    selection::Layout,
    settings::Settings,
    source::{Personal, Source, Sources},
    volume::{Kind, Volume},
};

/// Stops soon when the folder is a whole home or disk by mistake.
const ENTRIES: usize = 200_000;
const DEPTH: usize = 64;

/// An ignored folder with more entries, or with one of these names, is a program's and no person's.
const IGNORED_ENTRIES: usize = 2_000;
const GENERATED: [&str; 10] = [
    "__pycache__",
    "build",
    "coverage",
    "dist",
    "node_modules",
    "out",
    "site-packages",
    "target",
    "vendor",
    "venv",
];

/// Where an entry lies in the library, and what holds there.
#[derive(Clone)]
pub struct Place {
    pub path: String,
    pub personal: Option<Personal>,
    zone: Zone,
    /// Absent where git has no say.
    pub ignores: Option<GitIgnores>,
    ignored: Ignored,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ignored {
    No,
    WithItsFolder,
    Itself,
}

impl Place {
    pub fn top(ignores: Option<GitIgnores>) -> Self {
        Self {
            path: String::new(),
            personal: None,
            zone: Zone::Open,
            ignores,
            ignored: Ignored::No,
        }
    }

    fn prefix(&self) -> String {
        let slash = if self.path.is_empty() { "" } else { "/" };
        [&self.path, slash].concat()
    }
}

pub struct Walker<'a> {
    pub volume: &'a dyn Volume,
    pub root: &'a Path,
    settings: &'a Settings,
    exclude: &'a Globs,
    layout: Layout,
    pub report: Report,
    sources: Sources,
    /// The files so far by where they really are, each with its first place.
    pub found: BTreeMap<PathBuf, Place>,
    pub links: VecDeque<(PathBuf, Place)>,
    ignored: HashMap<String, Ignored>,
    entries: usize,
}

impl<'a> Walker<'a> {
    pub fn new(
        volume: &'a dyn Volume,
        root: &'a Path,
        settings: &'a Settings,
        exclude: &'a Globs,
        layout: Layout,
    ) -> Self {
        Self {
            volume,
            root,
            settings,
            exclude,
            layout,
            report: Report::default(),
            sources: Sources::new(),
            found: BTreeMap::new(),
            links: VecDeque::new(),
            ignored: HashMap::new(),
            entries: 0,
        }
    }

    pub fn visit(&mut self, folder: &Path, place: &Place) -> anyhow::Result<()> {
        let prefix = place.prefix();
        ensure!(
            prefix.matches('/').count() <= DEPTH,
            "{prefix} lies more than {DEPTH} folders deep; move or exclude it"
        );
        let mut entries = match self.volume.entries(folder) {
            Ok(entries) => entries,
            Err(_) if place.zone != Zone::Open => Vec::new(),
            Err(error) => {
                let problem = Remark::new(&prefix, format!("cannot read it: {error}"));
                self.report.problems.push(problem);
                Vec::new()
            }
        };
        // Links are followed in this order, which must not be the file system's.
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        for (name, kind) in entries {
            self.count()?;
            let path = [&*prefix, &composed(&name.to_string_lossy())].concat();
            match name.to_str() {
                Some(_) if path.eq_ignore_ascii_case(MANIFEST) => {}
                // A commit may hold `a\b` or `C:a`, which are paths on Windows.
                Some(name) if Path::new(name).file_name() != Some(name.as_ref()) => {
                    self.refuse(&path, "its name is a path on this system");
                }
                Some(name) => self.entry(folder, place, name, kind, path)?,
                None => self.refuse(&path, "its name is not UTF-8"),
            }
        }
        Ok(())
    }

    fn entry(
        &mut self,
        folder: &Path,
        outer: &Place,
        name: &str,
        kind: Kind,
        path: String,
    ) -> anyhow::Result<()> {
        let (real, is_folder) = (folder.join(name), kind == Kind::Folder);
        let shown = [&*path, if is_folder { "/" } else { "" }].concat();
        let is_hidden = name.starts_with('.') || outer.zone != Zone::Open;
        let zone = outer.zone.enter(folder, name, kind);
        let Some(zone) = zone.filter(|_| !is_hidden || self.layout == Layout::Auto) else {
            if outer.zone == Zone::Open {
                self.pass_over(&shown, HIDDEN);
            }
            return Ok(());
        };
        if let Some(reason) = self.exclusion(&path, is_folder) {
            self.pass_over(&shown, reason);
            return Ok(());
        }
        let mut place = Place {
            path,
            zone,
            ignored: outer.ignored.min(Ignored::WithItsFolder),
            ..outer.clone()
        };
        if (outer.ignores.as_ref()).is_some_and(|it| it.ignores(&real, is_folder)) {
            if is_folder && zone == Zone::Open && !self.may_be_personal(&real, name) {
                self.pass_over(&shown, IGNORED);
                return Ok(());
            }
            place.ignored = Ignored::Itself;
            place.personal.get_or_insert_with(|| Personal {
                entry: place.path.clone(),
                is_link: false,
            });
        }
        match kind {
            Kind::Folder => {
                place.ignores = place.ignores.map(|it| it.enter(&real)).transpose()?;
                let before = self.found.len() + self.links.len();
                self.visit(&real, &place)?;
                if name.starts_with('.') && before == self.found.len() + self.links.len() {
                    self.pass_over(&shown, HIDDEN);
                }
            }
            Kind::File => self.add(&real, place),
            Kind::Link => self.links.push_back((real, place)),
            Kind::Submodule => self.refuse(
                &shown,
                "a submodule, which is not fetched; add its own repository",
            ),
            Kind::Other => self.refuse(&shown, "not a regular file"),
        }
        Ok(())
    }

    pub fn exclusion(&self, path: &str, is_folder: bool) -> Option<&'static str> {
        if self.settings.exclude.matches(path, is_folder) {
            return Some("excluded by the manifest");
        }
        self.exclude.matches(path, is_folder).then_some(EXCLUDED)
    }

    fn may_be_personal(&self, folder: &Path, name: &str) -> bool {
        if GENERATED.contains(&name) {
            return false;
        }
        let (mut folders, mut count) = (vec![folder.to_owned()], 0);
        while let Some(folder) = folders.pop().filter(|_| count <= IGNORED_ENTRIES) {
            let entries = self.volume.entries(&folder).unwrap_or_default();
            count += entries.len();
            let inner = entries.iter().filter(|(_, kind)| *kind == Kind::Folder);
            folders.extend(inner.map(|(name, _)| folder.join(name)));
        }
        count <= IGNORED_ENTRIES
    }

    pub fn count(&mut self) -> anyhow::Result<()> {
        self.entries += 1;
        ensure!(
            self.entries <= ENTRIES,
            "it holds more than {ENTRIES} files and folders; name the one with the prompts"
        );
        Ok(())
    }

    pub fn add(&mut self, real: &Path, place: Place) {
        let path = &place.path;
        let may_be_secret = self.settings.allow_secrets.matches(path, false);
        let own_name = real.file_name().and_then(|name| name.to_str());
        let names = path.rsplit('/').next().into_iter().chain(own_name);
        if let Some(reason) = names.filter(|_| !may_be_secret).find_map(secrets::by_name) {
            return match place.ignored {
                Ignored::No => self.report.secrets.push(Remark::secret(path, reason)),
                _ => self.pass_over(path, IGNORED),
            };
        }
        let source = Source {
            path: path.clone(),
            content: Ok(self.volume.content(real)),
            may_be_secret,
            personal: place.personal.clone(),
        };
        if self.sources.insert(path.clone(), source).is_some() {
            let message = "two files spell this name in different Unicode forms; rename one";
            self.report.problems.push(Remark::new(path, message));
        }
        if place.ignored != Ignored::No {
            self.ignored.insert(path.clone(), place.ignored);
        }
        self.found.entry(real.into()).or_insert(place);
    }

    /// Another name for a file that was found at `first`, and stays as private as it was there.
    pub fn add_again(&mut self, real: &Path, first: &Place, link: &Place, path: String) {
        let place = Place {
            path,
            personal: link.personal.clone().or(first.personal.clone()),
            ignored: link.ignored.max(first.ignored),
            ..link.clone()
        };
        match self.exclusion(&place.path, false) {
            Some(reason) => self.pass_over(&place.path, reason),
            None => self.add(real, place),
        }
    }

    /// For what nobody expects to be served.
    pub fn pass_over(&mut self, path: &str, reason: &str) {
        self.report.skipped.push(Remark::new(path, reason));
    }

    /// For what somebody may miss.
    pub fn refuse(&mut self, path: &str, reason: &str) {
        let remark = Remark::new(path, reason).about(Topic::Missed);
        self.report.skipped.push(remark);
    }

    /// Of what git ignores, only prompt files and whole skills stay. What is ignored within a
    /// skill is most likely its local settings.
    pub fn finish(mut self) -> (Sources, Report) {
        let stays = |path: &str, ignored: Ignored| {
            let mut entries = folders_above(path).map(|folder| format!("{folder}SKILL.md"));
            match entries.find(|entry| self.sources.contains_key(entry)) {
                Some(entry) => self.ignored.get(&entry).is_some_and(|it| ignored <= *it),
                None => is_prompt_file(path),
            }
        };
        let dropped = self.ignored.iter().filter(|(path, it)| !stays(path, **it));
        for path in Vec::from_iter(dropped.map(|(path, _)| path.clone())) {
            self.sources.remove(&path);
            self.pass_over(&path, IGNORED);
        }
        (self.sources, self.report)
    }
}

pub const EXCLUDED: &str = "excluded";
pub const HIDDEN: &str = "hidden";
const IGNORED: &str = "ignored by git";
