//! All that differs between systems. `unix` and `windows` have the same modules, with the same items.
//!
//! | Module | Its job |
//! |---|---|
//! | `access` | Keep files and folders from other users. |
//! | `dir` | Look into an open folder one name at a time, following no link. |
//! | `files` | Open, replace, lock and identify files. |
//! | `folders` | Say where the config, the store and the cache are. |
//! | `process` | Hear signals, set this process up, and find and stop other programs. |
//! | `stdio` | Read standard input and write standard output. |

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use self::unix::*;
#[cfg(windows)]
pub use self::windows::*;
