//! The shapes of requests and answers that are not content.

use super::{content::Rendering, manifest::Argument};

/// A prompt's answer.
#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    Done(Rendering),
    Ask(Question),
}

/// A prompt's request for more arguments. Ask the user, then get the prompt
/// again with the answers added to its arguments.
#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    pub message: String,
    pub arguments: Vec<Argument>,
}

impl Question {
    /// How many times one prompt may ask.
    pub const MAX_ROUNDS: u8 = 5;
}

/// What an argument being completed belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target<'a> {
    Prompt(&'a str),
    Template(&'a str),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Completion {
    /// At most [`Completion::MAX_VALUES`] once the catalog has seen it.
    pub values: Vec<String>,
    pub total: Option<u32>,
    pub has_more: bool,
}

impl Completion {
    /// MCP's limit.
    pub const MAX_VALUES: usize = 100;
}

/// Part of a list.
#[derive(Debug, Clone, PartialEq)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Absent on the last page.
    pub next_cursor: Option<String>,
}
