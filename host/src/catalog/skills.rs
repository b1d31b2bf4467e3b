//! Merges plugins' manifests for MCP's Skills extension.

use futures::{StreamExt, stream};
use percent_encoding::percent_decode_str;
use prompthost_core::{
    cursor::Cursor,
    model::{Caller, Page, Prompt, Result, Skill, text::escape_line},
};

use super::{
    lookup::not_found,
    merged::Catalog,
    mounted::{Claim, MountedPlugin},
    resource_list::{PLUGINS_AT_ONCE, listing_call},
};
use crate::sandbox::{Context, Interface};

const ENTRY: &str = "SKILL.md";

impl Catalog {
    pub async fn skills(&self, caller: &Caller, cursor: Option<&str>) -> Result<Page<Skill>> {
        let after = Cursor::last_key(cursor, Cursor::Skills)?;
        let lists: Vec<_> = (self.mounts.iter().filter(|mount| mount.is_open_to(caller)))
            .filter_map(|mount| {
                Some((
                    mount,
                    mount
                        .validated()
                        .ok()
                        .filter(|m| m.plugin.exports(Interface::Skills))?,
                ))
            })
            .map(|(mount, validated)| async move {
                (
                    mount,
                    validated
                        .plugin
                        .skills(listing_call(mount, validated, caller))
                        .await,
                )
            })
            .collect();
        let mut lists = stream::iter(lists).buffer_unordered(PLUGINS_AT_ONCE);
        let mut skills = Vec::new();
        while let Some((mount, list)) = lists.next().await {
            match list {
                Ok(list) => {
                    skills.extend(list.into_iter().filter_map(|skill| publish(mount, skill)))
                }
                Err(error) => tracing::warn!(
                    "skills are missing from a list: {}",
                    escape_line(&error.message)
                ),
            }
        }
        skills.retain(|skill| Some(&skill.uri) > after.as_ref());
        skills.sort_by(|a, b| a.uri.cmp(&b.uri));
        Ok(self.page(skills.into_iter(), |last| Cursor::Skills(last.uri.clone())))
    }

    /// For a prompt that is a skill, its other files: each one's path in the skill, and its URI.
    pub fn skill_files(&self, caller: &Caller, name: &str) -> Vec<(String, String)> {
        let Ok((mount, prompt)) = self.find_prompt(caller, name) else {
            return Vec::new();
        };
        let Some(folder) = &prompt.handling.skill_folder else {
            return Vec::new();
        };
        let file = |claim: &Claim| {
            let path = mount.text(claim.item).strip_prefix(folder)?;
            let path = percent_decode_str(path).decode_utf8_lossy();
            (path != ENTRY).then(|| (path.into(), mount.public_text(claim).into()))
        };
        mount.claims.iter().filter_map(file).collect()
    }

    /// The folders of the skills that a model may not pick by itself, in both spellings.
    pub fn user_only_skills(&self, caller: &Caller) -> Vec<String> {
        let mut folders = Vec::new();
        for mount in self.mounts.iter().filter(|mount| mount.is_open_to(caller)) {
            for Prompt { handling, .. } in &mount.manifest().prompts {
                if let Some(folder) = &handling.skill_folder
                    && handling.disable_model_invocation
                {
                    folders.extend([folder.clone(), mount.qualify(folder)]);
                }
            }
        }
        folders
    }

    /// Whether `uri`, however it is spelled, is the `SKILL.md` of such a skill.
    pub fn is_user_only_skill(&self, caller: &Caller, uri: &str) -> bool {
        let Some((entry, item)) = self.uri_owner(caller, uri).map(|it| self.owned(it)) else {
            return false;
        };
        let Some(folder) = item.strip_suffix(ENTRY) else {
            return false;
        };
        let qualified = format!("{}+{folder}", entry.name);
        self.user_only_skills(caller).contains(&qualified)
    }

    /// The skill whose `SKILL.md` is at `uri`.
    pub async fn skill(&self, caller: &Caller, uri: &str) -> Result<Skill> {
        let located = self.locate(caller, uri)?;
        let mount = &self.mounts[located.mount];
        let validated = mount.validated()?;
        if !validated.plugin.exports(Interface::Skills) {
            return Err(not_found(uri));
        }
        let skill = validated
            .plugin
            .skill(mount.call(validated, caller), located.uri.clone())
            .await?;
        let skill = readable(mount, skill).ok_or_else(|| not_found(uri))?;
        // Answer under the spelling that was asked for.
        Ok(if located.uri == uri {
            skill
        } else {
            respell(skill, |uri| *uri = mount.qualify(uri))
        })
    }
}

/// The skill without the files that are hidden, unless it is hidden itself.
fn readable(mount: &MountedPlugin, mut skill: Skill) -> Option<Skill> {
    mount.route(&skill.uri)?;
    if let Some(files) = &mut skill.files {
        files.retain(|file| mount.route(&file.uri).is_some());
    }
    Some(skill)
}

/// A skill's files must share its scheme, so if one of them is qualified, all are.
fn publish(mount: &MountedPlugin, skill: Skill) -> Option<Skill> {
    let skill = readable(mount, skill)?;
    let is_qualified = |uri: &String| {
        let mut public = uri.clone();
        mount.publish(&mut public);
        public != *uri
    };
    let files = skill.files.iter().flatten().map(|file| &file.uri);
    let qualify = files.chain([&skill.uri]).any(is_qualified);
    Some(if qualify {
        respell(skill, |uri| *uri = mount.qualify(uri))
    } else {
        skill
    })
}

fn respell(mut skill: Skill, change: impl Fn(&mut String)) -> Skill {
    change(&mut skill.uri);
    skill
        .files
        .iter_mut()
        .flatten()
        .for_each(|file| change(&mut file.uri));
    skill
}
