//! Zed. It turns an embedded resource into a bare link.

use super::{
    names::NameRules,
    native::{Native, SHARED_SKILLS},
    quirks::{Loses, Quirks, Typing},
    setup::{Entry, Setup, Variables, xdg_config},
};

pub const QUIRKS: Quirks = Quirks {
    name: "Zed",
    typing: Typing::OnlyArgument,
    loses: Loses::Resources,
    names: Some(NameRules::OneWord { reserved: "" }),
};

pub const SETUP: Setup = Setup {
    id: "zed",
    title: "Zed",
    program: "zed",
    usual_file: "~/.config/zed/settings.json",
    file: || Some(xdg_config()?.join("zed/settings.json")),
    servers: "context_servers",
    variables: Variables::FilledIn,
    entry: |entry| match entry {
        Entry::Local(local) => local.plain(),
        Entry::Remote(remote) => remote.under("url"),
    },
    native: Some(Native {
        skills: &SHARED_SKILLS,
        own_skills: &[],
        commands: None,
    }),
    ..Setup::USUAL
};
