//! Builds a TypeScript project.

use std::path::Path;

use anyhow::Result;
use prompthost_core::model::Wasm;

use super::tools::{Local, Tool};

pub const TOOL: Tool = Tool {
    name: "jco",
    install: "npm install --global @bytecodealliance/jco",
    local: Some(Local {
        folder: "node_modules/.bin",
        install: "npm install",
    }),
};

pub fn build(project: &Path) -> Result<Wasm> {
    let mut command = TOOL.command(project);
    TOOL.component(command.args(["componentize", "plugin.ts", "--wit", "wit", "--out"]))
}
