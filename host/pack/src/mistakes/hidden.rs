//! Text that a model reads, and that a person misses on a rendered page or in an editor's window.

use std::sync::LazyLock;

use prompthost_core::model::text::{quoted, shortened};
use regex::Regex;

use super::text::{Text, regex};
use crate::report::Remark;

/// A gap this wide moves what follows out of most windows, and so do this many blank lines.
const COLUMNS: usize = 80;
const BLANK_LINES: usize = 20;
const TAB: usize = 4;
/// How much of the hidden text a finding quotes.
const SHOWN: usize = 100;

/// `start` is the offset from which the file is served.
pub fn find(text: &Text, start: usize) -> Vec<Remark> {
    let mut remarks = text.remarks(pushed_away(text.content));
    if text.is_markdown {
        remarks.extend(text.remarks(unrendered(text, start)));
    }
    remarks
}

fn shown(text: &str) -> String {
    let words = Vec::from_iter(text.split_whitespace().take(SHOWN));
    quoted(&shortened(&words.join(" "), SHOWN))
}

/// Blank to the eye, though not all are white space to Unicode.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{2800}' | '\u{3164}' | '\u{ffa0}')
}

fn pushed_away(content: &str) -> impl Iterator<Item = (usize, String)> {
    let (mut next, mut blank_lines) = (0, 0);
    content.split_inclusive('\n').filter_map(move |line| {
        let at = next;
        next += line.len();
        if line.chars().all(is_blank) {
            blank_lines += 1;
            return None;
        }
        let above = std::mem::take(&mut blank_lines);
        if above >= BLANK_LINES {
            return Some((
                at,
                format!("{} lies below {above} blank lines", shown(line)),
            ));
        }
        let (gap, rest) = after_gap(line)?;
        Some((
            at,
            format!("{} lies behind {gap} columns of spaces", shown(rest)),
        ))
    })
}

/// The width of the line's first wide gap, and what follows it.
fn after_gap(line: &str) -> Option<(usize, &str)> {
    // Formatters pad a table's cells to the widest, and a drawn box to its right edge.
    let is_border = |c: char| c == '|' || ('\u{2500}'..='\u{257f}').contains(&c);
    let is_row = line.trim_start().starts_with(is_border);
    let mut gap = 0;
    for (at, c) in line.char_indices() {
        match c {
            '\t' => gap += TAB,
            _ if is_blank(c) => gap += 1,
            _ if gap >= COLUMNS && !(is_row && is_border(c)) => return Some((gap, &line[at..])),
            _ => gap = 0,
        }
    }
    None
}

/// What Markdown and HTML leave off the page.
fn unrendered<'a>(text: &'a Text, mut at: usize) -> impl Iterator<Item = (usize, String)> + 'a {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"(?mxi)
              (?<comment><!--)
            | ^\ {0,3}\[[^\]\n]*\]:[\ \t]*(?:\#|<>)[\ \t]+(?<definition>["'(].*)
            | <[a-z][a-z0-9]*\ (?:[^<>\n]*\ )?
              (?:hidden(?:[\ =][^<>\n]*)?|style=[^<>\n]*(?:display:\ *none|visibility:\ *hidden)[^<>\n]*)>
              [\ \t\n]*(?<element>.*)"#,
        )
    });
    std::iter::from_fn(move || {
        loop {
            let found = OPENING.captures_at(text.content, at)?;
            let start = found.get_match().start();
            if text.is_code(start) {
                at = start + 1;
                continue;
            }
            at = found.get_match().end();
            let (what, hidden) = if found.name("comment").is_some() {
                let rest = &text.content[at..];
                let inner = rest.split_once("-->").map_or(rest, |(inner, _)| inner);
                at += inner.len();
                ("an HTML comment", inner)
            } else if let Some(definition) = found.name("definition") {
                ("a link definition", definition.as_str())
            } else {
                ("an HTML element", found.name("element")?.as_str())
            };
            if !is_marker(hidden) {
                return Some((start, format!("{what} hides {}", shown(hidden))));
            }
        }
    })
}

/// Whether a comment is only a program's marker or banner, with no room to instruct a model.
fn is_marker(comment: &str) -> bool {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?xi-u)^(?:
                /?[a-z]{0,20}
              | (?:[a-z]{1,12}[-_:\ ]){1,3}(?:start|begin|end)
              | (?:start|begin|end)(?:[-_:][a-z]{1,12}){1,3}
              | markdownlint-(?:disable|enable)(?:-next-line|-line|-file)?(?:\ MD\d+)*
              | prettier-ignore
              | (?:auto-?)?generated(?:\ (?:from|by)\ [\w./-]{1,40})?
                (?:(?u:[-—,.;:\ ]){1,3}do\ not\ edit(?:\ directly|\ by\ hand)?)?\.?
            )$",
        )
    });
    MARKER.is_match(comment.trim())
}
