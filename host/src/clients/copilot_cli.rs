//! Copilot CLI. It shows no prompts, so its model uses the tools.

use super::setup::{Entry, Setup, folder_in, home};

pub const SETUP: Setup = Setup {
    id: "copilot-cli",
    aliases: &["copilot"],
    program: "copilot",
    file: || {
        let folder = folder_in("COPILOT_HOME").or_else(|| Some(home()?.join(".copilot")));
        Some(folder?.join("mcp-config.json"))
    },
    entry: |entry| match entry {
        Entry::Local(local) => local.typed("local"),
        Entry::Remote(remote) => remote.typed("http"),
    },
    ..Setup::USUAL
};
