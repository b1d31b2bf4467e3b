//! Plugins made from folders of prompt files.

mod closed_output;
mod code_assist;
mod dialects;
mod folders;
mod library;
mod limits;
mod lines;
mod nesting;
mod report;
mod skills;
mod templates;
