//! Checks what a plugin declares, and holds arguments and settings to it.

mod arguments;
mod declarations;
mod patterns;
pub mod settings;
pub mod typed_line;

pub use self::{
    arguments::{Rules, as_text, unknown},
    declarations::{Declarations, Flaw, FlawKind, Route},
    settings::BadSetting,
    typed_line::{Split, free_text},
};
