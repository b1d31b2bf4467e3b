//! Takes out of a tree what its audience or the admin's selection must not get. A stored tree was
//! walked before either was known.

use prompthost_core::model::Globs;

use crate::{
    dialect::is_hidden,
    report::{Remark, Topic},
    selection::{Audience, Layout, Selection},
    source::{Personal, Source},
    walk::{EXCLUDED, HIDDEN, Shape, Tree},
};

pub fn apply(tree: &mut Tree, selection: &Selection, audience: Audience) {
    let sees_hidden = selection.layout == Layout::Auto || tree.shape == Shape::File;
    tree.sources.retain(|path, source| {
        let withheld = source.personal.as_ref().filter(|personal| {
            audience == Audience::Shared && !is_named(&selection.include, personal, path)
        });
        let remark = if !sees_hidden && is_hidden(path) {
            Remark::new(path, HIDDEN)
        } else if selection.exclude.matches(path, false) {
            Remark::new(path, EXCLUDED)
        } else if let Some(personal) = withheld {
            let (cause, entry) = (cause(personal), &personal.entry);
            let message = format!("{cause}; to share it, add it to `include`, beside \"*\"");
            Remark::new(entry, message).about(Topic::Missed)
        } else {
            return true;
        };
        tree.report.skipped.push(remark);
        false
    });
}

/// A wildcard or a folder above it does not show that the admin knows of it.
fn is_named(include: &Globs, personal: &Personal, path: &str) -> bool {
    let name = personal.entry.rsplit('/').next().unwrap_or_default();
    let mut parts = include.patterns().iter().flat_map(|it| it.split('/'));
    include.matches(path, false) && parts.any(|part| part.eq_ignore_ascii_case(name))
}

fn cause(personal: &Personal) -> &'static str {
    match personal.is_link {
        true => "a link that leaves the folder",
        false => "ignored by git",
    }
}

/// A remark on each link or ignored entry that `used` come from.
pub fn personal<'a>(used: impl Iterator<Item = &'a Source>) -> Vec<Remark> {
    let remark = |personal: &Personal| {
        let message = format!(
            "{}, so others get it only if `include` names it",
            cause(personal)
        );
        Remark::new(&personal.entry, message)
    };
    used.flat_map(|source| &source.personal)
        .map(remark)
        .collect()
}
