//! Keeps long computations off the threads that serve everyone.

use tokio::runtime::{Handle, RuntimeFlavor};

/// Bytes that can be parsed, copied or scanned in about a millisecond.
pub const MANY_BYTES: usize = 256 << 10;

/// Runs `work`. If it `is_long`, this thread's other tasks first move to another thread.
/// With one core and one user there is no other, and nobody else to hold up.
pub fn run<T>(is_long: bool, work: impl FnOnce() -> T) -> T {
    let has_others = |it: Handle| it.runtime_flavor() == RuntimeFlavor::MultiThread;
    if is_long && Handle::try_current().is_ok_and(has_others) {
        tokio::task::block_in_place(work)
    } else {
        work()
    }
}
