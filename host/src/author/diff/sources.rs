//! The differences between two libraries' files.

use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
};

use prompthost_core::model::Object;
use prompthost_pack::SourceFile;

use super::changes::{Change, Kind};
use crate::author::{
    items::{self, Area, Item},
    source_file::{facts, further_facts, heading, uses},
    transcript::unified_diff,
};

pub fn changes(old: &[SourceFile], new: &[SourceFile]) -> Vec<Change> {
    let mut unmatched = Vec::from_iter(old.iter().map(Some));
    let mut earlier: Vec<Option<&SourceFile>> = vec![None; new.len()];
    // A file may move and keep its name, or be served under another name and stay.
    let keys: [fn(&SourceFile) -> Option<String>; 2] =
        [|file| uses(file).next(), |file| Some(file.path.into())];
    for key in keys {
        let known = unmatched.iter().enumerate();
        let known =
            HashMap::<_, _>::from_iter(known.filter_map(|(at, it)| Some((key((*it)?)?, at))));
        for (file, earlier) in new.iter().zip(&mut earlier) {
            *earlier = earlier.or_else(|| unmatched[*known.get(&key(file)?)?].take());
        }
    }
    // A removed prompt is listed with the prompts.
    let removed = unmatched.into_iter().flatten();
    let removed = removed.filter(|file| file.prompt.is_none());
    let removed = removed.map(|file| change(Kind::Removed, file, String::new()));
    let others = new.iter().zip(earlier).filter_map(|pair| match pair {
        (file, None) => Some(change(Kind::Added, file, added(file))),
        (file, Some(earlier)) => {
            let detail = (file != earlier).then(|| changed(earlier, file));
            Some(change(
                Kind::Changed,
                file,
                detail.filter(|it| !it.is_empty())?,
            ))
        }
    });
    removed.chain(others).collect()
}

fn change(kind: Kind, file: &SourceFile, detail: String) -> Change {
    Change::new(Area::Sources, kind, heading(file), detail)
}

fn added(file: &SourceFile) -> String {
    let facts = further_facts(file).map(|fact| format!("({fact})\n"));
    String::from_iter(facts) + &unified_diff("", text(file))
}

fn changed(old: &SourceFile, new: &SourceFile) -> String {
    let moved = (old.path != new.path).then(|| format!("(moved from {:?})\n", old.path));
    let mut detail = moved.unwrap_or_default();
    let (before, after) = (facts(old), facts(new));
    for (lead, own, other) in [("no longer", &before, &after), ("now", &after, &before)] {
        let other = HashSet::<_>::from_iter(other);
        let only_own = own.iter().filter(|fact| !other.contains(fact));
        detail.extend(only_own.map(|fact| format!("({lead} {fact})\n")));
    }
    detail + &unified_diff(text(old), text(new))
}

fn text<'a>(file: &'a SourceFile) -> &'a str {
    file.text.as_deref().unwrap_or_default()
}

/// What a library's files declare by their own text. Only those that are asked about are read.
pub struct Statements<'a> {
    files: &'a [SourceFile<'a>],
    /// Positions in `files`, by the subjects that they are served as.
    positions: HashMap<String, usize>,
    /// For each file, fields by subject.
    read: Vec<OnceCell<HashMap<String, Object>>>,
}

impl<'a> Statements<'a> {
    pub fn new(files: &'a [SourceFile<'a>]) -> Self {
        let numbered = files.iter().enumerate();
        let positions = numbered.flat_map(|(at, file)| uses(file).map(move |it| (it, at)));
        Self {
            files,
            positions: positions.collect(),
            read: vec![OnceCell::new(); files.len()],
        }
    }

    pub fn of(&self, item: &Item) -> Option<Object> {
        let at = *self
            .positions
            .get(item.owner.as_ref().unwrap_or(&item.subject))?;
        let read = self.read[at].get_or_init(|| {
            let (file, stated) = (&self.files[at], self.files[at].stated());
            let prompt = file.prompt.zip(stated.prompt).into_iter();
            let items = prompt.flat_map(|(name, prompt)| items::prompt(name, &prompt));
            let resources = file
                .uris
                .iter()
                .map(|uri| items::resource(uri, &stated.resource));
            (items.chain(resources).map(|it| (it.subject, it.fields))).collect()
        });
        read.get(&item.subject).cloned()
    }
}
