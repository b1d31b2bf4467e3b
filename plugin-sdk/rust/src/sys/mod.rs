//! The outside world: the host in a component, and a test's stand-ins in a native build.

#[cfg(target_family = "wasm")]
mod files;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod git;
#[cfg(target_family = "wasm")]
mod host;
#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(target_family = "wasm")]
mod requests;

#[cfg(target_family = "wasm")]
pub(crate) use crate::__private::wit::git;
#[cfg(not(target_family = "wasm"))]
pub(crate) use native::*;
#[cfg(target_family = "wasm")]
pub(crate) use {files::*, host::*, requests::*};

use crate::__private::bindings::prompthost::plugin::host::Context;

/// What the host handed over with the call in progress.
#[derive(Clone, Copy)]
#[cfg_attr(
    not(target_family = "wasm"),
    expect(dead_code, reason = "no host calls a native build")
)]
pub(crate) enum Call<'a> {
    Describe(&'a str),
    Serve(&'a Context),
}
