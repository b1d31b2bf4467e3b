//! Builds a Python project.

use std::path::Path;

use anyhow::Result;
use prompthost_core::model::Wasm;

use super::tools::{Local, Tool};

pub const TOOL: Tool = Tool {
    name: "componentize-py",
    install: "pip install componentize-py",
    local: Some(Local {
        folder: ".venv/bin",
        install: "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt",
    }),
};

pub fn build(project: &Path) -> Result<Wasm> {
    let mut command = TOOL.command(project);
    // This is how it finds the packages that the plugin imports.
    if project.join(".venv").is_dir() {
        command.env("VIRTUAL_ENV", project.join(".venv"));
    }
    command.args(["--wit-path", "wit", "componentize", "exports", "--output"]);
    TOOL.component(&mut command)
}
