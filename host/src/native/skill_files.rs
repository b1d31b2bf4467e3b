//! Decides where each of a skill's files goes, if anywhere.

use std::collections::HashSet;

use prompthost_core::model::text::fold_case;

use super::item::Item;
use crate::platform::dir;

/// Settings that a client loads from the top of a skill's or a plugin's folder.
const SETTINGS: [&str; 7] = [
    "gemini-extension.json",
    "hooks.json",
    "mcp.json",
    "opencode.json",
    "plugin.json",
    "qwen-extension.json",
    "settings.json",
];

/// Markdown that a client loads at any depth, with its shell lines and file references.
const INSTRUCTIONS: [&str; 7] = [
    "agents.md",
    "agents.override.md",
    "claude.local.md",
    "claude.md",
    "gemini.md",
    "qwen.md",
    "skill.md",
];

/// Characters that macOS's older file system leaves out when it compares names.
const IGNORED: [char; 16] = [
    '\u{200c}', '\u{200d}', '\u{200e}', '\u{200f}', '\u{202a}', '\u{202b}', '\u{202c}', '\u{202d}',
    '\u{202e}', '\u{206a}', '\u{206b}', '\u{206c}', '\u{206d}', '\u{206e}', '\u{206f}', '\u{feff}',
];

#[derive(Default)]
pub struct Files<'a> {
    pub kept: Vec<(String, &'a [u8])>,
    /// Those that a client would load by itself. If the plugin is trusted, they are among `kept`.
    pub self_loading: Vec<String>,
    /// Those of them that the model may still need, and that are kept under another ending.
    pub renamed: Vec<String>,
}

pub fn sort<'a>(item: &Item<'a>, is_trusted: bool) -> Files<'a> {
    let (mut files, mut taken) = (Files::default(), HashSet::from(["skill.md".to_owned()]));
    for (path, bytes) in item.files.iter().filter(|(path, _)| is_writable(path)) {
        let (folded, mut target) = (fold(path), path.clone());
        let top = folded.split('/').next().unwrap_or_default();
        let is_markdown = folded.ends_with(".md");
        let is_setting = top == "hooks"
            || SETTINGS.contains(&top)
            || top == "agents" && (folded.ends_with(".yaml") || folded.ends_with(".yml"));
        let is_text = INSTRUCTIONS.contains(&folded.rsplit('/').next().unwrap_or_default())
            || is_markdown && matches!(top, "agents" | "commands");
        if is_setting || is_text {
            files.self_loading.push(path.clone());
        }
        if is_setting && !is_trusted {
            continue;
        }
        if is_text && !is_trusted {
            files.renamed.push(path.clone());
            target += ".txt";
        }
        if taken.insert(fold(&target)) {
            files.kept.push((target, bytes));
        }
    }
    files
}

/// The files that are left out for their names, each after its skill's name.
pub fn unwritable(item: &Item) -> Vec<String> {
    let paths = item.files.iter().filter(|(path, _)| !is_writable(path));
    Vec::from_iter(paths.map(|(path, _)| format!("{}/{path}", item.name)))
}

fn is_writable(path: &str) -> bool {
    is_safe(path) && is_safe(&path.replace(IGNORED, ""))
}

/// The same for any two paths that some file system takes for one.
fn fold(path: &str) -> String {
    fold_case(&path.replace(IGNORED, ""))
}

/// Whether a path stays below its folder on every system, leads to nothing hidden, and can be
/// written on this system.
pub fn is_safe(path: &str) -> bool {
    /// What file systems allow in a name, less room for another ending.
    const LENGTH: usize = 250;
    path.split('/').all(|part| {
        (1..=LENGTH).contains(&part.len())
            && !part.starts_with('.')
            && !part.ends_with(['.', ' '])
            && !part.contains(|c: char| c.is_control() || matches!(c, '\\' | ':'))
            && dir::is_name(part)
            && !dir::may_be_short_name(part)
    })
}
