//! Stand-ins for the host, so that `cargo test` runs a plugin's functions natively.
//!
//! They hold for the calling thread, and so for one test. Until one is set, nothing is granted
//! and the settings are empty. They are no sandbox: paths are not confined, and nothing is hidden.
//!
//! ```
//! use prompthost_sdk::{prelude::*, testing};
//!
//! fn weather() -> Result<String> {
//!     Ok(http::get("https://example.com/weather")?.text())
//! }
//!
//! assert_eq!(weather().unwrap_err().kind(), ErrorKind::Denied);
//! testing::http(|_| http::Response::new(200, "sunny"));
//! assert_eq!(weather().unwrap(), "sunny");
//! ```

use std::{path::PathBuf, rc::Rc, time::SystemTime};

pub use crate::sys::git::Repository;
use crate::{
    Json,
    http::{Request, Response},
    sys::WORLD,
};

/// Sets what [`Settings::load`](crate::Settings::load) reads.
///
/// ```
/// prompthost_sdk::testing::settings(prompthost_sdk::json!({ "repo": "acme/api" }));
/// ```
pub fn settings(object: Json) {
    WORLD.with_borrow_mut(|world| world.settings = Some(object.to_string()));
}

/// Puts a real folder at `/NAME`.
///
/// ```
/// prompthost_sdk::testing::dir("project", env!("CARGO_MANIFEST_DIR"));
/// assert!(prompthost_sdk::fs::metadata("/project/Cargo.toml").is_ok());
/// ```
pub fn dir(name: &str, path: impl Into<PathBuf>) {
    WORLD.with_borrow_mut(|world| world.dirs.insert(name.into(), path.into()));
}

/// Has [`git`](crate::git) answer for the folder `name` from `repository`.
///
/// ```
/// # use prompthost_sdk::{prelude::*, testing};
/// testing::git("project", testing::Repository::default());
/// assert!(git::Folder("project").status().unwrap().files.is_empty());
/// ```
pub fn git(name: &str, repository: Repository) {
    WORLD.with_borrow_mut(|world| world.repositories.insert(name.into(), repository));
}

/// Answers every request with `backend`. Nothing reaches the network.
///
/// ```
/// # use prompthost_sdk::{prelude::*, testing};
/// testing::http(|request| http::Response::new(200, request.method.clone()));
/// assert_eq!(http::get("https://example.com/").unwrap().text(), "GET");
/// ```
pub fn http(backend: impl Fn(&Request) -> Response + 'static) {
    WORLD.with_borrow_mut(|world| world.backend = Some(Rc::new(backend)));
}

/// Stops the clock at `time`.
///
/// ```
/// prompthost_sdk::testing::now(std::time::UNIX_EPOCH);
/// assert_eq!(prompthost_sdk::clock::now(), std::time::UNIX_EPOCH);
/// ```
pub fn now(time: SystemTime) {
    WORLD.with_borrow_mut(|world| world.now = Some(time));
}
