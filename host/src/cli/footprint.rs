//! Gives back what a server needed only to load its plugins.

use std::time::Duration;

use crate::loader::Live;

/// Lets the first requests and the loader's first look at its files go by.
pub const SETTLE: Duration = Duration::from_millis(400);

pub async fn shrink_after_loads(live: Live) {
    let mut reloads = live.changes();
    live.settled().await;
    loop {
        tokio::time::sleep(SETTLE).await;
        // Compiling leaves tens of megabytes free, which an idle allocator would keep.
        // SAFETY: it takes no pointers, and may be called from any thread at any time.
        unsafe { libmimalloc_sys::mi_collect(true) };
        if reloads.changed().await.is_err() {
            return;
        }
    }
}
