//! The ways in which a client can depart from MCP.

use super::names::NameRules;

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
