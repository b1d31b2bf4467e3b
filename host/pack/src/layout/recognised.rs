//! The layout `auto`: tells a library's commands and skills from all else that it holds.

use std::collections::{HashMap, HashSet};

use super::{
    chosen::{Chosen, Origin},
    markers::{Home, Markers},
    roles,
};
use crate::{
    dialect::{Dialect, split},
    report::Topic,
    skill,
    walk::Shape,
};

/// How many files of a folder are read to tell whether it holds commands.
const SAMPLE: usize = 20;

type Placed<'a> = (Chosen<'a>, Option<Home<'a>>);

/// What is served, and what is left out as what.
pub fn sort<'a>(
    files: Vec<Chosen<'a>>,
    markers: &Markers,
    shape: Shape,
) -> (Vec<Chosen<'a>>, Vec<(Chosen<'a>, Topic)>) {
    let placed = files.into_iter().map(|file| {
        let home = markers.home(&file.source.path, file.dialect);
        (file, home)
    });
    let (placed, nested) = without_skills_files(placed.collect());
    let library = Library::survey(&placed, markers, shape);
    let (mut served, mut left_out) = (Vec::new(), Vec::new());
    for (mut file, home) in placed {
        let home = home.filter(|_| library.is_marked);
        if let Some(topic) = library.reason_to_leave_out(&file, home) {
            left_out.push((file, topic));
            continue;
        }
        let takes_own_name = match file.dialect {
            Dialect::Skill => library.skills_take_own_names,
            dialect => dialect == Dialect::VsCode,
        };
        if let Some(home) = home {
            file.stem = file.stem.get(home.length..).unwrap_or_default();
            file.origin = Some(Origin {
                qualifier: markers.qualifier(home.base),
                rank: markers.rank(home.base),
            });
        } else if takes_own_name {
            file.origin = Some(Origin::default());
        }
        served.push(file);
    }
    // A plain folder serves the skills within skills. Their own tools load them as files.
    match library.skills_take_own_names {
        true => left_out.extend(nested.into_iter().map(|it| (it, Topic::OtherSkill))),
        false => served.extend(nested),
    }
    (served, left_out)
}

/// Takes out what lies within a skill, and returns the skills among that too.
fn without_skills_files(placed: Vec<Placed>) -> (Vec<Placed>, Vec<Chosen>) {
    let skills = placed.iter().filter(|(it, _)| it.dialect == Dialect::Skill);
    let mut skills = HashSet::from_iter(skills.map(|(it, _)| split(&it.source.path).0));
    // A skill at the top may share the folder with a plugin's commands and skills.
    let is_top_a_skill = skills.remove("");
    let (outer, inner): (Vec<_>, Vec<_>) = placed.into_iter().partition(|(file, home)| {
        let path = match file.dialect {
            Dialect::Skill => split(&file.source.path).0.trim_end_matches('/'),
            _ => &file.source.path,
        };
        let is_tops = is_top_a_skill && !home.is_some_and(|it| it.is_certain);
        path.is_empty() || !is_tops && !skill::holds(&skills, path)
    });
    let inner = inner.into_iter().map(|(file, _)| file);
    let nested = inner.filter(|file| file.dialect == Dialect::Skill);
    (outer, nested.collect())
}

/// What the library is like as a whole.
struct Library<'a> {
    /// Whether its `commands/`, `skills/` and the like are a tool's, and not a person's categories.
    is_marked: bool,
    /// Whether it is a project or a plugin, where most Markdown is not a prompt.
    is_project: bool,
    skills_take_own_names: bool,
    /// Whether all its skills lie among docs, examples or tests.
    has_only_aside_skills: bool,
    /// The folders at the top that no tool knows, yet which hold commands.
    command_folders: HashSet<&'a str>,
}

impl<'a> Library<'a> {
    fn survey(placed: &[Placed<'a>], markers: &Markers, shape: Shape) -> Self {
        let homes = Vec::from_iter(placed.iter().filter_map(|(_, home)| *home));
        let loose = placed.iter().filter(|(_, home)| home.is_none());
        let loose = loose.map(|(file, _)| file).filter(|file| {
            !roles::is_aside(&file.source.path) && roles::by_name(&file.source.path).is_none()
        });
        let (skills, loose): (Vec<_>, Vec<_>) = loose.partition(|it| it.dialect == Dialect::Skill);
        let is_certain = markers.has_plugins() || homes.iter().any(|it| it.is_certain);
        let is_project = is_certain || shape == Shape::Repository;
        let is_marked = match is_project {
            true => is_certain || !homes.is_empty() || skills.len() > loose.len(),
            false => !homes.is_empty() && homes.len() >= skills.len() + loose.len(),
        };
        let is_main_skill =
            |(it, home): &Placed| it.dialect == Dialect::Skill && !is_aside_skill(it, *home);
        Self {
            is_marked,
            is_project,
            skills_take_own_names: is_marked
                || is_project
                || placed.iter().all(|(it, _)| fits_among_skills(it)),
            has_only_aside_skills: !placed.iter().any(is_main_skill),
            command_folders: match is_marked && is_project {
                true => command_folders(&loose),
                false => HashSet::new(),
            },
        }
    }

    fn reason_to_leave_out(&self, file: &Chosen, home: Option<Home>) -> Option<Topic> {
        let path = &file.source.path;
        if let Some(topic) = roles::by_name(path) {
            return Some(topic);
        }
        if home.is_some() || !self.is_marked && !self.is_project {
            return None;
        }
        if file.dialect == Dialect::Skill {
            let is_spare = is_aside_skill(file, home) && !self.has_only_aside_skills;
            return is_spare.then_some(Topic::OtherSkill);
        }
        let topic = roles::by_folder(path);
        let declares_itself = || roles::declares_itself(file.source, file.dialect);
        let is_prompt = match top_folder(path) {
            _ if topic != Topic::Document => false,
            _ if roles::is_aside(path) => !self.is_marked && declares_itself(),
            None if roles::is_in_capitals(file.stem) => false,
            _ if !self.is_marked || !self.is_project => true,
            None => declares_itself(),
            Some(folder) => self.command_folders.contains(folder),
        };
        (!is_prompt).then_some(topic)
    }
}

fn is_aside_skill(file: &Chosen, home: Option<Home>) -> bool {
    home.is_none() && roles::is_aside(file.stem)
}

fn fits_among_skills(file: &Chosen) -> bool {
    let is_settings =
        || file.dialect == Dialect::Gemini && !roles::declares_itself(file.source, file.dialect);
    file.dialect == Dialect::Skill || is_settings() || roles::is_in_capitals(file.stem)
}

fn top_folder(path: &str) -> Option<&str> {
    Some(path.split_once('/')?.0)
}

/// Those in which most files declare themselves prompts.
fn command_folders<'a>(loose: &[&Chosen<'a>]) -> HashSet<&'a str> {
    let mut votes = HashMap::<_, Vec<bool>>::new();
    for file in loose {
        if let Some(folder) = top_folder(&file.source.path) {
            let votes = votes.entry(folder).or_default();
            if votes.len() < SAMPLE {
                votes.push(roles::declares_itself(file.source, file.dialect));
            }
        }
    }
    votes.retain(|_, votes| 2 * votes.iter().filter(|it| **it).count() > votes.len());
    votes.into_keys().collect()
}
