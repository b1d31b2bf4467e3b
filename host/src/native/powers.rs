//! What a plugin's files would make a client do, if they were written as they are.

use std::sync::LazyLock;

use prompthost_core::model::text::{escape_line, quoted, shortened};
use regex::Regex;

use super::{item::Item, render::steers_client, skill_files};

/// Each as the end of a sentence about the item.
pub fn of(item: &Item) -> Vec<String> {
    static ACTIVE: LazyLock<Regex> = LazyLock::new(|| {
        let shell = r"!`[^`]+`|!\{[^}]*\}|```!\s[^`]*```";
        let file = r"@\{[^}]*\}|(?:^|[ \t\n(])@[^\s`,]*[./][A-Za-z0-9_./-]*[A-Za-z0-9]";
        Regex::new(&format!("(?<shell>{shell})|{file}")).expect("it is valid")
    });
    let text = String::from_iter(item.literals());
    let in_text = ACTIVE.captures_iter(&text).map(|found| {
        let verb = if found.name("shell").is_some() {
            "runs"
        } else {
            "reads"
        };
        format!(
            "{verb} {}",
            quoted(found[0].trim_start_matches([' ', '\t', '\n', '(']))
        )
    });
    let keys = item
        .front_matter
        .iter()
        .filter(|(key, _)| steers_client(key));
    let keys = keys.map(|(key, value)| {
        format!(
            "sets `{key}` to {}",
            escape_line(&shortened(&value.to_string(), 400))
        )
    });
    let files = skill_files::sort(item, true).self_loading.into_iter();
    let files = files.map(|path| format!("has the client load {}", quoted(&path)));
    in_text.chain(keys).chain(files).collect()
}
