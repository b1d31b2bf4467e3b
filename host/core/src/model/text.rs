//! Comparing and showing text that other people wrote.

use std::borrow::Cow;

use bytesize::ByteSize;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// The form in which letter case and Unicode composition no longer matter.
pub fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Upper case first, so that `ß` meets `SS` and the two lower-case sigmas meet.
    text.nfkd()
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .nfkd()
        .collect()
}

/// Like [`fold_case`], and without accents.
pub fn fold_accents(text: &str) -> String {
    let mut folded = fold_case(text);
    if !folded.is_ascii() {
        folded.retain(|c| !is_combining_mark(c));
    }
    folded
}

/// Escapes whatever could steer a terminal or start a new line of a log.
pub fn escape_line(text: &str) -> Cow<'_, str> {
    escape(text, steers_terminal)
}

/// Like [`escape_line`], but keeps line breaks and tabs.
pub fn escape_block(text: &str) -> Cow<'_, str> {
    escape(text, |c| steers_terminal(c) && !matches!(c, '\n' | '\t'))
}

fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, unsafe_char: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&unsafe_char) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if unsafe_char(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

/// Quotes a value for an error message, cut short so that a huge one is not echoed whole.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 200;
    format!("\"{}\"", escape_line(&shortened(text, SHOWN)))
}

/// The first `chars` characters, and an ellipsis if there were more.
pub fn shortened(text: &str, chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// The candidate that `typed` is most likely a slip for.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing costs the product of the lengths, and nobody mistypes anything longer.
    if typed.len() > 200 {
        return None;
    }
    let typed = fold_accents(typed);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= 400)
        .map(|candidate| {
            (
                strsim::jaro_winkler(&typed, &fold_accents(candidate)),
                candidate,
            )
        })
        .filter(|(score, _)| *score > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// Up to a screenful of items for an error message.
pub fn some_of(items: impl ExactSizeIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 30;
    let left_out = items.len().saturating_sub(SHOWN);
    let shown: Vec<_> = items
        .take(SHOWN)
        .map(|item| escape_line(&shortened(item.as_ref(), 200)).into_owned())
        .collect();
    let shown = shown.join(", ");
    if left_out == 0 {
        shown
    } else {
        format!("{shown} and {left_out} more")
    }
}

/// A size as the config spells it: `128 MiB`.
pub fn in_units(bytes: usize) -> String {
    ByteSize(bytes as u64)
        .display()
        .iec()
        .to_string()
        .replace(".0 ", " ")
}

/// Such as `1 file` or `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The fix for a line that does not parse, if it has characters that only look like the right ones.
pub fn mistyped(line: &str) -> Option<&'static str> {
    if line.contains(['“', '”', '‘', '’']) {
        Some("replace the curly quotes with straight ones")
    } else if line.contains(['\u{a0}', '\u{202f}', '\u{3000}']) {
        Some("replace the no-break or wide spaces with plain ones")
    } else {
        None
    }
}

/// Whether these bytes are what Git LFS leaves in place of a file that it has not fetched.
pub fn is_lfs_pointer(bytes: &[u8]) -> bool {
    // Its specification keeps a pointer below this size.
    bytes.len() < 1024 && bytes.starts_with(b"version https://git-lfs.github.com/spec/")
}
