//! What search keeps for each set of plugins that some caller may use.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use prompthost_core::search::{Index, Names};

/// The one that was used longest ago makes room for another.
const MAX_VIEWS: usize = 16;

/// The last used comes last.
#[derive(Default)]
pub struct Views(Mutex<Vec<Arc<View>>>);

/// The prompts of all callers who may use the same plugins.
pub struct View {
    /// For each mount.
    is_open: Vec<bool>,
    /// Of each prompt in the catalog's listing.
    pub positions: Vec<usize>,
    pub names: OnceLock<Names>,
    pub index: OnceLock<Index>,
}

impl Views {
    pub fn get(&self, is_open: Vec<bool>, positions: impl Fn(&[bool]) -> Vec<usize>) -> Arc<View> {
        let mut views = self.0.lock();
        let view = match views.iter().position(|view| view.is_open == is_open) {
            Some(at) => views.remove(at),
            None => Arc::new(View {
                positions: positions(&is_open),
                is_open,
                names: OnceLock::new(),
                index: OnceLock::new(),
            }),
        };
        if views.len() == MAX_VIEWS {
            views.remove(0);
        }
        views.push(view.clone());
        view
    }
}
