//! Plugins made from folders of prompt files.

mod closed_output;
mod code_assist;
mod dialects;
mod folders;
mod layouts;
mod library;
mod limits;
mod lines;
mod links;
mod names;
mod nesting;
mod report;
mod saved;
mod skills;
mod templates;
