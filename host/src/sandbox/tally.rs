//! Counts the memory that a group of calls holds.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Bytes held by a group of calls.
#[derive(Default)]
pub struct Tally(AtomicUsize);

impl Tally {
    pub fn take(&self, bytes: usize, ceiling: usize) -> bool {
        let within = |held: usize| Some(held + bytes).filter(|total| *total <= ceiling);
        self.0.try_update(Relaxed, Relaxed, within).is_ok()
    }

    pub fn release(&self, bytes: usize) {
        self.0.fetch_sub(bytes, Relaxed);
    }
}

/// Which limit a guest ran into.
#[derive(Debug, Clone, Copy, thiserror::Error)]
#[error("out of memory")]
pub enum OutOfMemory {
    Call,
    Plugin,
    Total,
}
