//! Keeps a plugin's text from being run, read or filled in by a client. No client's files have
//! escapes that the others know, so each pattern is broken up with a character that has no width.

use std::{borrow::Cow, sync::LazyLock};

use regex::{Captures, Regex};

use crate::clients::{
    native::Syntax,
    opencode::{self, WORD_JOINER, ZERO_WIDTH_SPACE},
};

/// Follows a text in which something was broken up.
pub const NOTICE: &str = "(Some signs above are followed by a zero-width character. Leave it out of anything that you copy.)";

pub fn text<'a>(text: &'a str, syntax: &Syntax) -> Cow<'a, str> {
    // Shell lines, and the references to files, variables and typed text that have brackets.
    static ACTIVE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"![`{]|@\{|\{(?:\{args\}\}|file:|env:)|#(?:file|tool):|(?:```|~~~)!+")
            .expect("it is valid")
    });
    let broken = ACTIVE.replace_all(text, |found: &Captures| {
        let found = &found[0];
        match found.ends_with('!') {
            // The `!` of a fence may start the next pattern too.
            true => found.replace('!', &format!("{WORD_JOINER}!{WORD_JOINER}")),
            false => [&found[..1], WORD_JOINER, &found[1..]].concat(),
        }
    });
    let escaped = match (syntax.fills_in_dollars, syntax.reads_at_files) {
        (true, _) => opencode::escape(&broken),
        (false, true) => opencode::escape_files(&broken),
        (false, false) => return broken,
    };
    match escaped {
        Cow::Owned(escaped) => escaped.into(),
        Cow::Borrowed(_) => broken,
    }
}

/// What must stand between `before` and a placeholder, so that neither the placeholder nor the
/// typed text, which may be empty, completes a pattern with it.
pub fn before_placeholder(before: &str) -> &'static str {
    match before.chars().next_back() {
        Some('@') => ZERO_WIDTH_SPACE,
        Some('!' | '\\') => WORD_JOINER,
        _ => "",
    }
}

pub fn after_placeholder(after: &str) -> &'static str {
    let may_end_a_fence = after.trim_start_matches(['`', '~']).starts_with('!')
        && after.trim_start_matches(['`', '~', '!']).contains("```");
    if may_end_a_fence || after.starts_with('[') {
        WORD_JOINER
    } else {
        ""
    }
}

/// A value for front matter.
pub fn line(value: &str) -> String {
    /// The Agent Skills specification's limit for a description. JavaScript counts in UTF-16.
    const LENGTH: usize = 1024;
    let words = value.split(|c: char| c.is_whitespace() || c.is_control());
    let line = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
    let (line, mut length) = (text(&line, &Syntax::WITHOUT_DOLLARS), 0);
    let fits = |c: &char| {
        length += c.len_utf16();
        length <= LENGTH
    };
    line.chars().take_while(fits).collect()
}
