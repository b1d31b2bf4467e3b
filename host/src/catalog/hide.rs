//! A plugin's `hide` list, applied to every spelling of a name or URI.

use globset::{Glob, GlobSet};
use percent_encoding::percent_decode_str;
use prompthost_core::model::text::fold_case;

pub struct Hide {
    plugin: String,
    /// Templates hold characters that mean something in a glob, so the exact text counts too.
    texts: Vec<String>,
    /// As written, and in the form of [`plainest`]. Absent if they cannot be built, which hides all.
    globs: Option<[GlobSet; 2]>,
}

impl Hide {
    pub fn new(plugin: &str, texts: &[String]) -> Self {
        let set = |spell: fn(&str) -> String| {
            // Respelling can break a glob, such as one with an escaped bracket.
            let glob = |text: &String| Glob::new(&spell(text)).or_else(|_| Glob::new(text));
            GlobSet::new(texts.iter().map(glob).collect::<Result<Vec<_>, _>>().ok()?).ok()
        };
        let globs = set(str::to_owned).zip(set(plainest)).map(Into::into);
        Self {
            plugin: plugin.into(),
            texts: texts.into(),
            globs,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    pub fn is_broken(&self) -> bool {
        self.globs.is_none()
    }

    pub fn prompt(&self, name: &str) -> bool {
        !self.is_empty() && self.names(0, name, '.')
    }

    pub fn uri(&self, uri: &str) -> bool {
        !self.is_empty() && (self.names(0, uri, '+') || self.names(1, &plainest(uri), '+'))
    }

    /// Whether the list names this, as the plugin or its clients spell it.
    fn names(&self, set: usize, text: &str, separator: char) -> bool {
        let is_named = |text: &str| {
            self.globs
                .as_ref()
                .is_none_or(|globs| globs[set].is_match(text))
                || self.texts.iter().any(|it| it == text)
        };
        is_named(text) || is_named(&format!("{}{separator}{text}", self.plugin))
    }
}

/// Without the differences that a plugin or its backend may well ignore: escapes, letter case,
/// Unicode forms, a fragment, and empty, `.` and `..` segments.
fn plainest(uri: &str) -> String {
    let uri = uri.split_once('#').map_or(uri, |(before, _)| before);
    let uri = fold_case(&percent_decode_str(uri).decode_utf8_lossy());
    let (scheme, path) = uri.split_at(uri.find("://").map_or(0, |at| at + 3));
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    format!("{scheme}{}", segments.join("/"))
}
