//! The names of files and folders. No character of a path's syntax comes from a plugin.

use std::collections::HashMap;

use prompthost_core::model::{sha256, text::fold_case};

use crate::{
    clients::{native::Names, setup::SERVER},
    platform::dir,
};

/// The Agent Skills specification's limit, which is also far below any file system's.
const LENGTH: usize = 64;
const SUFFIX: usize = 6;

/// A name for each, no two of which differ only in letter case. One that needs no change keeps it.
pub fn assign<'a>(names: impl Iterator<Item = &'a str>, rules: Names) -> Vec<String> {
    let spelled = Vec::from_iter(names.map(|name| (name, spell(name, rules))));
    let mut holders = HashMap::new();
    let unchanged = spelled.iter().filter(|(name, spelling)| name == spelling);
    for (name, spelling) in unchanged.chain(&spelled) {
        holders.entry(fold_case(spelling)).or_insert(*name);
    }
    let unique = |(name, spelling): &(&str, String)| {
        if holders[&fold_case(spelling)] == *name {
            return spelling.clone();
        }
        let start = cut(spelling, longest(rules) - SUFFIX - 1);
        // From the name alone, so that it stays the same as other prompts come and go.
        format!("{start}-{}", &sha256(name)[..SUFFIX])
    };
    spelled.iter().map(unique).collect()
}

fn longest(rules: Names) -> usize {
    match rules {
        Names::Ascii(length) => length,
        _ => LENGTH,
    }
}

fn cut(name: &str, length: usize) -> &str {
    name[..name.floor_char_boundary(length)].trim_end_matches(['-', '.'])
}

fn spell(name: &str, rules: Names) -> String {
    let (name, also): (_, &[char]) = match rules {
        Names::AnyWord { .. } => (name.into(), &['.', '_']),
        Names::Ascii(_) if name.is_ascii() => (name.into(), &['.', '_']),
        _ => (deunicode::deunicode(name).to_lowercase(), &[]),
    };
    let words = name.split(|c: char| !c.is_alphanumeric() && !also.contains(&c));
    let joined = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    match (
        cut(joined.trim_start_matches(['.', '-']), longest(rules)),
        rules,
    ) {
        ("", _) => "prompt".into(),
        (name, Names::AnyWord { reserved }) if reserved.split(' ').any(|own| own == name) => {
            format!("{SERVER}.{name}")
        }
        // Such as `aux` on Windows.
        (name, _) if !dir::is_name(name) => cut(&format!("{SERVER}-{name}"), longest(rules)).into(),
        (name, _) => name.into(),
    }
}
