//! Adds this server to a client's config, or takes it out.

mod description;
mod edit_json;
mod edit_toml;
mod file;
mod plan;
mod program;

pub use self::{
    description::{
        Entry, Hook, SERVER, Setup, TOKEN_VARIABLE, Variables, folder_in, folder_in_or, home,
        xdg_config,
    },
    plan::{Launch, Target},
    program::{CopyState, Program, remove_copy},
};
