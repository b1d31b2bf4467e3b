//! What is known about particular MCP clients. Each has one file here, and no other module names one.
//!
//! `tests/clients` holds these descriptions to the real programs.

pub mod claude_code;
mod claude_desktop;
mod codex;
mod copilot_cli;
mod crush;
mod cursor;
pub mod gemini_cli;
mod names;
pub mod native;
pub mod opencode;
mod quirks;
mod qwen_code;
pub mod setup;
mod vscode;
mod zed;

pub use self::quirks::{Loses, Quirks, Typing};
use self::setup::Setup;

/// The clients that `connect` can set up.
pub static SETUPS: [&Setup; 10] = [
    &claude_code::SETUP,
    &claude_desktop::SETUP,
    &codex::SETUP,
    &copilot_cli::SETUP,
    &cursor::SETUP,
    &gemini_cli::SETUP,
    &opencode::SETUP,
    &qwen_code::SETUP,
    &vscode::SETUP,
    &zed::SETUP,
];

static QUIRKY: [&Quirks; 7] = [
    &claude_code::QUIRKS,
    &crush::QUIRKS,
    &gemini_cli::QUIRKS,
    &opencode::QUIRKS,
    &qwen_code::QUIRKS,
    &vscode::QUIRKS,
    &zed::QUIRKS,
];

impl Quirks {
    /// Clients add their edition or the server's name to their own.
    pub fn of(name: &str) -> &'static Self {
        let is_named = |quirks: &&Self| {
            let rest = name.strip_prefix(quirks.name);
            rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        };
        QUIRKY.into_iter().find(is_named).unwrap_or(&Self::NONE)
    }
}
