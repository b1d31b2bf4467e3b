//! What git leaves in a file whose merge was never finished.

use std::sync::LazyLock;

use prompthost_core::model::text::quoted;
use regex::Regex;

use super::text::{Text, regex};
use crate::report::Remark;

pub fn find(text: &Text) -> Vec<Remark> {
    // `=======` alone also underlines a heading, and `>>>>>>>` with no label is a deep quotation.
    static MARKER: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^(?:<{7}(?: .*)?|>{7} .*)$"));
    static SUBJECT: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i-u)conflict"));
    // Git marks conflicts within code too, so only a text about them may show one.
    let is_example = std::cell::LazyCell::new(|| SUBJECT.is_match(text.content));
    let markers = MARKER.find_iter(text.content);
    let mut is_open = false;
    let markers = markers
        .filter(|it| !(text.is_code(it.start()) && *is_example))
        .filter(|it| {
            let opens = it.as_str().starts_with('<');
            !std::mem::replace(&mut is_open, opens) || opens
        });
    text.remarks(markers.map(|it| {
        let message = format!("{} marks a merge conflict", quoted(it.as_str()));
        (it.start(), message)
    }))
}
