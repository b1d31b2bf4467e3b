//! Keys of the front matter that are a slip away from one that has an effect.

use std::sync::LazyLock;

use prompthost_core::model::text::quoted;
use regex::Regex;

use super::text::{Text, regex};
use crate::{
    dialect::Dialect,
    front_matter::Document,
    report::{Remark, line_at},
};

const KEYS: [&str; 12] = [
    "allowed-tools",
    "argument-hint",
    "arguments",
    "description",
    "disable-model-invocation",
    "disallowed-tools",
    "icons",
    "name",
    "positional",
    "template",
    "title",
    "user-invocable",
];

/// Other tools' keys that lie as close to those.
const FOREIGN: [&str; 5] = ["icon", "names", "templates", "position", "game"];

/// Files carry keys for many tools, so one that is merely unknown is no mistake.
pub fn misspelled(text: &Text, document: &Document, dialect: Dialect) -> Vec<Remark> {
    static TOML_KEY: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m-u)^([\w-]+) *= *['\x22]"));
    let mut written = Vec::from_iter(document.fields.iter().map(|it| (it.key, it.line)));
    let mut known = &KEYS[..];
    if dialect == Dialect::Gemini {
        known = &["description"];
        let keys = TOML_KEY
            .captures_iter(text.content)
            .filter_map(|it| it.get(1));
        let keys = keys
            .filter(|it| meant(it.as_str(), known).is_some())
            .take(1);
        written.extend(keys.map(|it| (it.as_str(), line_at(text.content, it.start()))));
    }
    let slips = written.into_iter().filter_map(|(key, line)| {
        let meant = meant(key, known).filter(|meant| document.field(meant).is_none())?;
        let message = format!(
            "the key {} has no effect; did you mean `{meant}`?",
            quoted(key)
        );
        Some(Remark::at(text.path, line, message))
    });
    slips.collect()
}

fn meant<'a>(key: &str, known: &[&'a str]) -> Option<&'a str> {
    let key = key.to_ascii_lowercase().replace('_', "-");
    if known.contains(&&*key) || FOREIGN.contains(&&*key) {
        return None;
    }
    known.iter().copied().find(|known| {
        let slips = if known.len() < 8 { 1 } else { 2 };
        key.len().abs_diff(known.len()) <= slips
            && strsim::damerau_levenshtein(&key, known) <= slips
    })
}
