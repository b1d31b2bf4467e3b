//! Checks the URLs that templates fetch and the git commands that they give.

use minijinja::{
    Environment,
    machinery::{Token, tokenize},
};
use prompthost_core::model::text::quoted;
use prompthost_pack_format::{address, git_line::GitLine};

use crate::{outside::Outside, report::Remark};

/// The runtime's functions whose first argument is a quoted text, with a `{}` for each further one.
pub const FUNCTIONS: [&str; 3] = ["fetch", "fetch_json", "git"];

/// Reads tokens, since compiled code does not show where one argument ends and the next begins.
pub fn check(
    path: &str,
    text: &str,
    called: &[&str],
    environment: &Environment,
    outside: &Outside,
) -> Result<(), Remark> {
    let tokens = tokenize(text, false, environment.syntax().clone());
    let tokens = Vec::from_iter(tokens.map_while(Result::ok));
    for (at, window) in tokens.windows(3).enumerate() {
        let [
            (before, _),
            (Token::Ident(name), span),
            (Token::ParenOpen, _),
        ] = window
        else {
            continue;
        };
        if !called.contains(name) || matches!(before, Token::Dot) {
            continue;
        }
        let arguments = tokens[at + 3..].iter().map(|(token, _)| token);
        check_call(name, arguments, outside)
            .map_err(|why| Remark::at(path, span.start_line as usize, why))?;
    }
    Ok(())
}

fn check_call<'a>(
    name: &str,
    mut tokens: impl Iterator<Item = &'a Token<'a>>,
    outside: &Outside,
) -> Result<(), String> {
    let (first, next) = (tokens.next(), tokens.next());
    let written = match (first, next) {
        (Some(Token::Str(text)), Some(Token::Comma | Token::ParenClose)) => text,
        (Some(Token::String(text)), Some(Token::Comma | Token::ParenClose)) => &**text,
        _ => {
            return Err(format!(
                "`{name}` takes one quoted text, with `{{}}` where a value goes, and then those values"
            ));
        }
    };
    let (mut values, mut depth, mut is_start) = (0, 0, true);
    for token in tokens.take_while(|_| matches!(next, Some(Token::Comma))) {
        match token {
            Token::ParenClose if depth == 0 => break,
            Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => depth += 1,
            Token::ParenClose | Token::BracketClose | Token::BraceClose => depth -= 1,
            _ => {}
        }
        values += usize::from(is_start);
        is_start = depth == 0 && matches!(token, Token::Comma);
    }
    let places = address::values_in(written);
    if places != values {
        return Err(format!(
            "{} has {places} `{{}}`, but `{name}` is given {values} for them",
            quoted(written)
        ));
    }
    if name != "git" {
        return outside.check_url(written);
    }
    GitLine::parse(written, &vec!["1".into(); values]).map(drop).ok_or_else(|| {
        format!(
            "{} is none of the read-only forms of `status`, `diff`, `log`, `show`, `branch` and \
             `rev-parse` that docs/context.md lists",
            quoted(written)
        )
    })
}
