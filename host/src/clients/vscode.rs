//! VS Code. It asks for each argument in a box of its own, and ignores links to resources.

use super::{
    copilot_cli,
    names::NameRules,
    quirks::{Loses, Quirks, Typing},
    setup::{Entry, Setup, Variables},
};

pub const QUIRKS: Quirks = Quirks {
    name: "Visual Studio Code",
    typing: Typing::ByName,
    loses: Loses::Links,
    names: Some(NameRules::Ascii { also: &['-', '.'] }),
};

pub const SETUP: Setup = Setup {
    id: "vscode",
    title: "VS Code",
    aliases: &["vs-code", "code"],
    program: "code",
    usual_file: "Code/User/mcp.json",
    file: || Some(dirs::config_dir()?.join("Code/User/mcp.json")),
    servers: "servers",
    variables: Variables::Written("${env:", "}"),
    entry: |entry| match entry {
        Entry::Local(local) => local.typed("stdio"),
        Entry::Remote(remote) => remote.typed("http"),
    },
    native: Some(copilot_cli::NATIVE),
    ..Setup::USUAL
};
