//! What one prompt says, for someone who is choosing a prompt and has not filled it in.

use prompthost_pack_format::{Body, Entry, Piece};
use serde::Serialize;

use super::pieces::spell;
use crate::table::Table;

pub struct Wording {
    pub parts: Vec<Part>,
    /// A template may hold text that no call would give.
    pub is_template: bool,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind", content = "text", rename_all = "lowercase")]
pub enum Part {
    Text(String),
    /// Stands for something that a call fills in.
    Placeholder(String),
    /// One of a template's statements.
    Logic(String),
}

impl Wording {
    /// `name` is the one that the library declares.
    pub fn of(table: &Table, name: &str) -> Option<Self> {
        let (parts, is_template) = match table.find(Entry::Prompt, name)? {
            Body::Text(pieces) => (pieces.iter().filter_map(part).collect(), false),
            Body::Template { path, .. } => {
                let text = without_comments(table.find(Entry::Template, path)?);
                (template_parts(text.trim_start_matches('\n')), true)
            }
        };
        Some(Self { parts, is_template })
    }
}

fn part(piece: &Piece) -> Option<Part> {
    let text = spell(piece).into_owned();
    match piece {
        Piece::Appended | Piece::OtherCommands => None,
        Piece::Text(_) | Piece::File { .. } => Some(Part::Text(text)),
        Piece::Argument(_) | Piece::Word { .. } | Piece::Git(_) => Some(Part::Placeholder(text)),
    }
}

/// A pass of its own, so that no misread tag can hide where a comment starts.
fn without_comments(mut rest: &str) -> String {
    let mut kept = String::new();
    while let Some((before, comment)) = rest.split_once("{#")
        && let Some((_, after)) = comment.split_once("#}")
    {
        kept.push_str(before);
        rest = after;
    }
    kept + rest
}

/// Only for colouring, so it need not know of strings and raw blocks.
fn template_parts(text: &str) -> Vec<Part> {
    let (mut parts, mut done) = (Vec::new(), 0);
    for (start, _) in text.match_indices('{') {
        let (closer, tag): (_, fn(String) -> Part) = match text.as_bytes().get(start + 1) {
            _ if start < done => continue,
            Some(b'{') => ("}}", Part::Placeholder),
            Some(b'%') => ("%}", Part::Logic),
            _ => continue,
        };
        let Some(length) = text[start..].find(closer) else {
            break;
        };
        let end = start + length + closer.len();
        parts.extend([
            Part::Text(text[done..start].into()),
            tag(text[start..end].into()),
        ]);
        done = end;
    }
    parts.push(Part::Text(text[done..].into()));
    parts.retain(|part| !matches!(part, Part::Text(text) if text.is_empty()));
    parts
}

#[cfg(test)]
mod tests {
    use super::{Part::*, *};

    #[test]
    fn a_template_is_split_at_its_tags_and_loses_its_comments() {
        let text = without_comments("é{# a }} #}{% if a %}{ {{ a }}{#b#} ${#c} {{");
        let expected = [
            Text("é".into()),
            Logic("{% if a %}".into()),
            Text("{ ".into()),
            Placeholder("{{ a }}".into()),
            Text(" ${#c} {{".into()),
        ];
        assert_eq!(template_parts(&text), expected);
    }
}
