//! The host's log, which only the admin sees. The amount per call is capped.
//!
//! ```
//! # use prompthost_sdk::prelude::*;
//! log::warn(format!("skipped {} lines", 3));
//! ```

use crate::{__private::wit::log::Level, sys};

macro_rules! levels {
    ($($name:ident => $level:ident, $doc:literal;)+) => {$(
        #[doc = concat!($doc, "\n\n```\nprompthost_sdk::log::", stringify!($name), "(\"a line\");\n```")]
        pub fn $name(message: impl AsRef<str>) {
            sys::log(Level::$level, message.as_ref());
        }
    )+};
}

levels! {
    debug => Debug, "Logs something for the plugin's author.";
    info => Info, "Logs normal operation.";
    warn => Warn, "Logs something that was worked around.";
    error => Error, "Logs something that failed.";
}
