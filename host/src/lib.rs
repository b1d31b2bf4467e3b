//! An MCP server for prompts and resources from sandboxed WebAssembly plugins.
//!
//! `docs/architecture.md` is the map of these modules.

// Private, so that the compiler reports what nothing uses.
mod auth;
mod author;
mod builtin;
mod cache;
mod catalog;
pub mod cli;
mod clients;
mod config;
mod files;
mod loader;
mod mcp;
mod native;
mod platform;
mod sandbox;
mod shares;
mod source;
mod telemetry;
mod variables;

// For the generated reference, and for the fuzzer.
pub use self::{config::keys, mcp::transport::frame};

/// Sent with every request that the host makes.
const USER_AGENT: &str = concat!("prompthost/", env!("CARGO_PKG_VERSION"));
