//! What `sync` has to say.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow};
use prompthost_core::model::text::{count, escape_line, some_of};

use crate::{
    catalog::Catalog,
    clients::setup::Setup,
    config::Config,
    native::{FINDER, Item, Mode, Outcome, Plan, ROOM, powers},
};

/// How many files a check names in each folder.
const SHOWN: usize = 20;

#[derive(Default)]
pub struct Report {
    pub lines: Vec<String>,
    /// Those of `lines` that matter even if the person did not ask for a sync.
    pub changes: Vec<String>,
    pub advice: Vec<String>,
    pub errors: Vec<anyhow::Error>,
    pub has_drift: bool,
}

impl Report {
    pub fn of(outcomes: Vec<(&Path, Result<Outcome>)>, mode: Mode) -> Self {
        let mut report = Self::default();
        for (folder, outcome) in outcomes {
            match outcome {
                Ok(outcome) => report.add_folder(folder, &outcome, mode),
                Err(error) => report.errors.push(error),
            }
        }
        report
    }

    fn add_change(&mut self, line: &str) {
        self.lines.push(escape_line(line).into());
        self.changes.push(escape_line(line).into());
    }

    fn add_folder(&mut self, folder: &Path, outcome: &Outcome, mode: Mode) {
        let Outcome {
            written,
            removed,
            unchanged,
            ..
        } = outcome;
        let has_changes = !written.is_empty() || !removed.is_empty();
        self.has_drift |= has_changes || outcome.has_edits;
        let verbs = match mode {
            Mode::Write => ["written", "removed"],
            Mode::Check => ["to write", "to remove"],
        };
        let counts = [
            (written.len(), verbs[0]),
            (removed.len(), verbs[1]),
            (*unchanged, "up to date"),
        ];
        let counts = counts.iter().filter(|(number, _)| *number > 0);
        let counts = Vec::from_iter(counts.map(|(number, what)| format!("{number} {what}")));
        let line = format!("{}: {}", folder.display(), counts.join(", "));
        if has_changes {
            self.add_change(&line);
        } else if !counts.is_empty() {
            self.lines.push(escape_line(&line).into());
        }
        let name = |path: &PathBuf| path.file_name().unwrap_or_default().display().to_string();
        for (paths, verb) in [written, removed].into_iter().zip(verbs) {
            let named = paths.iter().take(SHOWN).filter(|_| mode == Mode::Check);
            named.for_each(|path| self.add_change(&format!("  {verb}: {}", name(path))));
        }
        for (path, cause) in &outcome.clashes {
            self.add_change(&format!(
                "clash: {} is left as it is: {cause}",
                path.display()
            ));
        }
    }

    pub fn add_plugins(&mut self, catalog: &Catalog, items: &[Item], frozen: &BTreeSet<&str>) {
        for entry in catalog.entries() {
            let name = &entry.name;
            if let Err(failure) = &entry.state {
                let fate = if frozen.contains(&**name) {
                    "stay as they were"
                } else {
                    "are removed"
                };
                let cause = &failure.cause;
                self.errors.push(anyhow!(
                    "plugin {name:?} did not load, so its files {fate}: {cause}"
                ));
            }
            let warnings = entry.account.iter().flat_map(|account| account.warnings());
            self.advice
                .extend(warnings.map(|warning| format!("{name}: {warning}")));
        }
        let mut inert = BTreeMap::<_, Vec<_>>::new();
        for item in items {
            let (plugin, powers) = (&item.entry.name, powers(item));
            if item.is_trusted() {
                for power in &powers {
                    self.add_change(&format!("trusted: {plugin}: {} {power}", item.name));
                }
            } else if !powers.is_empty() {
                inert.entry(plugin).or_default().push(item.name);
            }
        }
        for (plugin, names) in inert {
            self.advice.push(format!(
                "{plugin}: shell lines, file references, hooks and other settings for the client \
                 have no effect in {} ({}); `native = \"trusted\"` would keep them",
                count(names.len(), "prompt"),
                some_of(names.iter()),
            ));
        }
    }

    pub fn add_advice(&mut self, plan: &Plan, items: &[Item], clients: &[&Setup], config: &Config) {
        let renamed = plan.renamed.iter();
        let renamed = renamed.map(|(own, names)| {
            format!(
                "{own} as {}",
                Vec::from_iter(names.iter().cloned()).join(" or ")
            )
        });
        if !plan.renamed.is_empty() {
            self.advice.push(format!(
                "where a client cannot take a name: {}",
                some_of(renamed)
            ));
        }
        let unwritable = Vec::from_iter(items.iter().flat_map(crate::native::unwritable));
        if !unwritable.is_empty() {
            self.advice.push(format!(
                "left out, since not every system takes such a name for a file: {}",
                some_of(unwritable.iter())
            ));
        }
        if let Some(needed) = plan.crowding {
            let skills = count(
                items.iter().filter(|it| it.is_for_models()).count(),
                "skill",
            );
            self.advice.push(format!(
                "{skills} need {needed} characters to be listed, and a client may show its model only \
                 {ROOM}; the added skill {FINDER} finds the rest, or narrow them with `include` or `hide`"
            ));
        }
        let calling = plan.tool_callers.len() + usize::from(plan.crowding.is_some());
        if calling == 0 {
            return;
        }
        let need = format!(
            "{} the server",
            match calling {
                1 => "1 command or skill needs".into(),
                _ => format!("{calling} commands and skills need"),
            }
        );
        if !config.server.tools {
            self.advice.push(format!(
                "{need}'s tools; remove `tools = false` from the config"
            ));
        }
        for client in clients.iter().filter(|client| !client.is_connected()) {
            let id = client.id;
            self.advice.push(format!(
                "{id} is not connected, and {need}; run `prompthost connect {id} --apply`"
            ));
        }
    }
}
