//! Runs other people's programs.

use std::{
    fs, io,
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail, ensure};
use prompthost_core::model::Wasm;

use crate::platform::process;

pub struct Tool {
    pub name: &'static str,
    /// The command that puts it on the PATH.
    pub install: &'static str,
    pub local: Option<Local>,
}

/// A project's own copy of a tool, which is preferred to one on the PATH.
pub struct Local {
    pub folder: &'static str,
    pub install: &'static str,
}

impl Tool {
    pub fn command(&self, project: &Path) -> Command {
        let own = (self.local.as_ref()).map(|local| project.join(local.folder));
        let mut command = Command::new(process::program(self.name, own.as_deref()));
        command
            .current_dir(project)
            .stdin(Stdio::null())
            .stderr(Stdio::inherit());
        command
    }

    /// Runs one of this tool's commands to its end, and gives its standard output.
    pub fn run(&self, command: &mut Command) -> Result<Vec<u8>> {
        let Self { name, install, .. } = self;
        let output = match command.output() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => match &self.local {
                None => bail!("{name} is not installed; to install it, run:\n  {install}"),
                Some(local) => bail!(
                    "{name} is not installed; to install it, run in the project's folder:\n  {}\n\
                     or, for all projects:\n  {install}",
                    local.install
                ),
            },
            output => output.with_context(|| format!("cannot run {name}"))?,
        };
        ensure!(
            output.status.success(),
            "{name} failed ({}); its messages are above",
            output.status
        );
        Ok(output.stdout)
    }

    /// Runs a command whose last argument is the file to write, and gives what it wrote.
    pub fn component(&self, command: &mut Command) -> Result<Wasm> {
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let file = scratch.path().join("plugin.wasm");
        self.run(command.arg(&file))?;
        let bytes = fs::read(file).with_context(|| format!("{} wrote no component", self.name));
        Ok(Wasm::new(bytes?))
    }
}
