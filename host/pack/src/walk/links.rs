//! Follows symbolic links.
//!
//! A link may give another name to files that the walk has found. Anywhere else it leads only to a
//! prompt file or a skill, since a clone's links are a stranger's.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use prompthost_core::{git_ignores::GitIgnores, model::composed};

use super::walker::{Place, Walker};
use crate::{
    dialect::is_prompt_file,
    source::Personal,
    volume::{Kind, Volume},
};

pub fn follow(walker: &mut Walker) -> anyhow::Result<()> {
    let mut entered = HashSet::new();
    while let Some((link, place)) = walker.links.pop_front() {
        let refusal = match walker.volume.resolve(&link) {
            Err(_) if walker.volume.is_commit() => "a link that is broken or leaves the repository",
            Err(_) => "a broken link",
            Ok((target, _)) if link.starts_with(&target) => "a link to a folder that holds it",
            Ok((target, _)) if rename_found(walker, &target, &place)? => continue,
            Ok((target, kind)) if is_allowed(walker, &link, &target, kind) => {
                if kind == Kind::File || entered.insert(target.clone()) {
                    enter(walker, &target, kind, place)?;
                }
                continue;
            }
            Ok(_) => "a link to neither a prompt file nor a skill",
        };
        walker.refuse(&place.path, refusal);
    }
    Ok(())
}

/// Says whether the walk had found anything at `target`.
fn rename_found(walker: &mut Walker, target: &Path, link: &Place) -> anyhow::Result<bool> {
    let below = walker.found.range(PathBuf::from(target)..);
    let below = below.map_while(|(real, first)| {
        let rest = real.strip_prefix(target).ok()?.iter();
        let rest = rest.map(|part| format!("/{}", composed(&part.to_string_lossy())));
        let path = link.path.clone() + &String::from_iter(rest);
        Some((real.clone(), first.clone(), path))
    });
    let below = Vec::from_iter(below);
    let has_any = !below.is_empty();
    for (real, first, path) in below {
        walker.count()?;
        walker.add_again(&real, &first, link, path);
    }
    Ok(has_any)
}

fn is_allowed(walker: &Walker, link: &Path, target: &Path, kind: Kind) -> bool {
    let inside = target.strip_prefix(walker.root).ok().and_then(Path::to_str);
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    let is_folder = kind == Kind::Folder;
    if name.starts_with('.') || inside.is_some_and(|it| walker.exclusion(it, is_folder).is_some()) {
        return false;
    }
    let volume = walker.volume;
    let is_in_skill = || link.ancestors().skip(1).any(|it| is_skill(volume, it));
    match kind {
        _ if mirrors_a_skill(volume, link, target) => true,
        Kind::Folder => is_skill(volume, target) || mirrors_commands(link, target),
        // A skill would serve any program's TOML settings as its own file.
        Kind::File => is_prompt_file(&name) && !(name.ends_with(".toml") && is_in_skill()),
        _ => false,
    }
}

fn is_skill(volume: &dyn Volume, folder: &Path) -> bool {
    volume.resolve(&folder.join("SKILL.md")).is_ok()
}

/// Stow and nix link each entry of a skill to the same place in another copy of that skill.
fn mirrors_a_skill(volume: &dyn Volume, link: &Path, target: &Path) -> bool {
    let pairs = link.ancestors().zip(target.ancestors());
    let mut alike = pairs.take_while(|(link, target)| link.file_name() == target.file_name());
    alike.any(|(_, target)| target.parent().is_some_and(|it| is_skill(volume, it)))
}

/// They also link a whole folder of commands or skills, or one just below it, under its own name.
fn mirrors_commands(link: &Path, target: &Path) -> bool {
    let is_tools_own = |it: &Path| ["commands", "prompts", "skills"].map(|name| it.ends_with(name));
    let mut folders = target.ancestors().take(2);
    link.file_name() == target.file_name() && folders.any(|it| is_tools_own(it).contains(&true))
}

fn enter(walker: &mut Walker, target: &Path, kind: Kind, mut place: Place) -> anyhow::Result<()> {
    if !walker.volume.is_commit() {
        place.personal.get_or_insert_with(|| Personal {
            entry: place.path.clone(),
            is_link: true,
        });
    }
    if kind == Kind::File {
        walker.add(target, place);
        return Ok(());
    }
    place.ignores = place.ignores.map(|_| GitIgnores::of(target)).transpose()?;
    walker.visit(target, &place)
}
