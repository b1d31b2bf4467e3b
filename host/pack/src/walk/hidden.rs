//! The hidden folders in which tools keep commands and skills. Nothing else hidden is looked at.

use std::path::Path;

use crate::volume::Kind;

/// Any tool's folder may hold skills, but only these are known to hold commands.
const WITH_COMMANDS: [&str; 12] = [
    ".agents",
    ".claude",
    ".codex",
    ".continue",
    ".cursor",
    ".factory",
    ".gemini",
    ".github",
    ".kilocode",
    ".opencode",
    ".qwen",
    ".roo",
];

/// Which of a folder's entries are looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Zone {
    Open,
    /// Such as `.claude`, which also holds settings and transcripts.
    Tool {
        has_commands: bool,
    },
    /// Such as `.github/plugin`.
    Manifests,
}

impl Zone {
    /// The zone within an entry of `folder`, or `None` if the entry stays unseen.
    pub fn enter(self, folder: &Path, name: &str, kind: Kind) -> Option<Self> {
        let may_be_folder = matches!(kind, Kind::Folder | Kind::Link);
        match (self, name) {
            (Self::Open, _) if !name.starts_with('.') => Some(Self::Open),
            (Self::Open, _) if name == ".git" || kind != Kind::Folder => None,
            (Self::Open, _) if folder.ends_with("skills") => Some(Self::Open),
            (Self::Open, _) => Some(Self::Tool {
                has_commands: WITH_COMMANDS.contains(&name),
            }),
            (_, "plugin.json" | "marketplace.json") => Some(Self::Open),
            (Self::Manifests, _) => None,
            _ if !may_be_folder => None,
            (_, "skills") => Some(Self::Open),
            (Self::Tool { has_commands: true }, "commands" | "command" | "prompts" | "agents") => {
                Some(Self::Open)
            }
            (_, "plugin" | "plugins") if kind == Kind::Folder => Some(Self::Manifests),
            _ => None,
        }
    }
}
