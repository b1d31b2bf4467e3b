//! Keeps long computations off the threads that serve everyone.

use std::sync::OnceLock;

/// Bytes that can be parsed, copied or scanned in about a millisecond.
pub const MANY_BYTES: usize = 256 << 10;

/// Calls its argument, once this thread's other tasks have moved to another. A program whose
/// runtime has other threads sets it.
pub static MAKE_WAY: OnceLock<fn(&mut dyn FnMut())> = OnceLock::new();

pub fn run<T>(is_long: bool, work: impl FnOnce() -> T) -> T {
    let Some(make_way) = MAKE_WAY.get().filter(|_| is_long) else {
        return work();
    };
    let (mut work, mut output) = (Some(work), None);
    make_way(&mut || output = work.take().map(|work| work()));
    output.expect("`MAKE_WAY` calls its argument once")
}
