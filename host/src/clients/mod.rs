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
pub mod opencode;
mod qwen_code;
pub mod setup;
mod vscode;
mod zed;

pub use self::names::NameRules;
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

/// How a client departs from MCP in what it does with prompts.
#[derive(Debug)]
pub struct Quirks {
    /// What the name in its handshake starts with.
    pub name: &'static str,
    pub typing: Typing,
    pub loses: Loses,
    /// Absent if it can call a prompt of any name.
    pub names: Option<NameRules>,
}

impl Quirks {
    pub const NONE: Self = Self {
        name: "",
        typing: Typing::ByName,
        loses: Loses::Nothing,
        names: None,
    };

    /// Clients add their edition or the server's name to their own.
    pub fn of(name: &str) -> &'static Self {
        let is_named = |quirks: &&Self| {
            let rest = name.strip_prefix(quirks.name);
            rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        };
        QUIRKY.into_iter().find(is_named).unwrap_or(&Self::NONE)
    }

    /// Whether it is listed the prompts as they are.
    pub fn lists_plainly(&self) -> bool {
        self.typing == Typing::ByName && self.names.is_none()
    }
}

/// What a client does with the text after a slash command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Typing {
    /// Asks for each argument, and sends it whole.
    ByName,
    /// Gives each listed argument one word, and drops the rest.
    Words,
    /// Takes out each `--name=value` that is listed, and gives the rest to the required argument,
    /// if there is just one.
    RequiredArgument,
    /// If no argument is listed, sends each `--name=value`, and the rest under this name.
    Unlisted(&'static str),
    /// Gives the text to the only argument, and hides a prompt that lists several.
    OnlyArgument,
    /// Sends placeholders, runs the answer as a template, and shows no errors.
    Template,
}

/// The parts of a prompt that do not reach a client's model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Loses {
    Nothing,
    Roles,
    Links,
    /// Links, and the text of embedded resources.
    Resources,
    /// Everything but one text.
    AllButText,
    /// The same, but left to `single_message_clients` where the config sets that.
    AllButTextByDefault,
}
