//! Patterns for paths within a folder.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use unicode_normalization::UnicodeNormalization;

/// Patterns as in a `.gitignore`, in any letter case and Unicode form.
#[derive(Debug, Clone)]
pub struct Globs {
    patterns: Vec<String>,
    matcher: Gitignore,
}

impl Globs {
    /// Fails with the index of the pattern at fault.
    pub fn new(patterns: Vec<String>) -> Result<Self, (usize, ignore::Error)> {
        let mut builder = GitignoreBuilder::new(".");
        builder.case_insensitive(true).map_err(|error| (0, error))?;
        for (index, pattern) in patterns.iter().enumerate() {
            let anchored = pattern
                .strip_prefix('.')
                .filter(|rest| rest.starts_with('/'));
            let line = folded(anchored.unwrap_or(pattern));
            builder
                .add_line(None, &line)
                .map_err(|error| (index, error))?;
        }
        let matcher = builder.build().map_err(|error| (0, error))?;
        Ok(Self { patterns, matcher })
    }

    pub fn is_empty(&self) -> bool {
        self.matcher.is_empty()
    }

    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    /// `path` is relative, with `/` between its parts.
    pub fn matches(&self, path: &str, is_dir: bool) -> bool {
        !self.is_empty()
            && (self
                .matcher
                .matched_path_or_any_parents(folded(path), is_dir))
            .is_ignore()
    }
}

impl Default for Globs {
    fn default() -> Self {
        Self {
            patterns: Vec::new(),
            matcher: Gitignore::empty(),
        }
    }
}

impl PartialEq for Globs {
    fn eq(&self, other: &Self) -> bool {
        self.patterns == other.patterns
    }
}

impl Eq for Globs {}

/// The matcher knows the other case of ASCII letters only.
fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.into();
    }
    let lower = |c: char| {
        c.to_lowercase()
            .map(move |it| if c.is_ascii() { c } else { it })
    };
    text.nfc().flat_map(lower).collect()
}

/// macOS hands out names with their accents as separate characters.
pub fn composed(name: &str) -> String {
    if name.is_ascii() {
        name.into()
    } else {
        name.nfc().collect()
    }
}
