//! Fills in the placeholders that pack found. Values are never scanned for more.

use crate::Piece;

pub fn render(pieces: &[Piece], values: &[(String, String)]) -> String {
    let only = values.first().map_or("", |(_, value)| value.as_str());
    let mut text = String::new();
    for piece in pieces {
        let part = match *piece {
            Piece::Argument(name) => {
                let given = values.iter().find(|(given, _)| given == name);
                given.map_or("", |(_, value)| value)
            }
            Piece::Word { index, missing } => words(only).nth(index as usize).unwrap_or(missing),
            Piece::Appended if only.is_empty() => continue,
            Piece::Appended => {
                text.push_str(if text.ends_with('\n') { "\n" } else { "\n\n" });
                only
            }
            _ => piece.text().unwrap_or_default(),
        };
        text.push_str(part);
    }
    text
}

/// Splits at white space outside quotes. Only a quote that starts a word and is closed counts,
/// because people type sentences with apostrophes.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let word;
        (word, rest) = quoted(rest)
            .or_else(|| rest.split_once(char::is_whitespace))
            .or((!rest.is_empty()).then_some((rest, "")))?;
        Some(word)
    })
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let inside = &text[1..];
    inside
        .match_indices(quote)
        .map(|(at, _)| (&inside[..at], &inside[at + 1..]))
        .find(|(_, after)| after.chars().next().is_none_or(char::is_whitespace))
}
