//! Qwen Code.
//!
//! It uses only a prompt's first message, and only if that is text, and runs nothing that it finds
//! there. Given several listed arguments, it sends a word for each and drops the rest. Before we
//! see the typed text, it has dropped double quotes, backslashes and repeated spaces.

use super::{
    names::NameRules,
    native::{Commands, Format, Names, Native, Place, SHARED_SKILLS, Syntax},
    quirks::{Loses, Quirks, Typing},
    setup::{Entry, Setup, folder_in_or},
};

pub const QUIRKS: Quirks = Quirks {
    name: "qwen-cli-mcp-client",
    typing: Typing::Unlisted("input"),
    loses: Loses::AllButText,
    names: Some(NameRules::OneWord {
        reserved: OWN_COMMANDS,
    }),
};

/// Its built-in commands and bundled skills, each of which replaces a prompt of the same name.
const OWN_COMMANDS: &str = "\
    advisor agent-delegation agents approval-mode arena artifacts auth autofix-pr batch \
    batch-api branch btw bug cd clear commit compress compress-fast config context \
    context-window coordinate copy curator dataviz delete diff directory docs doctor dream \
    editor effort export extension-creator extensions forget fork goal goal-draft help history \
    hooks ide import-config init insight language learn logout loop lsp mcp memory model \
    output-style peers permissions plan pr qc-helper quit recap reload-plugins remember rename \
    restore resume review rewind settings setup-github simplify skills stats status statusline \
    stuck summary tasks terminal-setup theme tools trust update upgrade vim voice \
    workflow-authoring workflow-creator workflows zvec-grep-install";

const NATIVE: Native = Native {
    skills: &SHARED_SKILLS,
    own_skills: &[Place {
        user: || Some(folder_in_or("QWEN_HOME", ".qwen")?.join("skills")),
        project: ".qwen/skills",
    }],
    commands: Some(&Commands {
        place: Place {
            user: || Some(folder_in_or("QWEN_HOME", ".qwen")?.join("commands")),
            project: ".qwen/commands",
        },
        format: Format::Markdown,
        syntax: Syntax {
            placeholder: Some("{{args}}"),
            is_exact: true,
            reads_at_files: false,
            ..Syntax::WITHOUT_DOLLARS
        },
        // A file would replace the client's own command.
        names: Names::AnyWord {
            reserved: OWN_COMMANDS,
        },
    }),
};

pub const SETUP: Setup = Setup {
    id: "qwen-code",
    title: "Qwen Code",
    aliases: &["qwen"],
    program: "qwen",
    usual_file: "~/.qwen/settings.json",
    file: || Some(folder_in_or("QWEN_HOME", ".qwen")?.join("settings.json")),
    entry: |entry| {
        let mut spelled = match entry {
            Entry::Local(local) => local.plain(),
            Entry::Remote(remote) => remote.under("httpUrl"),
        }?;
        // Otherwise its model must search for our tools before it can call them.
        spelled["alwaysLoadTools"] = true.into();
        Ok(spelled)
    },
    native: Some(NATIVE),
    ..Setup::USUAL
};
