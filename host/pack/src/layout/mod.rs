//! Decides which files are prompts, and what each would like to be called.

mod chosen;
mod manifests;
mod markers;
mod recognised;
mod roles;

use std::collections::HashSet;

use prompthost_core::model::Globs;

pub use self::chosen::{Chosen, Origin};
use self::markers::Markers;
use crate::{
    dialect::{Dialect, Paperwork, paperwork, split, without_suffix},
    report::{Remark, Topic},
    selection::{Layout, Selection},
    settings::Settings,
    skill,
    source::{Source, Sources, under},
    walk::Shape,
};

/// The prompts, and a remark on each other file that is not part of a skill or a resource.
pub fn choose<'a>(
    sources: &'a Sources,
    shape: Shape,
    settings: &Settings,
    selection: &Selection,
) -> (Vec<Chosen<'a>>, Vec<Remark>) {
    let (mut files, mut others) = (Vec::new(), Vec::new());
    for source in sources.values() {
        match classify(source, sources, shape) {
            Ok(chosen) if chosen.dialect == Dialect::Skill => files.push(chosen),
            _ if settings.is_resource(&source.path) => {}
            Ok(chosen) => files.push(chosen),
            Err(reason) => others.push(Remark::new(&source.path, reason)),
        }
    }
    let includes = [&settings.include, &selection.include];
    let mut chosen = match selection.layout {
        Layout::Auto if shape != Shape::File => {
            let markers = Markers::find(sources);
            others.retain(|it| markers.flaws.iter().all(|flaw| flaw.file != it.file));
            others.extend(markers.flaws.iter().cloned());
            let (mut chosen, left_out) = recognised::sort(files, &markers, shape);
            let widening = widening(includes, &chosen);
            for (file, topic) in left_out {
                match widening
                    .iter()
                    .any(|it| it.matches(&file.source.path, false))
                {
                    true => chosen.push(file),
                    false => others.push(left_out_remark(&file, topic)),
                }
            }
            chosen
        }
        _ => files,
    };
    chosen.retain(|file| {
        let path = &file.source.path;
        let is_included = (includes.iter()).all(|it| it.is_empty() || it.matches(path, false));
        others.extend((!is_included).then(|| Remark::new(path, "not included")));
        is_included
    });
    let skills = chosen.iter().filter(|it| it.dialect == Dialect::Skill);
    let skills = HashSet::<_>::from_iter(skills.map(|it| split(&it.source.path).0));
    let is_in_skill = |path: &str| skill::holds(&skills, path);
    others.retain(|remark| remark.topic == Topic::OtherSkill || !is_in_skill(&remark.file));
    chosen.retain(|it| {
        it.dialect == Dialect::Skill || it.origin.is_some() || !is_in_skill(&it.source.path)
    });
    (chosen, others)
}

fn classify<'a>(
    source: &'a Source,
    sources: &Sources,
    shape: Shape,
) -> Result<Chosen<'a>, &'static str> {
    let (mut dialect, mut stem) = Dialect::of(&source.path).ok_or("not a prompt file")?;
    if skill::is_entry(source) {
        (dialect, stem) = (Dialect::Skill, split(&source.path).0.trim_end_matches('/'));
    }
    if dialect == Dialect::Markdown && shape != Shape::File {
        if paperwork(stem) == Paperwork::Certain {
            return Err("about the repository, not a prompt");
        }
        if let Some(folder) = without_suffix(stem, "/user").map(|folder| format!("{folder}/"))
            && under(sources, &folder)
                .any(|other| other.path[folder.len()..].eq_ignore_ascii_case("system.md"))
        {
            return Err("fabric uses only the system.md beside it");
        }
    }
    Ok(Chosen {
        source,
        dialect,
        stem,
        origin: (shape == Shape::File).then(Origin::default),
    })
}

/// The patterns that match no served prompt, and so ask for what the layout leaves out. The others
/// only narrow the library.
fn widening(includes: [&Globs; 2], served: &[Chosen]) -> Vec<Globs> {
    let patterns = includes.iter().flat_map(|it| it.patterns());
    let each = patterns.flat_map(|pattern| Globs::new(vec![pattern.clone()]));
    let narrows = |it: &Globs| {
        served
            .iter()
            .any(|file| it.matches(&file.source.path, false))
    };
    each.filter(|it| !narrows(it)).collect()
}

fn left_out_remark(file: &Chosen, topic: Topic) -> Remark {
    let path = &file.source.path;
    let reason = match topic {
        Topic::Document if file.dialect == Dialect::Gemini => {
            return Remark::new(path, "not a prompt file");
        }
        Topic::Agent => "an agent, not a command",
        Topic::Instructions => "instructions, not a command",
        Topic::OtherSkill => "a skill within another, or among docs, examples or tests",
        _ => "outside the library's commands and skills",
    };
    Remark::new(path, reason).about(topic)
}
