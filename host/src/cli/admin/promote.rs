//! `prompthost promote`

use anyhow::{Context as _, Result, anyhow};

use super::{review, target, update};
use crate::{cli::output, config::Editor};

pub async fn run(name: &str, editor: &Editor) -> Result<()> {
    let installed = editor.inventory()?.find(name)?.clone()?;
    // This says so if there is no canary, or if its table has a mistake.
    editor.preview(|draft| draft.promote(name))?;
    let canary = installed
        .canary
        .clone()
        .context("the canary was lost")??
        .config;
    // A canary that does not load harms nobody, but would once it is promoted.
    let trying = async {
        let package = target::load(&canary).await?;
        match review::try_out(name, &package.wasm, &canary)
            .await?
            .warning()
        {
            Some(warning) => Err(anyhow!(warning)),
            None => Ok(package),
        }
    };
    let package = trying
        .await
        .with_context(|| format!("the canary of plugin {name:?} is not promoted"))?;
    editor.edit(|draft| {
        update::ensure_unchanged(draft, name, &installed)?;
        if canary.pin.is_some() {
            update::record(editor, name, &installed.config, &package, &canary)?;
        }
        draft.promote(name)
    })?;
    let pin = canary.pin.as_ref();
    output::line(format!("everyone now gets the canary of {name}"))?;
    if let Some(old) = installed.config.pin.filter(|old| Some(old) != pin) {
        output::line(format!("to undo it: prompthost update {name} --to {old}"))?;
    }
    Ok(())
}
