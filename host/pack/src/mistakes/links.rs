//! Links from a skill's Markdown to files that the library does not have.

use std::sync::LazyLock;

use prompthost_core::model::{composed, text::quoted};
use regex::Regex;

use super::text::{Text, regex};
use crate::{
    dialect::split,
    report::Remark,
    source::{Sources, under},
};

/// `skill` is the folder of the skill that holds the file.
pub fn broken(text: &Text, skill: &str, sources: &Sources) -> Vec<Remark> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"(?m)\]\((?:<([^<>\n]+)>|([^\s()<>]+))(?: +"[^"\n]*")?\)|^ {0,3}\[[^\]^\n]+\]: +(\S+)$"#,
        )
    });
    static NO_GUIDE: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?i-u)template|example|sample|changelog"));
    // A specimen's links belong to the document that is made after it, and a history's to the past.
    if NO_GUIDE.is_match(&text.path[skill.len()..]) {
        return Vec::new();
    }
    let exists = |path: String| {
        sources.contains_key(&path) || under(sources, &(path + "/")).next().is_some()
    };
    // Authors write paths from the file's own folder, and from the skill's.
    let is_broken = |path: String| {
        let [near, far] = [split(text.path).0, skill].map(|folder| joined(folder, &path));
        near.is_some_and(|it| !exists(it)) && !far.is_some_and(exists)
    };
    let links = LINK.captures_iter(text.content);
    let links = links.filter_map(|it| it.iter().skip(1).flatten().next());
    let links =
        links.filter(|it| !text.is_code(it.start()) && file_in(it.as_str()).is_some_and(is_broken));
    text.remarks(links.map(|it| {
        let message = format!(
            "it links to {}, which is missing or left out",
            quoted(it.as_str())
        );
        (it.start(), message)
    }))
}

/// The relative path in a link, unless it is a URI, or a blank such as `url` or `{name}.md`.
fn file_in(link: &str) -> Option<String> {
    let path = link.split(['#', '?']).next()?;
    let is_path = !path.starts_with(['/', '~']) && !path.contains([':', '{', '$', '*', '[', '…']);
    let has_ending = split(path)
        .1
        .rsplit_once('.')
        .is_some_and(|(_, ending)| ending.starts_with(|c: char| c.is_ascii_alphabetic()));
    // A query's decoder, so the characters that mean more there are escaped first.
    let escaped = path
        .replace('+', "%2B")
        .replace('&', "%26")
        .replace('=', "%3D");
    let (decoded, _) = url::form_urlencoded::parse(escaped.as_bytes()).next()?;
    // Hidden files are never packed, so nothing is known of them.
    let is_hidden = path
        .split('/')
        .any(|it| it.starts_with('.') && !matches!(it, "." | ".."));
    (is_path && has_ending && !is_hidden).then(|| composed(&decoded))
}

/// `None` above the library's top, where nothing is known.
fn joined(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
