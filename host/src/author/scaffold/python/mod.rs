//! Builds a Python project.
//!
//! componentize-py runs the SDK's `prompthost_guest.main`, which loads the plugin, and saves the
//! interpreter's memory as a component.

mod link;

use std::{fs, io, path::Path};

use anyhow::{Context, Result, bail, ensure};
use prompthost_core::model::{Wasm, text::escape_line};
use serde::Deserialize;

use super::tools::{Local, Tool};
use crate::platform::process::{VENV_INSTALL, VENV_PROGRAMS};

pub const TOOL: Tool = Tool {
    name: "componentize-py",
    install: "pip install componentize-py",
    local: Some(Local {
        folder: VENV_PROGRAMS,
        install: VENV_INSTALL,
    }),
};

const SDK: &str = ".prompthost";
/// What one build leaves for the next. Projects already keep `__pycache__` out of git.
const KEPT: &str = "__pycache__/prompthost";

/// What the SDK says of the plugin that it loaded.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Report {
    /// The one in the SDK's `world.wit` that has just what the plugin uses.
    world: String,
    warnings: Vec<String>,
    error: Option<String>,
    /// This run has only prepared what the next one needs.
    again: bool,
}

impl Report {
    fn is_final(&self, world: &str) -> bool {
        !self.again && self.world == world
    }
}

pub fn build(project: &Path) -> Result<Wasm> {
    ensure!(
        !project.join("prompthost.py").exists(),
        "prompthost.py hides the SDK, which has the same name; delete it along with exports.py \
         and wit/, run `prompthost build --update-sdk`, and add the line `-e ./{SDK}` to \
         requirements.txt"
    );
    ensure!(
        project.join(SDK).join("prompthost_guest").is_dir(),
        "the project has no copy of the SDK in {SDK}; run `prompthost build --update-sdk`"
    );
    let kept = project.join(KEPT);
    fs::create_dir_all(&kept).with_context(|| format!("cannot make {}", kept.display()))?;

    // Only loading the plugin shows whether it uses git or skills, and the world must be named
    // before that. So the last build's is tried first.
    let last = kept.join("world");
    let world = fs::read_to_string(&last).ok().filter(|it| !it.is_empty());
    let world = world.as_deref().unwrap_or("python");
    let (mut report, mut wasm) = componentize(project, world)?;
    if !report.is_final(world) {
        let world = report.world;
        fs::write(&last, &world).with_context(|| format!("cannot write {}", last.display()))?;
        (report, wasm) = componentize(project, &world)?;
    }
    for warning in &report.warnings {
        tracing::warn!("{}", escape_line(warning));
    }
    let wasm = wasm?;
    match link::statically(wasm.bytes()) {
        Ok(linked) => Ok(Wasm::new(linked)),
        Err(error) => {
            tracing::warn!("calls will be slower, since its modules cannot be merged: {error:#}");
            Ok(wasm)
        }
    }
}

/// There may be no component unless the report is final.
fn componentize(project: &Path, world: &str) -> Result<(Report, Result<Wasm>)> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let messages = scratch.path().join("messages");
    let mut command = TOOL.command(project);
    // This is how it finds the packages that the plugin imports.
    if project.join(".venv").is_dir() {
        command.env("VIRTUAL_ENV", project.join(".venv"));
    }
    command.stderr(fs::File::create(&messages)?);
    command.args(["--wit-path", &format!("{SDK}/wit")]);
    command.args(["--bindings-module", "prompthost_wit"]);
    command.args(["--world", world, "componentize", "prompthost_guest.main"]);
    // The SDK's `places.py` knows these folders by their order.
    for folder in [SDK.as_ref(), ".".as_ref(), KEPT.as_ref(), scratch.path()] {
        command.arg("--python-path").arg(folder);
    }
    let wasm = TOOL.component(command.arg("--output"));

    let report = fs::read(scratch.path().join("report.json")).ok();
    let report = report.map(|it| serde_json::from_slice::<Report>(&it));
    let report = report.transpose().context("the SDK's report is damaged")?;
    if let Some(error) = report.as_ref().and_then(|it| it.error.as_ref()) {
        bail!("{error}");
    }
    match report {
        Some(report) if wasm.is_ok() || !report.is_final(world) => Ok((report, wasm)),
        _ => {
            io::copy(&mut fs::File::open(messages)?, &mut io::stderr())?;
            wasm?;
            bail!("the SDK made no report; run `prompthost build --update-sdk`")
        }
    }
}
