//! Gives the callers who get a canary a catalog of their own.
//!
//! Each such catalog is merged in full, so its clashes, embeds and cached reads are those of its
//! own versions, and the catalog of all other callers knows nothing of them.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use prompthost_core::{long_work, model::Caller};

use super::entry::Entry;

/// Combinations of canaries whose catalogs are kept. Past that, the least recent is merged anew.
const KEPT: usize = 16;

/// A catalog for the canaries at these indices, made when it is first needed.
type Combination<C> = (Vec<usize>, Arc<OnceLock<Arc<C>>>);

/// `C` is the catalog.
pub struct Canaries<C> {
    /// In name order.
    pub entries: Vec<Entry>,
    /// The most recently used last.
    merged: Mutex<Vec<Combination<C>>>,
}

impl<C> Canaries<C> {
    pub fn new(entries: Vec<Entry>) -> Self {
        Self {
            entries,
            merged: Mutex::default(),
        }
    }

    /// What `merge` makes of the canaries that are meant for `caller`, if there are any.
    pub fn catalog(&self, caller: &Caller, merge: impl FnOnce(Vec<&Entry>) -> C) -> Option<Arc<C>> {
        let chosen = (0..self.entries.len()).filter(|id| is_for(&self.entries[*id], caller));
        let chosen = Some(Vec::from_iter(chosen)).filter(|it| !it.is_empty())?;
        let cell = {
            let mut merged = self.merged.lock();
            let known = merged.iter().position(|(ids, _)| *ids == chosen);
            let combination =
                known.map_or_else(|| (chosen.clone(), Arc::default()), |at| merged.remove(at));
            if merged.len() == KEPT {
                merged.remove(0);
            }
            merged.push_mut(combination).1.clone()
        };
        let entries = || chosen.iter().map(|id| &self.entries[*id]).collect();
        Some(long_work::run(cell.get().is_none(), || {
            cell.get_or_init(|| Arc::new(merge(entries()))).clone()
        }))
    }
}

/// A canary that did not load is for nobody, so its groups keep the plugin's own version.
fn is_for(canary: &Entry, caller: &Caller) -> bool {
    let exposure = &canary.exposure;
    caller.is_logged_in()
        && canary.state.is_ok()
        && caller.may_use(exposure.allow.as_deref())
        && caller.may_use(Some(exposure.canary_groups.as_deref().unwrap_or_default()))
}
