//! The catalog as an MCP server. Only this module knows the protocol and rmcp.
//!
//! A transport (`stdio`, `http`) parses bytes into a `frame` of `call`s. `server` answers each
//! from the catalog. A call that belongs to a session gets there by `inlet`, `link` and `session`.

mod answer;
mod ask;
mod call;
mod changes;
mod client;
mod content;
mod frame;
pub mod http;
mod inlet;
mod json;
mod link;
mod load;
mod observe;
pub mod plain_text;
mod revision;
mod server;
mod session;
mod skills;
mod slash;
pub mod stdio;
mod subject;
mod tools;
mod unread;

use serde_json::Value;

use self::{
    content::{CompletionView, PromptView, ReadingView},
    json::to_value,
    revision::Revision,
};
pub use self::{server::Server, skills::files_note};
use crate::model::{Completion, Reading, Rendering};

/// A prompt as the result of `prompts/get`.
pub fn prompt_json(rendering: Rendering) -> Value {
    let mut result = to_value(&PromptView(&rendering, Revision::NEWEST_LEGACY));
    if let Some(meta) = rendering.meta {
        result["_meta"] = meta.into();
    }
    result
}

/// A resource as the result of `resources/read`.
pub fn reading_json(reading: Reading) -> Value {
    to_value(&ReadingView(&reading))
}

/// Values as the result of `completion/complete`.
pub fn completion_json(completion: &Completion) -> Value {
    to_value(&CompletionView(completion))
}
