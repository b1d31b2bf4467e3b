//! Embeds that can never be read, in whichever branch of a template they lie.

use minijinja::machinery::{Token, tokenize};
use prompthost_core::{
    model::text::quoted,
    uri_template::{has_scheme, scheme},
};
use prompthost_pack_format::jinja::environment;

use crate::{
    library::Library,
    report::{MANIFEST, Remark},
};

/// Reads tokens, so that it also sees the start of a target that is joined from parts.
pub fn unserved(path: &str, template: &str, library: &Library) -> Vec<Remark> {
    let Ok(environment) = environment() else {
        return Vec::new();
    };
    let tokens = tokenize(template, false, environment.syntax().clone());
    let tokens = Vec::from_iter(tokens.map_while(Result::ok));
    let found = tokens.array_windows().filter_map(|window| {
        let [
            (before, _),
            (Token::Ident("embed"), span),
            (Token::ParenOpen, _),
            (first, _),
        ] = window
        else {
            return None;
        };
        let target = match (before, first) {
            (Token::Dot, _) => return None,
            (_, Token::Str(text)) => text,
            (_, Token::String(text)) => &**text,
            _ => return None,
        };
        let message = format!(
            "{} cannot be embedded: {}",
            quoted(target),
            why(target, library)?
        );
        Some(Remark::at(path, span.start_line as usize, message))
    });
    found.collect()
}

fn why(target: &str, library: &Library) -> Option<String> {
    let scheme = has_scheme(target).then(|| scheme(target).to_ascii_lowercase())?;
    if matches!(&*scheme, "http" | "https") {
        return Some(
            "`embed` reads a plugin's resource, not the web; use `fetch` or `link`".into(),
        );
    }
    let may_be_served = scheme == library.name || scheme == "skill" || !library.embeds.is_empty();
    (!may_be_served)
        .then(|| format!("it is not this library's, and {MANIFEST} names no plugin under `embeds`"))
}
