//! The catalog's skills as the Agent Skills discovery index gives them to installers.

use std::collections::BTreeMap;

use anyhow::Result;
use bytes::Bytes;
use flate2::{Compression, write::GzEncoder};
use prompthost_core::model::{Caller, sha256};
use serde_json::{Value, json};

use super::{
    item::items,
    names,
    render::{Files, Render},
};
use crate::{
    catalog::Catalog,
    clients::native::{Names, Syntax},
};

const SCHEMA: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";

/// By the path of each one's file, from the index.
pub struct Skills(BTreeMap<String, Published>);

pub struct Published {
    /// The prompt's name in the catalog.
    pub prompt: String,
    allow: Option<Vec<String>>,
    listing: Value,
    pub content_type: &'static str,
    pub bytes: Bytes,
}

impl Skills {
    /// Always inert, since nobody here has chosen to trust them on another person's machine. It blocks.
    pub fn of(catalog: &Catalog) -> Result<Self> {
        let mut items = items(catalog, false);
        items.retain(|item| item.prompt.handling.skill_folder.is_some());
        let mut skills = BTreeMap::new();
        for (item, name) in items
            .iter()
            .zip(names::assign(items.iter().map(|it| it.name), Names::Skill))
        {
            let render = Render {
                is_trusted: false,
                ..Render::new(item, &name)
            };
            let (kind, path, content_type, bytes) = match &render.skill(&Syntax::SKILL, None) {
                files if files.len() == 1 => (
                    "skill-md",
                    files[0].0.clone(),
                    "text/markdown; charset=utf-8",
                    files[0].1.to_vec(),
                ),
                files => (
                    "archive",
                    format!("{name}.tar.gz"),
                    "application/gzip",
                    archive(files)?,
                ),
            };
            let listing = json!({
                "name": name,
                "type": kind,
                "description": item.description(),
                "url": path,
                "digest": format!("sha256:{}", sha256(&bytes)),
            });
            let published = Published {
                prompt: item.name.into(),
                allow: item.entry.exposure.allow.clone(),
                listing,
                content_type,
                bytes: bytes.into(),
            };
            skills.insert(path, published);
        }
        Ok(Self(skills))
    }

    pub fn index(&self, caller: &Caller) -> String {
        let open = self
            .0
            .values()
            .filter(|it| caller.may_use(it.allow.as_deref()));
        json!({ "$schema": SCHEMA, "skills": Vec::from_iter(open.map(|it| &it.listing)) })
            .to_string()
    }

    pub fn find(&self, caller: &Caller, path: &str) -> Option<&Published> {
        self.0
            .get(path)
            .filter(|it| caller.may_use(it.allow.as_deref()))
    }
}

/// With no times or owners, so that every replica gives the same digest.
fn archive(files: &Files) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(if bytes.starts_with(b"#!") {
            0o755
        } else {
            0o644
        });
        header.set_mtime(0);
        let (_, within) = path.split_once('/').unwrap_or_default();
        archive.append_data(&mut header, within, &bytes[..])?;
    }
    Ok(archive.into_inner()?.finish()?)
}
