//! Reads and checks Jinja prompts, without running them.

pub mod check;
pub mod declare;
mod requests;
mod screen;
