//! Copilot CLI. It shows no prompts, so its model uses the tools.

use super::setup::{Entry, Setup, folder_in_or};

pub const SETUP: Setup = Setup {
    id: "copilot-cli",
    aliases: &["copilot"],
    program: "copilot",
    file: || Some(folder_in_or("COPILOT_HOME", ".copilot")?.join("mcp-config.json")),
    entry: |entry| match entry {
        Entry::Local(local) => local.typed("local"),
        Entry::Remote(remote) => remote.typed("http"),
    },
    ..Setup::USUAL
};
