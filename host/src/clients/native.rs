//! Where a client reads commands and skills as files, and what it does with their text.

use std::path::PathBuf;

pub struct Native {
    pub skills: &'static Place,
    /// Its other folders of skills, in which the person's own must not be hidden by ours.
    pub own_skills: &'static [Place],
    pub commands: Option<&'static Commands>,
}

pub struct Place {
    pub user: fn() -> Option<PathBuf>,
    /// Below the top of a repository.
    pub project: &'static str,
}

/// Every client but Claude Code reads this one.
pub const SHARED_SKILLS: Place = Place {
    user: || Some(dirs::home_dir()?.join(".agents/skills")),
    project: ".agents/skills",
};

pub struct Commands {
    pub place: Place,
    pub format: Format,
    pub syntax: Syntax,
    pub names: Names,
}

#[derive(Clone, Copy)]
pub enum Format {
    /// `NAME.md`
    Markdown,
    /// `NAME.toml`
    Toml,
    /// A skill that only a person can start. Some clients want that said in a file of their own,
    /// which is given by its path and text. It must lie where no other client lists it to a model.
    Skill(Option<(&'static str, &'static str)>),
}

/// What the clients that read a folder do with a file's text.
#[derive(Clone, Copy)]
pub struct Syntax {
    /// What stands for the typed text. Without it in a file, each client gives the model that text too.
    pub placeholder: Option<&'static str>,
    /// Whether the typed text arrives unchanged in the placeholder's place.
    pub is_exact: bool,
    /// Whether `$ARGUMENTS[0]` stands for its first word.
    pub has_words: bool,
    pub fills_in_dollars: bool,
    pub reads_at_files: bool,
}

impl Syntax {
    /// OpenCode reads both folders of skills, and runs each skill as a template.
    pub const SKILL: Self = Self {
        placeholder: Some("$ARGUMENTS"),
        is_exact: false,
        has_words: false,
        fills_in_dollars: true,
        reads_at_files: true,
    };

    /// For a folder of one client's own, which gives the model the typed text beside the prompt.
    pub const OWN_SKILL: Self = Self {
        placeholder: None,
        ..Self::SKILL
    };

    /// The same for a client that leaves `$1` as it is.
    pub const WITHOUT_DOLLARS: Self = Self {
        fills_in_dollars: false,
        ..Self::OWN_SKILL
    };
}

/// The names that a command can have.
#[derive(Clone, Copy)]
pub enum Names {
    /// Any word but the client's own commands, which are listed with spaces between them.
    AnyWord { reserved: &'static str },
    /// Up to this many ASCII letters, digits, `.`, `_` and `-`.
    Ascii(usize),
    /// Those of the Agent Skills specification.
    Skill,
}
