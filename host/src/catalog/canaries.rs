//! Gives the callers who get a canary a catalog of their own.
//!
//! Each such catalog is merged in full, so its clashes, embeds and cached reads are those of its
//! own versions, and the catalog of all other callers knows nothing of them.

use std::sync::{Arc, OnceLock};

use prompthost_core::{long_work, model::Caller};

use super::{entry::Entry, recent::Recent};

/// `C` is the catalog.
pub struct Canaries<C> {
    /// In name order.
    pub entries: Vec<Entry>,
    /// By the indices of the canaries that each has.
    merged: Recent<Vec<usize>, OnceLock<Arc<C>>>,
}

impl<C> Canaries<C> {
    pub fn new(entries: Vec<Entry>) -> Self {
        Self {
            entries,
            merged: Recent::default(),
        }
    }

    /// What `merge` makes of the canaries that are meant for `caller`, if there are any.
    pub fn catalog(&self, caller: &Caller, merge: impl FnOnce(Vec<&Entry>) -> C) -> Option<Arc<C>> {
        let chosen = (0..self.entries.len()).filter(|id| is_for(&self.entries[*id], caller));
        let chosen = Some(Vec::from_iter(chosen)).filter(|it| !it.is_empty())?;
        let cell = self.merged.get(chosen.clone(), |_| OnceLock::new());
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
