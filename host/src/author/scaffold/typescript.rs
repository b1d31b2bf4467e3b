//! Builds a TypeScript project, with the script in its copy of the SDK.

use std::path::Path;

use anyhow::{Result, ensure};
use prompthost_core::model::Wasm;

use super::tools::{Local, Tool};

const SCRIPT: &str = ".prompthost/build/main.ts";

const NODE: Tool = Tool {
    name: "node",
    install: "nvm install 26    # or see https://nodejs.org/en/download",
    local: None,
};

/// Node with the packages that the script needs. The script itself says if they are missing.
pub const TOOL: Tool = Tool {
    local: Some(Local {
        folder: "node_modules/.bin",
        install: "npm install",
    }),
    ..NODE
};

pub fn build(project: &Path) -> Result<Wasm> {
    ensure!(
        project.join(SCRIPT).is_file(),
        "the project has no copy of the SDK; in its folder, run:\n  \
         prompthost build --update-sdk\n  npm install ./.prompthost"
    );
    NODE.component(NODE.command(project).arg(SCRIPT))
}
