//! Runs the target that `FUZZ_TARGET` names. Each one panics where a property fails.
//!
//! The host's modules are compiled in from their own files. Depending on its crate would build
//! the whole engine, and instrument far more than the parsers.

#![no_main]

mod cursors;
mod declarations;
mod grants;
mod messages;
mod prompts;
mod templates;

#[allow(dead_code, unused_imports, reason = "the rest is for the host")]
mod host;

use std::sync::LazyLock;

// The host's modules look for each other at the top of their crate.
use host::*;

static TARGET: LazyLock<fn(&[u8])> =
    LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
        Ok("cursors") => |bytes| cursors::check(&String::from_utf8_lossy(bytes)),
        Ok("declarations") => |bytes| declarations::check(&String::from_utf8_lossy(bytes)),
        Ok("grants") => |bytes| grants::check(&String::from_utf8_lossy(bytes)),
        Ok("messages") => messages::check,
        Ok("prompts") => |bytes| prompts::check(&String::from_utf8_lossy(bytes)),
        Ok("templates") => |bytes| templates::check(&String::from_utf8_lossy(bytes)),
        _ => panic!("start this with tests/fuzz/run"),
    });

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
