//! What a package's manifest declares.

use prompthost_sdk::prelude::*;
use serde_json::Map;

use crate::folder::Folder;
use crate::{
    file,
    folder::{self, Found},
};

/// Where one kind of manifest keeps things. In a key, `*` stands for each name at that place.
struct Layout {
    name: &'static str,
    packages: &'static [&'static str],
    dependencies: &'static [&'static str],
}

const LAYOUTS: [Layout; 3] = [
    Layout {
        name: "Cargo.toml",
        packages: &["/package", "/workspace/package"],
        dependencies: &[
            "dependencies",
            "dev-dependencies",
            "build-dependencies",
            "workspace.dependencies",
            "target.*.dependencies",
            "target.*.dev-dependencies",
            "target.*.build-dependencies",
        ],
    },
    Layout {
        name: "package.json",
        packages: &[""],
        dependencies: &[
            "dependencies",
            "devDependencies",
            "peerDependencies",
            "optionalDependencies",
        ],
    },
    Layout {
        name: "pyproject.toml",
        packages: &["/project", "/tool/poetry"],
        dependencies: &[
            "project.dependencies",
            "project.optional-dependencies.*",
            "dependency-groups.*",
            "build-system.requires",
            "tool.poetry.dependencies",
            "tool.poetry.dev-dependencies",
            "tool.poetry.group.*.dependencies",
        ],
    },
];

pub fn is_manifest(name: &str) -> bool {
    LAYOUTS.iter().any(|layout| layout.name == name)
}

/// The manifests of the closest folder, at or above a path, that has any.
pub fn nearest(path: &str) -> Result<Vec<String>> {
    let ends = path.rmatch_indices('/').map(|(slash, _)| slash).chain([0]);
    for end in ends {
        if let Found::Folder(folder) = folder::find(&path[..end])? {
            let manifests = folder
                .sorted()
                .into_iter()
                .filter(|entry| is_manifest(&entry.name) && Folder::shows(entry));
            let paths: Vec<_> = manifests.map(|entry| folder.path_of(entry)).collect();
            if !paths.is_empty() {
                return Ok(paths);
            }
        }
    }
    Ok(Vec::new())
}

pub fn summary(path: &str) -> Result<Json> {
    let layout = LAYOUTS
        .iter()
        .find(|layout| layout.name == file::name(path))
        .ok_or_else(|| {
            Error::invalid_argument(format!(
                "{path} is not a Cargo.toml, package.json or pyproject.toml"
            ))
        })?;
    summarise(layout, &file::read(path)?)
        .map_err(|error| Error::invalid_argument(format!("{path} does not parse: {error}")))
}

fn summarise(layout: &Layout, bytes: &[u8]) -> Result<Json> {
    let text = str::from_utf8(bytes)?.trim_start_matches('\u{feff}');
    let manifest: Json = if layout.name.ends_with(".json") {
        serde_json::from_str(text)?
    } else {
        toml::from_str(text)?
    };
    let mut summary = Map::new();
    for field in ["name", "version", "description", "license", "scripts"] {
        let value = layout
            .packages
            .iter()
            .find_map(|table| manifest.pointer(table)?.get(field));
        summary.extend(value.map(|value| (field.into(), value.clone())));
    }
    let mut sections = Map::new();
    for key in layout.dependencies {
        gather(
            &manifest,
            &key.split('.').collect::<Vec<_>>(),
            "",
            &mut sections,
        );
    }
    summary.insert("dependencies".into(), sections.into());
    Ok(summary.into())
}

fn gather(value: &Json, key: &[&str], found_at: &str, sections: &mut Map<String, Json>) {
    let Some((step, rest)) = key.split_first() else {
        sections.insert(found_at.trim_start_matches('.').into(), value.clone());
        return;
    };
    for (name, inner) in value.as_object().into_iter().flatten() {
        if *step == "*" || step == name {
            gather(inner, rest, &format!("{found_at}.{name}"), sections);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_each_section_under_its_key() {
        let cargo = "\u{feff}[package]\r\nname = 'a'\r\n[target.'cfg(unix)'.dependencies]\r\nlibc = '0.2'\r\n";
        assert_eq!(
            summarise(&LAYOUTS[0], cargo.as_bytes()),
            Ok(
                json!({ "name": "a", "dependencies": { "target.cfg(unix).dependencies": { "libc": "0.2" } } })
            )
        );
        let poetry =
            "[tool.poetry]\nname = 'b'\n[tool.poetry.group.dev.dependencies]\nruff = '*'\n";
        assert_eq!(
            summarise(&LAYOUTS[2], poetry.as_bytes()),
            Ok(
                json!({ "name": "b", "dependencies": { "tool.poetry.group.dev.dependencies": { "ruff": "*" } } })
            )
        );
    }
}
