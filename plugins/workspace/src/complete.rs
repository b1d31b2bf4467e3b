//! Completes paths: first within the folder that was typed, as a shell does, then at any depth.

use std::collections::BinaryHeap;

use prompthost_sdk::{
    fs::{Entry, Kind},
    prelude::*,
};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::{folder::Folder, manifest};

/// All that MCP allows in one answer.
const SHOWN: usize = 100;

pub fn any_path(query: &Query) -> Result<Completion> {
    Search::run(&query.typed, false)
}

pub fn manifest_path(query: &Query) -> Result<Completion> {
    Search::run(&query.typed, true)
}

/// Best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// The path starts with the text, in the folder that the text names.
    Here,
    NameStarts,
    PathHolds,
}

struct Search {
    typed: String,
    only_manifests: bool,
    /// Whether the text names a folder below the root that has matches.
    is_settled: bool,
    /// One more than is shown, to know whether there are more. The worst is on top.
    best: BinaryHeap<(Fit, usize, String)>,
}

impl Search {
    fn run(typed: &str, only_manifests: bool) -> Result<Completion> {
        let mut search = Self {
            typed: String::new(),
            only_manifests,
            is_settled: false,
            best: BinaryHeap::new(),
        };
        fold(typed.trim_start_matches("./"), &mut search.typed);
        search.visit(&Folder::root()?, 0);
        let has_more = search.best.len() > SHOWN;
        let paths = search
            .best
            .into_sorted_vec()
            .into_iter()
            .take(SHOWN)
            .map(|(.., path)| path);
        Ok(if has_more {
            Completion::partial(paths, None)
        } else {
            Completion::ranked(paths)
        })
    }

    fn visit(&mut self, folder: &Folder, level: usize) {
        let mut path = String::new();
        fold(&folder.path, &mut path);
        let name_start = path.len();
        let mut below = Vec::new();
        for entry in &folder.entries {
            path.truncate(name_start);
            fold(&entry.name, &mut path);
            if entry.kind == Kind::Dir {
                let rest = self.typed.strip_prefix(&path);
                below.push((rest.is_some_and(|rest| rest.starts_with('/')), entry));
            }
            if (!self.only_manifests
                || (entry.kind == Kind::File && manifest::is_manifest(&entry.name)))
                && let Some(fit) = self.fit(&path, name_start)
            {
                self.offer(fit, level, folder, entry);
            }
        }
        // The typed folder comes first: if it has matches, no other needs to be opened.
        below.sort_by_key(|(is_on_the_way, _)| !is_on_the_way);
        let best_elsewhere = if self.typed.contains('/') {
            Fit::PathHolds
        } else {
            Fit::NameStarts
        };
        for (is_on_the_way, entry) in below {
            if (is_on_the_way || (!self.is_settled && self.has_room(best_elsewhere, level + 1)))
                && let Some(child) = folder.enter(entry)
            {
                self.visit(&child, level + 1);
            }
        }
    }

    fn offer(&mut self, fit: Fit, level: usize, folder: &Folder, entry: &Entry) {
        let slash = if entry.kind == Kind::Dir { "/" } else { "" };
        let parts = [folder.path.as_str(), &entry.name, slash];
        if let Some((worst_fit, worst_level, worst)) =
            self.best.peek().filter(|_| self.best.len() > SHOWN)
        {
            let by_path = || parts.into_iter().flat_map(str::bytes).cmp(worst.bytes());
            if (fit, level)
                .cmp(&(*worst_fit, *worst_level))
                .then_with(by_path)
                .is_ge()
            {
                return;
            }
        }
        if Folder::shows(entry) {
            self.is_settled |= fit == Fit::Here && level > 0;
            self.best.push((fit, level, parts.concat()));
            if self.best.len() > SHOWN + 1 {
                self.best.pop();
            }
        }
    }

    fn fit(&self, path: &str, name_start: usize) -> Option<Fit> {
        let (path, typed) = (path.as_bytes(), self.typed.as_bytes());
        // For text this short, a plain loop beats setting up a search or calling `memcmp`.
        let is_at = |start: usize| {
            let part = path.get(start..start + typed.len());
            part.is_some_and(|part| part.iter().zip(typed).all(|(a, b)| a == b))
        };
        if typed.len() >= name_start && is_at(0) {
            Some(Fit::Here)
        } else if is_at(name_start) {
            Some(Fit::NameStarts)
        } else {
            (0..path.len()).any(is_at).then_some(Fit::PathHolds)
        }
    }

    fn has_room(&self, fit: Fit, level: usize) -> bool {
        self.best.len() <= SHOWN
            || self
                .best
                .peek()
                .is_some_and(|worst| (fit, level) <= (worst.0, worst.1))
    }
}

/// Appends text without its letter case or accents.
fn fold(text: &str, folded: &mut String) {
    if text.is_ascii() {
        let start = folded.len();
        folded.push_str(text);
        folded[start..].make_ascii_lowercase();
    } else {
        folded.extend(
            text.nfd()
                .filter(|&c| !is_combining_mark(c))
                .flat_map(char::to_lowercase),
        );
    }
}
