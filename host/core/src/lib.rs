//! What prompthost knows without running anything: the model, the rules for arguments, URI
//! templates, search, and limits and grants as data. It depends on neither tokio nor wasmtime.

pub mod cursor;
pub mod declared;
pub mod git_ignores;
pub mod grants;
pub mod long_work;
pub mod model;
pub mod search;
pub mod uri_template;

use std::{num::NonZero, sync::LazyLock, thread};

/// The cores that this process may use. Finding out reads several files.
pub static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
