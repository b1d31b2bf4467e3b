//! `prompthost history`

use std::collections::HashSet;

use anyhow::Result;
use prompthost_core::model::text::{escape_line, shortened};
use serde::Serialize;

use crate::{
    cli::output,
    config::{Editor, Installed},
    source::{History, Version},
};

#[derive(clap::Args)]
pub struct Args {
    /// The plugin's name in the config
    name: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    current: bool,
    canary: bool,
    #[serde(flatten)]
    version: Version,
}

pub fn run(Args { name, json }: Args, editor: &Editor) -> Result<()> {
    let Installed { config, canary, .. } = editor.inventory()?.find(&name)?.clone()?;
    let canary = canary.and_then(|it| it.ok()?.config.pin);
    let mut versions = History::of(editor.path(), &name).versions();
    let mut seen = HashSet::new();
    versions.retain(|version| seen.insert(version.pin.clone()));
    if let Some(pin) = config.pin.as_ref().filter(|pin| !seen.contains(*pin)) {
        versions.insert(0, Version::found(pin, &config.source));
    }
    let rows = Vec::from_iter(versions.into_iter().map(|version| Row {
        current: config.pin.as_ref() == Some(&version.pin),
        canary: canary.as_ref() == Some(&version.pin),
        version,
    }));
    if json {
        return output::json(&serde_json::json!({ "name": name, "versions": rows }));
    }
    for Row {
        current,
        canary,
        version,
    } in &rows
    {
        let about = match (&version.reference, &version.subject) {
            (Some(reference), Some(subject)) => format!("{reference}: {subject}"),
            (_, subject) => subject.clone().unwrap_or(version.source.clone()),
        };
        output::line(format!(
            "{} {}  {:20}  {}{}",
            if *current { '*' } else { ' ' },
            version.pin,
            version.time.as_deref().unwrap_or("-"),
            escape_line(&shortened(&about, 120)),
            if *canary { " (canary)" } else { "" },
        ))?;
    }
    match rows.iter().find(|row| !row.current && !row.canary) {
        _ if rows.is_empty() => output::line(format!("{name} has never been pinned"))?,
        Some(Row { version, .. }) => {
            let start = version.pin.get(..12).unwrap_or_default();
            output::line(format!(
                "to change to one: prompthost update {name} --to {start}"
            ))?;
        }
        None => {}
    }
    Ok(())
}
