//! A file that is meant as a prompt.

use crate::{dialect::Dialect, source::Source};

pub struct Chosen<'a> {
    pub source: &'a Source,
    pub dialect: Dialect,
    /// The part of the path that names it.
    pub stem: &'a str,
    /// Absent if the whole path names it, whatever the file says.
    pub origin: Option<Origin>,
}

/// The plugin or project that a prompt belongs to, where it takes the name that its own tool gives it.
#[derive(Clone, Default)]
pub struct Origin {
    /// Goes before its name on a clash. It is empty at the top of the library.
    pub qualifier: String,
    /// Of skills with one name, the lowest keeps it.
    pub rank: usize,
}
