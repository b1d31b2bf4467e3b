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
        #[cfg(target_os = "linux")]
        unmap_code();
        if reloads.changed().await.is_err() {
            return;
        }
    }
}

/// Most of the program is the compiler, the parsers and other commands. Pages that are needed
/// again come back from the kernel's file cache.
#[cfg(target_os = "linux")]
fn unmap_code() {
    use rustix::mm::{Advice, madvise};

    unsafe extern "C" {
        static __executable_start: u8;
        static etext: u8;
    }
    let start = &raw const __executable_start;
    let length = (&raw const etext).addr() - start.addr();
    let whole_pages = length - length % rustix::param::page_size();
    // SAFETY: linkers put only code and constants between these symbols. Those pages are never
    // written, so they read back from the file as they were.
    let _ = unsafe { madvise(start.cast_mut().cast(), whole_pages, Advice::LinuxDontNeed) };
}
