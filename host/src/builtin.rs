//! The plugins inside the binary.

use anyhow::{Result, bail};
use prompthost_core::model::{Wasm, text::quoted};

const NAMES: [&str; 4] = ["code-assist", "git", "meal-planner", "workspace"];

/// Those that need no grant, and are served where there is no config.
pub const DEFAULTS: [&str; 2] = ["code-assist", "meal-planner"];

pub fn load(name: &str) -> Result<Wasm> {
    match name {
        "code-assist" => Ok(prompthost_pack::with_jinja_runtime(include_bytes!(
            "../builtin/code-assist.library"
        ))),
        "git" => Ok(Wasm::new(&include_bytes!("../builtin/git.wasm")[..])),
        "meal-planner" => Ok(Wasm::new(
            &include_bytes!("../builtin/meal-planner.wasm")[..],
        )),
        "workspace" => Ok(Wasm::new(&include_bytes!("../builtin/workspace.wasm")[..])),
        _ => bail!(
            "there is no built-in plugin {}; the built-in ones are {}",
            quoted(name),
            NAMES.join(", ")
        ),
    }
}
