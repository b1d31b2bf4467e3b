//! Crush. It asks for the arguments in a form, and keeps only a prompt's text.

use super::quirks::{Loses, Quirks};

pub const QUIRKS: Quirks = Quirks {
    name: "crush",
    loses: Loses::AllButText,
    ..Quirks::NONE
};
