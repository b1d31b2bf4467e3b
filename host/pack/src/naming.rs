//! Gives each prompt a name of its own.

use std::collections::{BTreeMap, HashSet};

use prompthost_core::model::text::{closest, quoted};

use crate::{
    dialect::{Dialect, is_hidden, prompt_name},
    layout::Chosen,
    prompt::Draft,
    report::{Remark, Report, Topic},
};

pub type Named<'a> = (&'a Chosen<'a>, Box<Draft>);

/// The prompts by name.
///
/// Of copies of one prompt, the first by [`precedence`] is served. Different prompts with one name
/// are qualified, except for a first that is a skill or belongs to the top of the library.
pub fn settle<'a>(prompts: Vec<Named<'a>>, report: &mut Report) -> BTreeMap<String, Named<'a>> {
    let mut rivals = BTreeMap::<_, Vec<_>>::new();
    for prompt in prompts {
        let name = prompt.1.listing.name.clone();
        rivals.entry(name).or_default().push(prompt);
    }
    let mut taken = HashSet::from_iter(rivals.keys().cloned());
    let mut named = BTreeMap::new();
    for (name, mut rivals) in rivals {
        rivals.sort_by_key(|(file, _)| precedence(file));
        let distinct = without_copies(&name, rivals, report);
        let is_contested = distinct.len() > 1;
        for (index, (file, draft)) in distinct.into_iter().enumerate() {
            let is_preferred = file.dialect == Dialect::Skill || qualifier(file).is_empty();
            if !is_contested || index == 0 && is_preferred {
                named.insert(name.clone(), (file, draft));
                continue;
            }
            let path = &file.source.path;
            let Some(longer) = free_name(&name, file, &mut taken) else {
                let message = format!("another prompt is also `{name}`; rename or exclude one");
                report.problems.push(Remark::new(path, message));
                continue;
            };
            let message = format!("served as `{longer}`, since another prompt is `{name}` too");
            report.renamed.push(Remark::new(path, message));
            named.insert(longer, (file, draft));
        }
    }
    named
}

/// Skills come first. A visible file comes before a tool's hidden one, which is often its copy.
fn precedence<'a>(file: &Chosen<'a>) -> impl Ord + use<'a> {
    let path = &file.source.path;
    (
        file.dialect != Dialect::Skill,
        file.dialect == Dialect::Skill && is_hidden(path),
        file.origin.as_ref().map_or(0, |origin| origin.rank),
        file.dialect,
        is_hidden(path),
        path,
    )
}

fn qualifier<'a>(file: &'a Chosen) -> &'a str {
    file.origin.as_ref().map_or("", |origin| &origin.qualifier)
}

fn without_copies<'a>(name: &str, rivals: Vec<Named<'a>>, report: &mut Report) -> Vec<Named<'a>> {
    if rivals.len() == 1 {
        return rivals;
    }
    let (mut by_place, mut by_text) = (BTreeMap::new(), BTreeMap::new());
    let mut distinct = Vec::new();
    for (file, draft) in rivals {
        let path = &file.source.path;
        let place = (qualifier(file), file.stem, file.dialect == Dialect::Skill);
        let is_by_path = file.origin.is_none();
        // Where paths are the names, only the author can have meant something by two alike.
        let place = if is_by_path { ("", "", false) } else { place };
        let text = (draft.body.clone(), draft.listing.description.clone());
        if let Some(first) = by_place.get(&place).filter(|_| is_by_path) {
            let message = format!("{first} is also the prompt `{name}`; rename or exclude one");
            report.problems.push(Remark::new(path, message));
        } else if let Some(first) = by_place.get(&place).or(by_text.get(&text)) {
            let remark = Remark::new(path, format!("another copy of {first}"));
            report.skipped.push(remark.about(Topic::Copy));
        } else {
            by_place.insert(place, path);
            by_text.insert(text, path);
            distinct.push((file, draft));
        }
    }
    distinct
}

/// The name behind its plugin's, or else the file's whole path.
fn free_name(name: &str, file: &Chosen, taken: &mut HashSet<String>) -> Option<String> {
    let qualified = Some(qualifier(file)).filter(|it| !it.is_empty());
    let qualified = qualified.map(|it| prompt_name(&format!("{it}/{name}")));
    let whole = Dialect::of(&file.source.path).map(|(_, stem)| {
        let parts = stem.split('/').map(|part| part.trim_start_matches('.'));
        prompt_name(&Vec::from_iter(parts).join("/"))
    });
    let mut names = qualified.into_iter().chain(whole);
    names.find(|name| !name.is_empty() && taken.insert(name.clone()))
}

/// Applies the admin's `rename`, all at once, so that two prompts can swap names.
pub fn rename<'a>(
    named: &mut BTreeMap<String, Named<'a>>,
    renames: &BTreeMap<String, String>,
    report: &mut Report,
) {
    let mut complain = |message| report.problems.push(Remark::new("`rename`", message));
    let mut moving = Vec::new();
    for (old, new) in renames {
        let Some(prompt) = named.remove(old) else {
            let meant = closest(old, named.keys().map(String::as_str));
            let meant = meant.map(|it| format!("; did you mean {}?", quoted(it)));
            let meant = meant.unwrap_or_default();
            complain(format!("there is no prompt {}{meant}", quoted(old)));
            continue;
        };
        moving.push((old, new, prompt));
    }
    for (old, new, prompt) in moving {
        let free = [new, old].into_iter().find(|it| !named.contains_key(*it));
        if free != Some(new) {
            let (old, new) = (quoted(old), quoted(new));
            complain(format!(
                "{old} cannot be {new}, which is taken; choose another"
            ));
        }
        named.extend(free.map(|name| (name.clone(), prompt)));
    }
}
