//! Skills: their manifests as MCP's Skills extension spells them, and the way to their files.

use serde_json::{Value, json};

use crate::{
    catalog::Catalog,
    model::{
        Caller, Error, ErrorKind, Result, Skill, SkillFile,
        text::{escape_line, quoted},
    },
};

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
