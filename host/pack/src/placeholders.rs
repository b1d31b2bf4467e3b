//! Finds a dialect's own placeholders in one pass. Every other byte stays as it is.

use std::collections::HashMap;

use prompthost_core::model::{Argument, Presence};
use prompthost_pack_format::Piece;

use crate::{dialect::Dialect, positional::Positional};

pub struct Syntax<'a> {
    pub dialect: Dialect,
    pub positional: &'a Positional,
    /// Names for the input's first words, as in `$issue`.
    pub names: &'a [String],
}

/// A placeholder and the number of bytes that it takes.
type Token<'a> = Option<(Piece<'a>, usize)>;

impl Syntax<'_> {
    /// The body's pieces, and the arguments that they need. `hint` describes the input.
    pub fn split<'a>(
        &self,
        body: &'a str,
        hint: Option<String>,
    ) -> (Vec<Piece<'a>>, Vec<Argument>) {
        let (mut pieces, mut inputs) = (Vec::new(), Inputs::default());
        let (mut done, mut takes_input) = (0, false);
        for at in memchr::memchr2_iter(b'$', b'{', body.as_bytes()) {
            if at < done {
                continue;
            }
            let (before, rest) = (&body[done..at], &body[at..]);
            let token = match self.dialect {
                Dialect::VsCode => inputs.token(rest),
                Dialect::Gemini => self.input(rest, "{{args}}"),
                Dialect::Fabric => self
                    .input(rest, "{{input}}")
                    .or_else(|| self.dollar(rest, at)),
                _ => self.dollar(rest, at),
            };
            // Claude Code takes any `$1` for a placeholder, so authors escape their prices.
            let is_escaped_number = matches!(self.dialect, Dialect::Markdown | Dialect::Skill)
                && before.ends_with('\\')
                && !before.ends_with("\\\\")
                && name_after_dollar(rest).is_some_and(|it| it.parse::<u32>().is_ok());
            let escaped = is_escaped_number.then_some((Piece::Text("$"), 1));
            let Some((piece, length)) = token.or(escaped) else {
                continue;
            };
            // As in Claude Code, exactly one backslash escapes.
            let can_escape = rest.starts_with('$') && self.dialect != Dialect::VsCode;
            match before.strip_suffix('\\') {
                Some(before) if can_escape && !before.ends_with('\\') => {
                    pieces.extend([Piece::Text(before), Piece::Text(&rest[..length])]);
                }
                _ => {
                    pieces.extend([Piece::Text(before), piece]);
                    takes_input = true;
                }
            }
            done = at + length;
        }
        pieces.push(Piece::Text(&body[done..]));
        if !takes_input {
            pieces.push(Piece::Appended);
        }
        if inputs.arguments.is_empty() {
            let usual = match takes_input {
                true => "The input for this prompt",
                false => "Anything to add after this prompt",
            };
            inputs.arguments.push(Argument {
                name: self.dialect.input().into(),
                description: hint.or_else(|| Some(usual.into())),
                ..Argument::default()
            });
        }
        (pieces, inputs.arguments)
    }

    fn input<'a>(&self, text: &str, token: &str) -> Token<'a> {
        let piece = Piece::Argument(self.dialect.input());
        text.starts_with(token).then_some((piece, token.len()))
    }

    fn dollar<'a>(&self, text: &'a str, offset: usize) -> Token<'a> {
        let word = |index, length, missing| Some((Piece::Word { index, missing }, length));
        if let Some(rest) = text.strip_prefix("$ARGUMENTS[") {
            let digits = leading(rest, |c| c.is_ascii_digit());
            if let (Ok(index), true) = (digits.parse(), rest[digits.len()..].starts_with(']')) {
                let length = text.len() - rest.len() + digits.len() + 1;
                return word(index, length, &text[..length]);
            }
        }
        if let Some(whole) = self.input(text, "$ARGUMENTS") {
            return Some(whole);
        }
        let name = name_after_dollar(text)?;
        let length = 1 + name.len();
        if let Some(index) = self.names.iter().position(|known| known == name) {
            return word(index as u32, length, "");
        }
        let first = self.positional.first_at(offset)?;
        let index = name.parse::<u32>().ok()?.checked_sub(first)?;
        word(index, length, &text[..length])
    }
}

/// The word after the `$` that starts `text`.
pub fn name_after_dollar(text: &str) -> Option<&str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    Some(leading(text.strip_prefix('$')?, is_word))
}

fn leading(text: &str, accepts: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !accepts(c)).unwrap_or(text.len())]
}

/// VS Code's `${input:name}` and `${input:name:hint}`, in order of first use.
#[derive(Default)]
struct Inputs {
    arguments: Vec<Argument>,
    positions: HashMap<String, usize>,
}

impl Inputs {
    fn token<'a>(&mut self, text: &'a str) -> Token<'a> {
        let rest = text.strip_prefix("${input:")?;
        // Stopping at the next opening keeps a line of unclosed ones linear.
        let end = (rest.match_indices(['}', '\n', '$']))
            .find(|&(at, mark)| mark != "$" || rest[at..].starts_with("${"))
            .filter(|&(_, mark)| mark == "}")?
            .0;
        // Published files also write `name|hint`.
        let (name, hint) = (rest[..end].split_once([':', '|'])).unwrap_or((&rest[..end], ""));
        let (name, hint) = (name.trim(), hint.trim());
        if name.is_empty() || !(name.chars()).all(|c| c.is_alphanumeric() || "_-. ".contains(c)) {
            return None;
        }
        let position = *self.positions.entry(name.into()).or_insert_with(|| {
            self.arguments.push(Argument {
                name: name.into(),
                presence: Presence::Required,
                ..Argument::default()
            });
            self.arguments.len() - 1
        });
        if !hint.is_empty() {
            (self.arguments[position].description).get_or_insert_with(|| hint.into());
        }
        Some((Piece::Argument(name), text.len() - rest.len() + end + 1))
    }
}
