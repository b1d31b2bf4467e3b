//! What the names of files and folders say about their part in a repository.

use crate::{
    dialect::{Dialect, split, without_suffix},
    front_matter::Document,
    report::Topic,
    source::Source,
};

/// Whether a path leads through a folder of things that are not the library's own prompts.
pub fn is_aside(path: &str) -> bool {
    const FOLDERS: [&str; 21] = [
        "__tests__",
        "agents",
        "chatmodes",
        "doc",
        "docs",
        "documentation",
        "example",
        "examples",
        "fixtures",
        "hooks",
        "instructions",
        "node_modules",
        "plans",
        "rules",
        "specs",
        "subagents",
        "test",
        "testdata",
        "tests",
        "vendor",
        "website",
    ];
    let mut folders = split(path).0.split('/');
    folders.any(|folder| FOLDERS.iter().any(|it| it.eq_ignore_ascii_case(folder)))
}

/// What a file is whose name alone says that it is no command.
pub fn by_name(path: &str) -> Option<Topic> {
    const INSTRUCTIONS: [&str; 6] = [
        "AGENTS.md",
        "CLAUDE.md",
        "CLAUDE.local.md",
        "GEMINI.md",
        "QWEN.md",
        "copilot-instructions.md",
    ];
    let has_suffix = |suffix| without_suffix(path, suffix).is_some();
    if has_suffix(".agent.md") || has_suffix(".chatmode.md") {
        Some(Topic::Agent)
    } else if has_suffix(".instructions.md") || INSTRUCTIONS.contains(&split(path).1) {
        Some(Topic::Instructions)
    } else {
        None
    }
}

/// What a file is that lies outside the library's commands and skills.
pub fn by_folder(path: &str) -> Topic {
    let topic = |folder: &str| match folder {
        "agents" | "subagents" | "chatmodes" => Some(Topic::Agent),
        "instructions" | "rules" => Some(Topic::Instructions),
        _ => None,
    };
    let found = split(path).0.split('/').find_map(topic);
    found.unwrap_or(Topic::Document)
}

/// Such as `ROADMAP.md`.
pub fn is_in_capitals(stem: &str) -> bool {
    stem.contains(char::is_uppercase) && !stem.contains(char::is_lowercase)
}

/// Whether a file says by itself that it is a prompt, wherever it lies.
pub fn declares_itself(source: &Source, dialect: Dialect) -> bool {
    let Ok(text) = source.text() else {
        return false;
    };
    let has_key = |document: Document| {
        let keys = ["argument-hint", "arguments", "template"];
        keys.iter().any(|key| document.field(key).is_some())
    };
    // A page about commands has the placeholder only in code.
    let mut prose = text.split('`').step_by(2);
    match dialect {
        Dialect::VsCode => true,
        Dialect::Gemini => text.contains("{{args}}"),
        _ => {
            prose.any(|it| it.contains("$ARGUMENTS"))
                || Document::parse(&source.path, &text).is_ok_and(has_key)
        }
    }
}
