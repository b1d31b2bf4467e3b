//! Says which folders get which files.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::{
    folder::{Folder, Mode, Outcome, Unit},
    item::Item,
    names,
    record::Record,
    render::{Files, Render},
};
use crate::{
    clients::{
        SETUPS,
        native::{Commands, Format, Names, Native, Place, Syntax},
        setup::Setup,
    },
    platform::files::real_path,
};

/// The characters that Claude Code and Codex give to skills' names and descriptions together,
/// which is about 1% of a context of 200,000 tokens.
pub const ROOM: usize = 8_000;

/// It sorts first, since clients drop the last.
pub const FINDER: &str = "0-prompthost-skills";
const FINDER_TEXT: &str = "\
description: \"Finds a skill for the task among many more than are listed here. Use it whenever no \
listed skill fits.\"
---
Call the list_prompts tool of the prompthost MCP server, with one or two words about the task as \
`query`. If a result fits, read the SKILL.md in the folder of that name beside this skill's folder, \
and follow it. If there is no such folder, fetch it with the get_prompt tool.
";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    User,
    /// By its top.
    Project(PathBuf),
}

impl Scope {
    pub fn top(&self) -> Option<&Path> {
        match self {
            Self::User => None,
            Self::Project(top) => Some(top),
        }
    }

    fn folder(&self, place: &Place) -> Option<PathBuf> {
        self.top()
            .map(|top| top.join(place.project))
            .or_else(place.user)
    }

    /// The record of a folder that may be looked into.
    fn record(&self, folder: &Path) -> Option<Record> {
        Folder::check_way(folder, self.top()).ok()?;
        Record::read(folder).ok().flatten()
    }

    /// The clients that an earlier run has written for.
    pub fn synced_clients(&self) -> Vec<&'static Setup> {
        let places = natives().map(|(_, native)| native.skills);
        let folders = BTreeSet::from_iter(places.filter_map(|place| self.folder(place)));
        let records = folders.iter().filter_map(|folder| self.record(folder));
        let ids = BTreeSet::from_iter(records.flat_map(|record| record.clients));
        SETUPS
            .into_iter()
            .filter(|it| ids.contains(it.id))
            .collect()
    }
}

fn natives() -> impl Iterator<Item = (&'static Setup, &'static Native)> {
    SETUPS
        .into_iter()
        .filter_map(|it| Some((it, it.native.as_ref()?)))
}

pub struct Plan<'a> {
    scope: Scope,
    /// By their real paths, since people link one client's folder to another's.
    folders: BTreeMap<PathBuf, Folder<'a>>,
    /// The prompts whose names a client cannot take, with the names that they get.
    pub renamed: BTreeMap<&'a str, BTreeSet<String>>,
    /// The prompts that the model must fetch from the server, in any of the clients.
    pub tool_callers: BTreeSet<&'a str>,
    /// How many characters the skills need in a client's list, if that is more than [`ROOM`].
    pub crowding: Option<usize>,
}

impl<'a> Plan<'a> {
    /// For the folders of the `touched` clients, which `kept` clients go on using.
    pub fn new(scope: &Scope, items: &[Item<'a>], touched: &[&Setup], kept: &[&Setup]) -> Self {
        let skills = items.iter().filter(|item| item.is_for_models());
        let needed = skills
            .map(|it| it.name.len() + it.description().chars().count())
            .sum();
        let mut plan = Self {
            scope: scope.clone(),
            folders: BTreeMap::new(),
            renamed: BTreeMap::new(),
            tool_callers: BTreeSet::new(),
            crowding: Some(needed).filter(|needed| *needed > ROOM),
        };
        let is_among = |list: &[&Setup], setup: &Setup| list.iter().any(|it| it.id == setup.id);
        for (_, native) in natives().filter(|(setup, _)| is_among(touched, setup)) {
            let commands = native.commands.map(|it| &it.place);
            for path in commands
                .into_iter()
                .chain([native.skills])
                .filter_map(|it| scope.folder(it))
            {
                plan.folders.entry(plan.key(&path)).or_insert(Folder {
                    missing: path.ancestors().take_while(|it| !it.exists()).count(),
                    path,
                    top: scope.top().map(Into::into),
                    clients: BTreeSet::new(),
                    units: BTreeMap::new(),
                    keeps_all: false,
                });
            }
        }
        let skill_names = names::assign(items.iter().map(|item| item.name), Names::Skill);
        for (setup, native) in natives().filter(|(setup, _)| is_among(kept, setup)) {
            plan.add_skills(setup, native, items, &skill_names);
            if let Some(commands) = native.commands {
                plan.add_commands(setup, native, commands, items, &skill_names);
            }
        }
        plan
    }

    /// Empties the folders of the `touched` clients, but for those that `kept` clients use.
    pub fn removal(scope: &Scope, touched: &[&Setup], kept: &[&Setup]) -> Self {
        let mut plan = Self::new(scope, &[], touched, kept);
        for folder in plan.folders.values_mut() {
            folder.keeps_all = !folder.clients.is_empty();
        }
        plan
    }

    fn key(&self, path: &Path) -> PathBuf {
        let real = real_path(path).ok().filter(|_| self.scope == Scope::User);
        real.unwrap_or(path.into())
    }

    /// The folder of a place, if this plan has it, which from now on is also the client's.
    fn join(&mut self, setup: &Setup, place: &Place) -> Option<&mut Folder<'a>> {
        let key = self.key(&self.scope.folder(place)?);
        let folder = self.folders.get_mut(&key)?;
        folder.clients.insert(setup.id.into());
        Some(folder)
    }

    fn add_skills(&mut self, setup: &Setup, native: &Native, items: &[Item<'a>], names: &[String]) {
        let (own, is_crowded) = (self.persons_own(native), self.crowding.is_some());
        let Some(folder) = self.join(setup, native.skills) else {
            return;
        };
        let mut placed = Vec::new();
        for (item, name) in items.iter().zip(names) {
            if !item.is_for_models() && item.files.is_empty() {
                continue;
            }
            let render = Render::new(item, name);
            let unit = folder.units.entry(name.clone()).or_insert_with(|| {
                let files = match item.is_for_models() {
                    true => render.skill(&Syntax::SKILL, None),
                    false => render.other_files().0,
                };
                unit(&item.entry.name, files)
            });
            if item.is_for_models() {
                let rival = own.get(name).filter(|it| !it.starts_with(&folder.path));
                unit.rival = unit.rival.take().or(rival.cloned());
                placed.push((item, name));
            }
        }
        folder.units.retain(|_, unit| !unit.files.is_empty());
        if is_crowded {
            let text = format!("---\nname: \"{FINDER}\"\n{FINDER_TEXT}");
            let files = vec![(format!("{FINDER}/SKILL.md"), text.into_bytes().into())];
            folder.units.insert(FINDER.into(), unit("", files));
        }
        self.note(placed, &Syntax::SKILL);
    }

    fn add_commands(
        &mut self,
        setup: &Setup,
        native: &Native,
        commands: &Commands,
        items: &[Item<'a>],
        skill_names: &[String],
    ) {
        let own = self.persons_own(native);
        let skills = match self.scope {
            Scope::User => self.scope.folder(native.skills).unwrap_or_default(),
            Scope::Project(_) => native.skills.project.into(),
        };
        let Some(folder) = self.join(setup, &commands.place) else {
            return;
        };
        let names = names::assign(items.iter().map(|item| item.name), commands.names);
        let mut placed = Vec::new();
        for ((item, name), skill_name) in items.iter().zip(&names).zip(skill_names) {
            if item.is_for_models() || item.prompt.handling.disable_user_invocation {
                continue;
            }
            let files = Render::new(item, name)
                .command(commands, &skills.join(skill_name).to_string_lossy());
            let top = files.last().and_then(|(path, _)| path.split('/').next());
            let top = top.unwrap_or_default().to_owned();
            let rival = own.get(name).filter(|it| !it.starts_with(&folder.path));
            let unit = Unit {
                rival: rival.cloned(),
                ..unit(&item.entry.name, files)
            };
            folder.units.insert(top, unit);
            placed.push((item, name));
        }
        self.note(placed, &commands.syntax);
    }

    fn note(&mut self, placed: Vec<(&Item<'a>, &String)>, syntax: &Syntax) {
        for (item, name) in placed {
            if item.name != name {
                self.renamed
                    .entry(item.name)
                    .or_default()
                    .insert(name.clone());
            }
            self.tool_callers
                .extend(item.whole_text(syntax).is_none().then_some(item.name));
        }
    }

    /// The commands and skills that a client has and we did not write, by their names.
    fn persons_own(&self, native: &Native) -> BTreeMap<String, PathBuf> {
        let commands = native.commands.map(|it| (&it.place, it.format));
        let skills = native.own_skills.iter().chain([native.skills]);
        let mut own = BTreeMap::new();
        for (place, format) in skills.map(|it| (it, Format::Skill(None))).chain(commands) {
            let folder = self.scope.folder(place);
            let Some(folder) = folder.filter(|it| Folder::check_way(it, self.scope.top()).is_ok())
            else {
                continue;
            };
            let ours = self.scope.record(&folder).unwrap_or_default().entries;
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let file = entry.file_name().to_string_lossy().into_owned();
                let name = match format {
                    _ if ours.contains_key(&file) => None,
                    Format::Markdown => file.strip_suffix(".md"),
                    Format::Toml => file.strip_suffix(".toml"),
                    Format::Skill(_) => entry.path().join("SKILL.md").exists().then_some(&*file),
                };
                own.extend(name.map(|name| (name.into(), entry.path())));
            }
        }
        own
    }

    /// Each folder with its clients and what became of it. One that fails does not stop the others.
    pub fn carry_out(&self, mode: Mode, frozen: &BTreeSet<&str>) -> Vec<(&Path, Result<Outcome>)> {
        std::thread::scope(|scope| {
            let folders = self.folders.values();
            let threads =
                Vec::from_iter(folders.map(|it| (it, scope.spawn(|| it.sync(mode, frozen)))));
            let outcomes = threads.into_iter().map(|(folder, thread)| {
                let outcome = thread.join();
                (
                    &*folder.path,
                    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                )
            });
            outcomes.collect()
        })
    }
}

fn unit<'a>(plugin: &str, files: Files<'a>) -> Unit<'a> {
    Unit {
        plugin: plugin.into(),
        files,
        rival: None,
    }
}
