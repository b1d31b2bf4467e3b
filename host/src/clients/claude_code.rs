//! Claude Code.
//!
//! It splits the typed text as a shell does, sends a word for each listed argument and drops the
//! rest. It also gives the model the whole text, and just before the request it runs a hook, which
//! can hand us that text. It runs nothing that it finds in a prompt.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{
    names::NameRules,
    native::{Commands, Format, Names, Native, Place, Syntax},
    quirks::{Loses, Quirks, Typing},
    setup::{Entry, Hook, SERVER, Setup, Variables, folder_in, folder_in_or, home},
};

pub const QUIRKS: Quirks = Quirks {
    name: "claude-code",
    typing: Typing::Words,
    loses: Loses::Roles,
    names: Some(NameRules::OneWord { reserved: "" }),
};

/// Where the model finds the client's own copy of the typed text.
pub const TYPED_TEXT: &str = "the text in <command-args> above";

/// The unlisted tool that the hook calls, with `command` and `text`.
pub const HOOK_TOOL: &str = "hold_typed_text";

/// Without this in a tool's `_meta`, the model must search for the tool before it can call it.
pub const ALWAYS_LOAD: &str = "anthropic/alwaysLoad";

/// Tells one person's installation from another's, where they are the same caller.
pub const INSTALLATION_HEADER: &str = "x-prompthost-installation";

/// Whether the hook's `command`, such as `mcp__prompthost__review`, is that of a prompt.
pub fn is_command_of(command: &str, prompt: &str) -> bool {
    let server = command
        .strip_suffix(prompt)
        .and_then(|it| it.strip_suffix("__"));
    server.is_some_and(|it| it.starts_with("mcp__"))
}

/// Whether `text` can have given `words`, when `slots` arguments were listed. Quotes and
/// backslashes are ignored, so that this does not depend on how exactly the client splits.
pub fn agrees(text: &str, words: &[&str], slots: usize) -> bool {
    fn bare(text: &str) -> impl Iterator<Item = String> {
        let words = text.split_whitespace();
        let words = words.map(|word| word.replace(['"', '\'', '\\'], ""));
        words.filter(|word| !word.is_empty())
    }
    let mut typed = bare(text);
    let mut sent = words.iter().flat_map(|word| bare(word));
    sent.all(|word| typed.next() == Some(word)) && (words.len() == slots || typed.next().is_none())
}

/// How many skills it takes from one server.
pub const MCP_SKILLS: usize = 100;

const NATIVE: Native = Native {
    skills: &Place {
        user: || Some(folder()?.join("skills")),
        project: ".claude/skills",
    },
    own_skills: &[],
    commands: Some(&Commands {
        place: Place {
            user: || Some(folder()?.join("commands")),
            project: ".claude/commands",
        },
        format: Format::Markdown,
        syntax: Syntax {
            is_exact: true,
            has_words: true,
            ..Syntax::SKILL
        },
        names: Names::AnyWord { reserved: "" },
    }),
};

pub const SETUP: Setup = Setup {
    id: "claude-code",
    title: "Claude Code",
    aliases: &["claude"],
    program: "claude",
    usual_file: "~/.claude.json",
    file: || {
        Some(
            folder_in(FOLDER_VARIABLE)
                .or_else(home)?
                .join(".claude.json"),
        )
    },
    folder: Some(folder),
    servers: "mcpServers",
    variables: Variables::Written("${", "}"),
    entry: |entry| match entry {
        Entry::Local(local) => local.typed("stdio"),
        Entry::Remote(remote) => remote.typed("http"),
    },
    hook: Some(Hook {
        file: || Some(folder()?.join("settings.json")),
        list: ["hooks", "UserPromptExpansion"],
        item: hook,
        is_ours: |item| {
            item["hooks"][0]["tool"] == HOOK_TOOL && item["hooks"][0]["server"] == SERVER
        },
        header: INSTALLATION_HEADER,
    }),
    command: Some(add_command),
    native: Some(NATIVE),
};

const FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";

fn folder() -> Option<PathBuf> {
    folder_in_or(FOLDER_VARIABLE, ".claude")
}

/// A hook of this type starts no shell, so the typed text is never parsed.
fn hook() -> Value {
    json!({
        "matcher": format!("^mcp__{SERVER}__"),
        "hooks": [{
            "type": "mcp_tool",
            "server": SERVER,
            "tool": HOOK_TOOL,
            "input": { "command": "${command_name}", "text": "${command_args}" },
        }],
    })
}

fn add_command(entry: &Entry) -> Vec<String> {
    let mut words = Vec::from(["claude", "mcp", "add", "--scope", "user"].map(String::from));
    match entry {
        Entry::Local(local) => {
            // `--env` takes any number of values, so another option must end them.
            for (name, value) in &local.env {
                words.extend(["--env".into(), format!("{name}={value}")]);
            }
            words.extend(["--transport", "stdio", SERVER, "--", &local.command].map(String::from));
            words.extend(local.args.iter().cloned());
        }
        Entry::Remote(remote) => {
            words.extend(["--transport", "http", SERVER, &remote.url].map(String::from));
            for (name, value) in &remote.headers {
                words.extend(["--header".into(), format!("{name}: {value}")]);
            }
        }
    }
    words
}
