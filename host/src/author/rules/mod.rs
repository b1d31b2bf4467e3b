//! Runs the rules. Each file here holds those about one part of a plugin.

pub mod calls;
mod completions;
mod content;
pub mod declared;
pub mod files;
mod odd_values;
mod prompts;
mod resources;
mod skills;
