//! The catalog as an MCP server. Only this module knows the protocol and rmcp.
//!
//! A `transport` turns bytes into rmcp's requests, and gives each to the `handler`, which answers
//! from the catalog.

mod backpressure;
mod changes;
mod channel;
mod client;
mod handler;
mod held_text;
mod input;
mod outgoing;
mod peer;
pub mod plain_text;
mod questions;
mod revision;
mod server;
pub mod transport;
mod unread;

pub use self::{
    handler::{completion_result, files_note, prompt_result, read_result},
    revision::Revision,
    server::{LocalPage, Server},
};
