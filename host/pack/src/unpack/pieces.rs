//! The text of a prompt that is no template, and what its placeholders do.

use std::{borrow::Cow, collections::HashSet};

use prompthost_pack_format::Piece;

use crate::{dialect::Dialect, placeholders::name_after_dollar};

/// The table does not keep how a placeholder was written, so each gets its usual spelling.
pub fn spell<'a>(piece: &Piece<'a>) -> Cow<'a, str> {
    match *piece {
        Piece::Text(text) | Piece::Git(text) | Piece::File { written: text, .. } => text.into(),
        Piece::Argument(name) if name == Dialect::Markdown.input() => "$ARGUMENTS".into(),
        Piece::Argument(name) if name == Dialect::Gemini.input() => "{{args}}".into(),
        Piece::Argument(name) if name == Dialect::Fabric.input() => "{{input}}".into(),
        Piece::Argument(name) => format!("${{input:{name}}}").into(),
        Piece::Word { index, missing: "" } => format!("$ARGUMENTS[{index}]").into(),
        Piece::Word { missing, .. } => missing.into(),
        Piece::Appended | Piece::OtherCommands => "".into(),
    }
}

/// Whether `body` holds the text of these pieces and no other.
pub fn are_written_as(pieces: &[Piece], body: &str) -> bool {
    let rest = pieces.iter().try_fold(body, |rest, piece| match piece {
        Piece::Word { missing: "", .. } if !rest.starts_with("$ARGUMENTS[") => {
            rest.get(1 + name_after_dollar(rest)?.len()..)
        }
        _ => {
            let text = spell(piece);
            let unescaped = rest.strip_prefix('\\').filter(|_| text.starts_with('$'));
            unescaped.unwrap_or(rest).strip_prefix(&*text)
        }
    });
    rest == Some("")
}

/// The same text may be live in one file and plain in another, so the text alone does not tell.
pub fn effects(pieces: &[Piece]) -> Vec<String> {
    let effects = pieces.iter().filter_map(|piece| {
        let text = spell(piece);
        Some(match piece {
            Piece::Text(_) => return None,
            Piece::Argument(_) => format!("fills in {text:?}"),
            Piece::Word { index, .. } => {
                let number = u64::from(*index) + 1;
                format!("fills in {text:?} with word {number} of the typed text")
            }
            Piece::Appended => "appends the typed text".into(),
            Piece::Git(_) => format!("asks git for {text:?}"),
            Piece::File { path, .. } => format!("attaches the project's file {path:?}"),
            Piece::OtherCommands => "leaves shell lines for the model to run".into(),
        })
    });
    let mut seen = HashSet::new();
    effects.filter(|it| seen.insert(it.clone())).collect()
}
