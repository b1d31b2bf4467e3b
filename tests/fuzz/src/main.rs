//! Runs the target that `FUZZ_TARGET` names. Each one panics where a property fails.

#![no_main]

mod cursors;
mod declarations;
mod grants;
mod messages;
mod prompts;
mod templates;

use std::sync::LazyLock;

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
