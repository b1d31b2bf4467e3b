//! Claude Desktop.

use super::setup::{Entry, Setup, Variables};

pub const SETUP: Setup = Setup {
    id: "claude-desktop",
    title: "Claude Desktop",
    program: "claude-desktop",
    usual_file: "claude_desktop_config.json",
    file: || Some(dirs::config_dir()?.join("Claude/claude_desktop_config.json")),
    variables: Variables::FilledIn,
    entry: |entry| match entry {
        Entry::Local(local) => local.plain(),
        Entry::Remote(_) => {
            Err("takes no URL in its config file; add it under Settings > Connectors")
        }
    },
    ..Setup::USUAL
};
