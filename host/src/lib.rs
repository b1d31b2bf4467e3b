//! An MCP server for prompts and resources from sandboxed WebAssembly plugins.
//!
//! `docs/architecture.md` is the map of these modules.

// Private, so that the compiler reports what nothing uses.
mod auth;
mod cache;
mod catalog;
mod check;
pub mod cli;
mod clients;
mod config;
mod git_ignores;
mod kit;
mod loader;
mod long_work;
mod mcp;
mod model;
mod pack;
mod sandbox;
mod shares;
mod source;
mod telemetry;
mod uri_template;
mod variables;

use std::{num::NonZero, sync::LazyLock, thread};

/// Sent with every request that the host makes.
const USER_AGENT: &str = concat!("prompthost/", env!("CARGO_PKG_VERSION"));

/// The cores that this process may use. Finding out reads several files.
static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
