//! The template language. Pack checks templates against this file and the runtime runs them by it.

use minijinja::{AutoEscape, Environment, Error, syntax::SyntaxConfig};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

pub fn environment<'a>() -> Result<Environment<'a>, Error> {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder()
        .trim_blocks(true)
        .lstrip_blocks(true)
        .keep_trailing_newline(true)
        .build()?;
    environment.set_syntax(syntax);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.remove_global("debug");
    Ok(environment)
}

/// The path of the bundled file that `target` names, unless it is a URI.
pub fn bundled_path(target: &str) -> Option<&str> {
    let first_segment = target.split('/').next().unwrap_or_default();
    (!first_segment.contains(':')).then(|| target.trim_start_matches("./"))
}

pub fn file_uri(scheme: &str, path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~');
    format!("{scheme}://{}", utf8_percent_encode(path, ESCAPED))
}
