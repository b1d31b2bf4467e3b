//! An author's cases file: settings, fixtures, and calls with what they should answer.

pub mod case;
mod file;
mod folder;
mod replies;
mod repository;
mod snapshot;

pub use self::{file::Cases, snapshot::Snapshots};
