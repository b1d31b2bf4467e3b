//! Copilot CLI. It shows no prompts, so its model uses the tools.

use super::{
    native::{Commands, Format, Names, Native, Place, SHARED_SKILLS, Syntax},
    setup::{Entry, Setup, folder_in_or},
};

/// It has no commands but skills. VS Code reads the same folders.
pub const NATIVE: Native = Native {
    skills: &SHARED_SKILLS,
    own_skills: &[],
    commands: Some(&Commands {
        place: Place {
            user: || Some(folder_in_or("COPILOT_HOME", ".copilot")?.join("skills")),
            project: ".github/skills",
        },
        format: Format::Skill(None),
        syntax: Syntax::OWN_SKILL,
        names: Names::Skill,
    }),
};

pub const SETUP: Setup = Setup {
    id: "copilot-cli",
    title: "Copilot CLI",
    aliases: &["copilot"],
    program: "copilot",
    usual_file: "~/.copilot/mcp-config.json",
    file: || Some(folder_in_or("COPILOT_HOME", ".copilot")?.join("mcp-config.json")),
    entry: |entry| match entry {
        Entry::Local(local) => local.typed("local"),
        Entry::Remote(remote) => remote.typed("http"),
    },
    native: Some(NATIVE),
    ..Setup::USUAL
};
