//! What search keeps for each set of plugins that some caller may use.

use std::sync::OnceLock;

use prompthost_core::search::{Index, Names};

use super::recent::Recent;

/// By whether each mount is open to the caller.
pub type Views = Recent<Vec<bool>, View>;

/// The prompts of all callers who may use the same plugins.
#[derive(Default)]
pub struct View {
    /// Of each prompt in the catalog's listing.
    pub positions: Vec<usize>,
    pub names: OnceLock<Names>,
    pub index: OnceLock<Index>,
}
