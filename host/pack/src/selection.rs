//! The admin's say over a library.

use std::{collections::BTreeMap, str::FromStr};

use prompthost_core::model::Globs;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selection {
    pub layout: Layout,
    pub include: Globs,
    pub exclude: Globs,
    /// New names for prompts, by their own.
    pub rename: BTreeMap<String, String>,
}

impl Selection {
    pub fn of(layout: Layout) -> Self {
        Self {
            layout,
            ..Self::default()
        }
    }

    /// Whether `rename` may give a prompt this name.
    pub fn is_name(name: &str) -> bool {
        !name.is_empty() && !name.contains(|c: char| c.is_control() || c.is_whitespace())
    }

    /// Whether it says more than the layout.
    pub fn has_rules(&self) -> bool {
        *self != Self::of(self.layout)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Layout {
    /// Commands and skills, under the names that their own tools give them.
    #[default]
    Auto,
    /// Every file is a prompt, named by its path.
    Plain,
}

impl Layout {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Plain => "plain",
        }
    }
}

impl FromStr for Layout {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut layouts = [Self::Auto, Self::Plain].into_iter();
        let found = layouts.find(|it| it.name().eq_ignore_ascii_case(text));
        found.ok_or("the layout is \"auto\" or \"plain\"")
    }
}

/// Who gets the result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// The user of this machine, who also gets git-ignored prompts and those behind outside links.
    Local,
    Shared,
}
