//! Keeps what was worked out for the kinds of caller who asked most recently.

use std::sync::Arc;

use parking_lot::Mutex;

/// The one that was used longest ago makes room for another.
const KEPT: usize = 16;

/// The last used comes last.
pub struct Recent<K, V>(Mutex<Vec<(K, Arc<V>)>>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: PartialEq, V> Recent<K, V> {
    pub fn get(&self, key: K, make: impl FnOnce(&K) -> V) -> Arc<V> {
        let mut kept = self.0.lock();
        let value = match kept.iter().position(|(known, _)| *known == key) {
            Some(at) => kept.remove(at).1,
            None => Arc::new(make(&key)),
        };
        if kept.len() == KEPT {
            kept.remove(0);
        }
        kept.push((key, value.clone()));
        value
    }
}
