//! Skills: their manifests as MCP's Skills extension spells them, and the way to their files.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use prompthost_core::model::{
    Caller, Error, ErrorKind, Result, Skill, SkillFile,
    text::{escape_line, quoted},
};
use serde_json::{Value, json};

use crate::catalog::Catalog;

/// Leaves out those that are invalid or repeated, for one of which rmcp would fail the whole list.
pub fn valid(skills: Vec<Skill>) -> Vec<rmcp::model::Skill> {
    let mut seen = HashSet::new();
    let is_new = |skill: &Skill| seen.insert(Vec::from_iter(percent_decode_str(&skill.uri)));
    let checked = |skill| {
        manifest(skill)
            .inspect_err(|error| tracing::warn!("{error}"))
            .ok()
    };
    skills
        .into_iter()
        .filter(is_new)
        .filter_map(checked)
        .collect()
}

/// The skill under the spelling of its URI that was asked for, which rmcp wants back.
pub fn at(uri: &str, mut skill: Skill) -> Skill {
    let own = std::mem::replace(&mut skill.uri, uri.into());
    if let (Some((own, _)), Some((asked, _))) = (own.rsplit_once('/'), uri.rsplit_once('/')) {
        for file in skill.files.iter_mut().flatten() {
            if let Some(rest) = file.uri.strip_prefix(own) {
                file.uri = [asked, rest].concat();
            }
        }
    }
    skill
}

/// Fails for a manifest that the extension forbids, such as one named unlike its folder.
pub fn manifest(skill: Skill) -> Result<rmcp::model::Skill> {
    let file = |it: &SkillFile| json!({ "uri": it.uri, "digest": it.digest, "size": it.size });
    let resources = match &skill.files {
        Some(files) => files.iter().map(file).collect(),
        None => Value::from("dynamic"),
    };
    let invalid = |cause: String| {
        let (uri, cause) = (quoted(&skill.uri), quoted(&cause));
        let message = format!("the skill {uri} has an invalid manifest: {cause}");
        Error::new(ErrorKind::Internal, message)
    };
    let manifest: rmcp::model::Skill = serde_json::from_value(json!({
        "uri": skill.uri,
        "frontmatter": skill.front_matter,
        "resources": resources,
        "_meta": skill.meta,
    }))
    .map_err(|error| invalid(error.to_string()))?;
    let checked = manifest.validate();
    checked.map_err(|error| invalid(error.to_string()))?;
    Ok(manifest)
}

/// For a prompt that is a skill with files, tells the model where they are and how to read them.
pub fn files_note(
    catalog: &Catalog,
    caller: &Caller,
    name: &str,
    has_tools: bool,
) -> Option<String> {
    /// The others follow the same pattern, and `list_resources` finds them.
    const SHOWN: usize = 50;
    let files = catalog.skill_files(caller, name);
    if files.is_empty() {
        return None;
    }
    let how = match has_tools {
        true => "with its read_resource tool",
        false => "as an MCP resource",
    };
    let mut note = format!(
        "This skill's files are not on disk, but on the prompthost MCP server. Read one {how}, by \
         the URI below. To run a script, read it and save a copy first.\n"
    );
    for (path, uri) in files.iter().take(SHOWN) {
        note += &format!("\n- {}: {uri}", escape_line(path));
    }
    if files.len() > SHOWN {
        note += &format!(
            "\n- and {} more, at URIs of the same form",
            files.len() - SHOWN
        );
    }
    Some(note)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_or_invalid_skill_does_not_cost_the_list() {
        let skill = |uri: &str| Skill {
            uri: uri.into(),
            front_matter: rmcp::model::object(json!({ "name": "a", "description": "b" })),
            files: None,
            meta: None,
        };
        let uris = ["x://y/a/SKILL.md", "x://%79/a/SKILL.md", "x://y/b/SKILL.md"];
        let kept = valid(uris.map(skill).into());
        assert_eq!(Vec::from_iter(kept.iter().map(|it| &it.uri)), [uris[0]]);
    }
}
