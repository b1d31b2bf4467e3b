//! The time.
//!
//! ```
//! let seconds = prompthost_sdk::clock::now().duration_since(std::time::UNIX_EPOCH).unwrap().as_secs();
//! ```

use std::time::{Duration, SystemTime};

use crate::sys;

/// The present time. Use it in place of `SystemTime::now`.
///
/// ```
/// # use std::time::Duration;
/// let an_hour_ago = prompthost_sdk::clock::now() - Duration::from_secs(3600);
/// ```
pub fn now() -> SystemTime {
    sys::now()
}

/// Waits. The time counts towards the call's limit.
///
/// ```
/// prompthost_sdk::clock::sleep(std::time::Duration::from_millis(1));
/// ```
pub fn sleep(time: Duration) {
    sys::sleep(time);
}
