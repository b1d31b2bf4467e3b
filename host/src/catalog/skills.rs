//! Merges plugins' manifests for MCP's Skills extension.

use futures::{StreamExt, stream};
use percent_encoding::percent_decode_str;

use super::{
    Catalog,
    claims::not_found,
    cursor::Cursor,
    resource_list::{PLUGINS_AT_ONCE, listing_call},
    seat::{Claim, Seat},
};
use crate::{
    model::{Caller, Page, Prompt, Result, Skill, text::escape_line},
    sandbox::{Context, Interface},
};

const ENTRY: &str = "SKILL.md";

impl Catalog {
    pub async fn skills(&self, caller: &Caller, cursor: Option<&str>) -> Result<Page<Skill>> {
        let after = Cursor::last_key(cursor, Cursor::Skills)?;
        let lists: Vec<_> = (self.seats.iter().filter(|seat| seat.is_open_to(caller)))
            .filter_map(|seat| {
                Some((
                    seat,
                    seat.member()
                        .ok()
                        .filter(|m| m.plugin.exports(Interface::Skills))?,
                ))
            })
            .map(|(seat, member)| async move {
                (
                    seat,
                    member
                        .plugin
                        .skills(listing_call(seat, member, caller))
                        .await,
                )
            })
            .collect();
        let mut lists = stream::iter(lists).buffer_unordered(PLUGINS_AT_ONCE);
        let mut skills = Vec::new();
        while let Some((seat, list)) = lists.next().await {
            match list {
                Ok(list) => {
                    skills.extend(list.into_iter().filter_map(|skill| publish(seat, skill)))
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
        let Ok((seat, prompt)) = self.find_prompt(caller, name) else {
            return Vec::new();
        };
        let Some(folder) = &prompt.handling.skill_folder else {
            return Vec::new();
        };
        let file = |claim: &Claim| {
            let path = seat.text(claim.item).strip_prefix(folder)?;
            let path = percent_decode_str(path).decode_utf8_lossy();
            (path != ENTRY).then(|| (path.into(), seat.public_text(claim).into()))
        };
        seat.claims.iter().filter_map(file).collect()
    }

    /// The folders of the skills that a model may not pick by itself, in both spellings.
    pub fn user_only_skills(&self, caller: &Caller) -> Vec<String> {
        let mut folders = Vec::new();
        for seat in self.seats.iter().filter(|seat| seat.is_open_to(caller)) {
            for Prompt { handling, .. } in &seat.manifest().prompts {
                if let Some(folder) = &handling.skill_folder
                    && handling.disable_model_invocation
                {
                    folders.extend([folder.clone(), seat.qualify(folder)]);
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
        let seat = &self.seats[located.seat];
        let member = seat.member()?;
        if !member.plugin.exports(Interface::Skills) {
            return Err(not_found(uri));
        }
        let skill = member
            .plugin
            .skill(seat.call(member, caller), located.uri.clone())
            .await?;
        let skill = readable(seat, skill).ok_or_else(|| not_found(uri))?;
        // Answer under the spelling that was asked for.
        Ok(if located.uri == uri {
            skill
        } else {
            respell(skill, |uri| *uri = seat.qualify(uri))
        })
    }
}

/// The skill without the files that are hidden, unless it is hidden itself.
fn readable(seat: &Seat, mut skill: Skill) -> Option<Skill> {
    seat.route(&skill.uri)?;
    if let Some(files) = &mut skill.files {
        files.retain(|file| seat.route(&file.uri).is_some());
    }
    Some(skill)
}

/// A skill's files must share its scheme, so if one of them is qualified, all are.
fn publish(seat: &Seat, skill: Skill) -> Option<Skill> {
    let skill = readable(seat, skill)?;
    let is_qualified = |uri: &String| {
        let mut public = uri.clone();
        seat.publish(&mut public);
        public != *uri
    };
    let files = skill.files.iter().flatten().map(|file| &file.uri);
    let qualify = files.chain([&skill.uri]).any(is_qualified);
    Some(if qualify {
        respell(skill, |uri| *uri = seat.qualify(uri))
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
