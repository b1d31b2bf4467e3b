//! Builds a Rust project.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use prompthost_core::model::Wasm;
use serde::Deserialize;

use super::{language::Language, starter, tools::Tool};

const TARGET: &str = "wasm32-unknown-unknown";

const CONFIG: &str = ".cargo/config.toml";

const CARGO: Tool = Tool {
    name: "cargo",
    local: None,
    install: "curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh",
};
const RUSTC: Tool = Tool {
    name: "rustc",
    ..CARGO
};

/// One of cargo's `compiler-artifact` messages.
#[derive(Deserialize)]
struct Artifact {
    manifest_path: PathBuf,
    filenames: Vec<PathBuf>,
}

pub fn build(project: &Path) -> Result<Wasm> {
    CARGO.run(CARGO.command(project).arg("--version"))?;
    require_target(project)?;

    let mut command = CARGO.command(project);
    command
        .args(["build", "--lib", "--profile", "guest", "--target", TARGET])
        .arg("--message-format=json-render-diagnostics")
        // Either would replace the flags that the config gives for the target.
        .env_remove("RUSTFLAGS")
        .env_remove("CARGO_ENCODED_RUSTFLAGS");
    let mut defaults = tempfile::NamedTempFile::with_suffix(".toml")?;
    let own_config = fs::read_to_string(project.join(CONFIG));
    if !own_config.is_ok_and(|config| config.contains("[profile.guest]")) {
        let mut files = starter::files(Language::Rust)?.into_iter();
        let (_, config) = files
            .find(|(path, _)| path == CONFIG)
            .context("the starter has no config")?;
        defaults.write_all(config.as_bytes())?;
        command.arg("--config").arg(defaults.path());
    }
    // Panic messages name source files, and a shipped plugin should not name its author's home.
    if let Some(home) = dirs::home_dir() {
        let flag = toml::Value::from(format!("--remap-path-prefix={}=~", home.display()));
        command.args(["--config", &format!("target.{TARGET}.rustflags = [{flag}]")]);
    }

    let manifest = project.join("Cargo.toml");
    let component = (CARGO.run(&mut command)?.split(|byte| *byte == b'\n'))
        .filter_map(|line| serde_json::from_slice::<Artifact>(line).ok())
        .filter(|artifact| artifact.manifest_path == manifest)
        .flat_map(|artifact| artifact.filenames)
        .find(|file| file.extension().is_some_and(|suffix| suffix == "wasm"))
        .context(
            "cargo wrote no .wasm; name the plugin's own folder, \
             and put crate-type = [\"cdylib\"] under [lib] in its Cargo.toml",
        )?;
    let bytes = fs::read(&component);
    Ok(Wasm::new(bytes.with_context(|| {
        format!("cannot read {}", component.display())
    })?))
}

fn require_target(project: &Path) -> Result<()> {
    let mut command = RUSTC.command(project);
    let answer = RUSTC.run(command.args(["--print", "target-libdir", "--target", TARGET]))?;
    ensure!(
        Path::new(String::from_utf8_lossy(&answer).trim_end()).is_dir(),
        "Rust's WebAssembly target is not installed; to install it, run:\n  rustup target add {TARGET}"
    );
    Ok(())
}
