//! Remembers what the config's `${VAR}`s stood for, so that no message shows it.

use std::{borrow::Cow, cmp::Reverse};

use parking_lot::RwLock;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use regex::{Captures, Regex};

/// A shorter value, such as a version's digit, occurs everywhere by chance.
const SHORTEST: usize = 4;

struct Known {
    /// Names and values, the longest value first.
    variables: Vec<(String, String)>,
    /// A group for each.
    pattern: Option<Regex>,
}

static KNOWN: RwLock<Known> = RwLock::new(Known {
    variables: Vec::new(),
    pattern: None,
});

pub fn remember(name: &str, value: &str) {
    let (mut known, value) = (KNOWN.write(), value.trim());
    if value.len() >= SHORTEST && known.variables.iter().all(|(it, _)| it != name) {
        known.variables.push((name.into(), value.into()));
        known
            .variables
            .sort_by_key(|(_, value)| Reverse(value.len()));
        known.pattern = None;
    }
}

/// The values that occur in `text`.
pub fn values_in(text: &str) -> Vec<String> {
    let known = KNOWN.read();
    let values = known.variables.iter().map(|(_, value)| value);
    values
        .filter(|value| text.contains(*value))
        .cloned()
        .collect()
}

/// `text` with `${NAME}` for each value, also as a URL would respell it.
pub fn conceal(text: &str) -> Cow<'_, str> {
    let mut known = KNOWN.upgradable_read();
    if known.variables.is_empty() {
        return text.into();
    }
    if known.pattern.is_none() {
        let groups = Vec::from_iter(known.variables.iter().map(|(_, value)| group(value)));
        let pattern = regex::RegexBuilder::new(&groups.join("|"))
            .size_limit(usize::MAX)
            .build();
        known.with_upgraded(|known| known.pattern = pattern.ok());
    }
    let Some(pattern) = &known.pattern else {
        return "(a message that may hold a secret)".into();
    };
    pattern.replace_all(text, |found: &Captures| {
        let mut named = found.iter().skip(1).zip(&known.variables);
        let name = named.find_map(|(group, (name, _))| group.map(|_| name.as_str()));
        format!("${{{}}}", name.unwrap_or_default())
    })
}

fn group(value: &str) -> String {
    let spellings = |c: char| {
        let (plain, mut bytes) = (regex::escape(&c.to_string()), [0; 4]);
        match c.is_ascii_alphanumeric() {
            true => plain,
            false => {
                let escaped = utf8_percent_encode(c.encode_utf8(&mut bytes), NON_ALPHANUMERIC);
                format!(
                    "(?:{plain}|{escaped}|{})",
                    regex::escape(&c.escape_debug().to_string())
                )
            }
        }
    };
    format!("((?i:{}))", String::from_iter(value.chars().map(spellings)))
}
