//! The catalog as the files that clients read by themselves: commands and skills.
//!
//! `item` reads the catalog, `render` makes one client's files of an item, and `plan` says which
//! folders get them. `folder` brings one folder up to date, and `published` serves skills over HTTP.

mod folder;
mod inert;
mod item;
mod names;
mod plan;
mod powers;
mod published;
mod record;
mod registry;
mod render;
mod skill_files;

pub use self::{
    folder::{Mode, Outcome},
    item::{Item, items},
    plan::{FINDER, Plan, ROOM, Scope},
    powers::of as powers,
    published::Skills,
    registry::Registry,
    render::call_the_tool,
    skill_files::unwritable,
};
