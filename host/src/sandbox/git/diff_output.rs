//! Reads what `git diff --raw` prints, line by line.

use std::collections::{HashMap, HashSet};

use prompthost_wit::git::SummaryLayout;

use super::{paths, scope::Scope};

/// Starts the patch of a file that has several old versions.
pub const COMBINED: &[u8] = b"diff --cc ";

/// One line of `--raw`, with the patch that belongs to it.
pub struct Entry {
    /// Its last two columns: the kind of change, and the paths as git quotes them.
    pub printed: [String; 2],
    /// The old one first.
    pub paths: Vec<Vec<u8>>,
    pub is_submodule: bool,
    /// The line that starts its patch.
    header: Vec<u8>,
    /// Absent if it did not fit.
    pub patch: Option<Vec<u8>>,
}

/// What one run of git has printed.
#[derive(Default)]
pub struct Output {
    pub entries: Vec<Entry>,
    /// The index of each entry, by its header.
    pub headers: HashMap<Vec<u8>, usize>,
    current: Option<usize>,
    /// Since the index is not refreshed, git lists files whose times alone have changed.
    pub touched: HashSet<Vec<u8>>,
    /// The lines that belong to no entry.
    summary: Vec<u8>,
    pub listed_bytes: usize,
    patch_room: usize,
}

pub fn is_header(line: &[u8]) -> bool {
    line.starts_with(b"diff ") || line.starts_with(b"* ")
}

impl Output {
    /// `patch_room` is the most that all patches may hold.
    pub fn with_room(patch_room: usize) -> Self {
        Self {
            patch_room,
            ..Self::default()
        }
    }

    /// No line of a patch is empty or starts with `:`.
    pub fn add(&mut self, line: &[u8]) -> Option<()> {
        let bare = line.strip_suffix(b"\n").unwrap_or(line);
        if line.starts_with(b":") {
            self.listed_bytes += line.len();
            return self.add_entry(bare);
        }
        if is_header(line) {
            self.current = self.headers.get(bare).copied().or(self.current);
        }
        let Some(patch) = self.current.map(|index| &mut self.entries[index].patch) else {
            self.summary
                .extend(line.iter().filter(|_| !bare.is_empty()));
            self.listed_bytes += line.len();
            return Some(());
        };
        match patch {
            Some(_) if bare.is_empty() => {}
            Some(text) if line.len() <= self.patch_room => {
                self.patch_room -= line.len();
                text.extend_from_slice(line);
            }
            _ => self.patch_room += patch.take().map_or(0, |it| it.len()),
        }
        Some(())
    }

    /// As in `:100644 100644 5d1e 9c2f R087⇥old⇥new`, with one more `:` for each further parent.
    fn add_entry(&mut self, line: &[u8]) -> Option<()> {
        let mut columns = line.split(|byte| *byte == b'\t');
        let (facts, names) = (
            str::from_utf8(columns.next()?).ok()?,
            Vec::from_iter(columns),
        );
        let (old, new, kind) = (*names.first()?, *names.last()?, facts.rsplit(' ').next()?);
        let paths = Vec::from_iter(names.iter().map(|it| paths::split(it, b"\t").0));
        let side = |lead: &[u8], name: &[u8]| match name.strip_prefix(b"\"") {
            Some(rest) => [b" \"", lead, rest].concat(),
            None => [b" ", lead, name].concat(),
        };
        let header = match kind {
            _ if facts.starts_with("::") => [COMBINED, new].concat(),
            "U" => [&b"* Unmerged path "[..], &paths[0]].concat(),
            _ => [b"diff --git".into(), side(b"a/", old), side(b"b/", new)].concat(),
        };
        self.headers.insert(header.clone(), self.entries.len());
        self.entries.push(Entry {
            printed: [
                kind.into(),
                String::from_utf8_lossy_owned(names.join(&b'\t')),
            ],
            paths,
            header,
            is_submodule: facts.split([':', ' ']).any(|it| it == "160000"),
            patch: Some(Vec::new()),
        });
        self.current = None;
        Some(())
    }

    /// They are those that are modified and have no patch.
    pub fn set_touched_aside(&mut self) {
        let is_touched =
            |it: &mut Entry| it.printed[0] == "M" && it.patch.as_ref().is_some_and(Vec::is_empty);
        self.touched = self
            .entries
            .extract_if(.., is_touched)
            .flat_map(|it| it.paths)
            .collect();
        self.headers = HashMap::from_iter(
            self.entries
                .iter()
                .zip(0..)
                .map(|(it, at)| (it.header.clone(), at)),
        );
    }

    /// Keeps the touched files out of a summary, by naming them or the others, whichever are fewer.
    pub fn narrow(&self, scope: &mut Scope) {
        let changed = HashSet::<_>::from_iter(self.entries.iter().flat_map(|it| it.paths.clone()));
        if changed.len() < self.touched.len() {
            return scope.keep_to(changed);
        }
        // A file with a conflict has two entries, and so can be among both.
        self.touched
            .difference(&changed)
            .for_each(|path| scope.exclude(path));
    }

    pub fn summed_up(self, layout: SummaryLayout) -> String {
        let lines = self.entries.iter().map(
            |Entry {
                 printed: [kind, names],
                 ..
             }| match layout {
                SummaryLayout::NameOnly => {
                    format!("{}\n", names.rsplit('\t').next().unwrap_or_default())
                }
                SummaryLayout::NameStatus => format!("{kind}\t{names}\n"),
                _ => String::new(),
            },
        );
        String::from_iter(lines) + &String::from_utf8_lossy(&self.summary)
    }
}
