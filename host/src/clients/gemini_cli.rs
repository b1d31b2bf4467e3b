//! Gemini CLI.
//!
//! It uses only a prompt's first message, and only if that is text. It runs nothing that it finds
//! there, and renames a prompt that clashes with a command of its own. Before we see the typed
//! text, it has dropped double quotes, backslashes, line breaks and any unlisted `--name=value`.

use super::{
    quirks::{Loses, Quirks, Typing},
    setup::{Entry, Setup, folder_in, home},
};

pub const QUIRKS: Quirks = Quirks {
    name: "gemini-cli-mcp-client",
    typing: Typing::RequiredArgument,
    loses: Loses::AllButTextByDefault,
    names: None,
};

/// It adds this to every tool's schema for its own use, and sends it on to the server.
pub const ADDED_TOOL_PARAMETER: &str = "wait_for_previous";

pub const SETUP: Setup = Setup {
    id: "gemini-cli",
    aliases: &["gemini"],
    program: "gemini",
    file: || {
        Some(
            folder_in("GEMINI_CLI_HOME")
                .or_else(home)?
                .join(".gemini/settings.json"),
        )
    },
    entry: |entry| match entry {
        Entry::Local(local) => local.plain(),
        Entry::Remote(remote) => remote.under("httpUrl"),
    },
    ..Setup::USUAL
};
