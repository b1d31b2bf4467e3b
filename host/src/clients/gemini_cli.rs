//! Gemini CLI.
//!
//! It uses only a prompt's first message, and only if that is text. It runs nothing that it finds
//! there, and renames a prompt that clashes with a command of its own. Before we see the typed
//! text, it has dropped double quotes, backslashes, line breaks and any unlisted `--name=value`.

use std::{collections::HashSet, path::PathBuf};

use super::{
    names::NameRules,
    native::{Commands, Format, Names, Native, Place, SHARED_SKILLS, Syntax},
    quirks::{Loses, Quirks, Typing},
    setup::{Entry, Setup, folder_in, home},
};

pub const QUIRKS: Quirks = Quirks {
    name: "gemini-cli-mcp-client",
    typing: Typing::RequiredArgument,
    loses: Loses::AllButTextByDefault,
    names: Some(NameRules::BesideFiles(names_of_files)),
};

/// It adds this to every tool's schema for its own use, and sends it on to the server.
pub const ADDED_TOOL_PARAMETER: &str = "wait_for_previous";

fn folder() -> Option<PathBuf> {
    Some(folder_in("GEMINI_CLI_HOME").or_else(home)?.join(".gemini"))
}

const COMMANDS: Commands = Commands {
    place: Place {
        user: || Some(folder()?.join("commands")),
        project: ".gemini/commands",
    },
    format: Format::Toml,
    // `{{args}}` gets the text with its white space collapsed.
    syntax: Syntax {
        placeholder: Some("{{args}}"),
        reads_at_files: false,
        ..Syntax::WITHOUT_DOLLARS
    },
    names: Names::Ascii(50),
};

const NATIVE: Native = Native {
    skills: &SHARED_SKILLS,
    own_skills: &[Place {
        user: || Some(folder()?.join("skills")),
        project: ".gemini/skills",
    }],
    commands: Some(&COMMANDS),
};

/// The names of the commands and skills that it reads from files, for this user and folder.
fn names_of_files() -> HashSet<String> {
    let mut names = HashSet::new();
    for (place, ending) in [(&COMMANDS.place, ".toml"), (&SHARED_SKILLS, "")] {
        let folders = (place.user)().into_iter().chain([place.project.into()]);
        let entries = folders.flat_map(std::fs::read_dir).flatten().flatten();
        let files = entries.filter_map(|entry| entry.file_name().into_string().ok());
        names.extend(files.filter_map(|file| Some(file.strip_suffix(ending)?.to_owned())));
    }
    names
}

pub const SETUP: Setup = Setup {
    id: "gemini-cli",
    title: "Gemini CLI",
    aliases: &["gemini"],
    program: "gemini",
    usual_file: "~/.gemini/settings.json",
    file: || Some(folder()?.join("settings.json")),
    entry: |entry| match entry {
        Entry::Local(local) => local.plain(),
        Entry::Remote(remote) => remote.under("httpUrl"),
    },
    native: Some(NATIVE),
    ..Setup::USUAL
};
