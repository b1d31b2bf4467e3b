//! Cursor.

use super::{
    native::{Commands, Format, Names, Native, Place, SHARED_SKILLS, Syntax},
    setup::{Entry, Setup, Variables, home},
};

const NATIVE: Native = Native {
    skills: &SHARED_SKILLS,
    own_skills: &[],
    commands: Some(&Commands {
        place: Place {
            user: || Some(home()?.join(".cursor/skills")),
            project: ".cursor/skills",
        },
        format: Format::Skill(None),
        syntax: Syntax::OWN_SKILL,
        names: Names::Skill,
    }),
};

pub const SETUP: Setup = Setup {
    id: "cursor",
    title: "Cursor",
    program: "cursor",
    usual_file: "~/.cursor/mcp.json",
    file: || Some(home()?.join(".cursor/mcp.json")),
    variables: Variables::Written("${env:", "}"),
    entry: |entry| match entry {
        Entry::Local(local) => local.plain(),
        Entry::Remote(remote) => remote.under("url"),
    },
    native: Some(NATIVE),
    ..Setup::USUAL
};
