//! Counts a call's memories and tables against its own limit, its plugin's and everyone's.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use prompthost_core::grants::Limits;
use wasmtime::ResourceLimiter;

use super::{environment::Environment, tally::OutOfMemory};

/// Only calls up to this size may use the last [`RESERVE`] bytes, so that even several hungry
/// plugins cannot keep ordinary ones from running.
const SMALL_CALL: usize = 16 << 20;
const RESERVE: usize = 128 << 20;

/// One call's account.
pub struct Account {
    plugin: Arc<Environment>,
    held: usize,
}

impl Account {
    pub fn new(plugin: Arc<Environment>) -> Self {
        Self { plugin, held: 0 }
    }

    /// Fails with a trap rather than a refusal, which most guests would turn into an obscure crash.
    fn grow(&mut self, bytes: usize) -> Result<bool, OutOfMemory> {
        let plugin = &*self.plugin;
        let held = self.held.saturating_add(bytes);
        if held > plugin.limits.memory {
            return Err(OutOfMemory::Call);
        }
        if !plugin.quota.memory.take(bytes, Limits::PLUGIN_MEMORY) {
            return Err(OutOfMemory::Plugin);
        }
        let ceiling = Limits::TOTAL_MEMORY - if held > SMALL_CALL { RESERVE } else { 0 };
        if !plugin.shared.memory.take(bytes, ceiling) {
            plugin.quota.memory.release(bytes);
            return Err(OutOfMemory::Total);
        }
        self.held = held;
        plugin.quota.expect_at_least(held);
        Ok(true)
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.plugin.quota.memory.release(self.held);
        self.plugin.shared.memory.release(self.held);
        self.plugin.quota.expect(self.held);
        self.plugin.peak_memory.fetch_max(self.held, Relaxed);
    }
}

impl ResourceLimiter for Account {
    fn memory_growing(
        &mut self,
        now: usize,
        wanted: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        Ok(self.grow(wanted.saturating_sub(now))?)
    }

    fn table_growing(
        &mut self,
        now: usize,
        wanted: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        Ok(self.grow(
            wanted
                .saturating_sub(now)
                .saturating_mul(size_of::<usize>()),
        )?)
    }
}
