//! The plugins inside the binary.

use anyhow::{Result, bail};
use prompthost_core::model::{Wasm, text::quoted};

pub const NAMES: [&str; 2] = ["code-assist", "meal-planner"];

pub fn load(name: &str) -> Result<Wasm> {
    match name {
        "code-assist" => {
            prompthost_pack::with_jinja_runtime(include_bytes!("../builtin/code-assist.library"))
        }
        "meal-planner" => Ok(Wasm::new(
            &include_bytes!("../builtin/meal-planner.wasm")[..],
        )),
        _ => bail!(
            "there is no built-in plugin {}; the built-in ones are {}",
            quoted(name),
            NAMES.join(", ")
        ),
    }
}
