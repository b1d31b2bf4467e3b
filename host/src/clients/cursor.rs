//! Cursor.

use super::setup::{Entry, Setup, Variables, home};

pub const SETUP: Setup = Setup {
    id: "cursor",
    program: "cursor",
    file: || Some(home()?.join(".cursor/mcp.json")),
    variables: Variables::Written("${env:", "}"),
    entry: |entry| match entry {
        Entry::Local(local) => local.plain(),
        Entry::Remote(remote) => remote.under("url"),
    },
    ..Setup::USUAL
};
