//! A folder's files as one value, whose digest is the folder's pin.
//!
//! Pins outlast releases, so neither the encoding nor the choice of files may change. That choice
//! therefore knows nothing of layouts: it takes whatever any of them could use.

use std::{
    collections::HashSet,
    sync::{Arc, LazyLock},
};

use anyhow::Context;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::{
    dialect::{folders_above, is_output, is_prompt_file, split},
    parallel::in_parallel,
    report::{MANIFEST, Report},
    source::{Personal, Source, Sources, check_total},
    volume::Content,
    walk::{Shape, Tree},
};

const HEADER: &[u8] = b"prompthost files 1\n";

#[derive(Serialize, Deserialize)]
struct Snapshot<'a> {
    shape: Shape,
    /// By path, then the manifest.
    #[serde(borrow)]
    files: Vec<File<'a>>,
}

#[derive(Serialize, Deserialize)]
struct File<'a> {
    path: &'a str,
    personal: Option<Personal>,
    #[serde(serialize_with = "as_bytes")]
    bytes: &'a [u8],
}

/// Serde would write a slice one byte at a time.
fn as_bytes<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

impl Tree {
    /// Reads the files, and from then on holds those very bytes. Secrets are not copied.
    pub fn snapshot(&mut self) -> anyhow::Result<Vec<u8>> {
        let takes_all = self.manifest.is_some() || self.has_template();
        let skills = self.sources.keys().map(|path| split(path));
        let skills = skills.filter(|(_, name)| name.eq_ignore_ascii_case("SKILL.md"));
        let skills = HashSet::<_>::from_iter(skills.map(|(folder, _)| folder));
        let may_be_used = |path: &str| {
            takes_all
                || is_prompt_file(path)
                || ["plugin.json", "marketplace.json", "gemini-extension.json"]
                    .contains(&split(path).1)
                || folders_above(path).any(|folder| skills.contains(folder))
        };
        let wanted = self.sources.values();
        let wanted = wanted.filter(|it| may_be_used(&it.path) && !is_output(&it.path));
        let wanted = Vec::from_iter(wanted.chain(&self.manifest));
        check_total(wanted.iter().copied())?;
        let contents = in_parallel(&wanted, |source| source.bytes());
        let files = wanted.iter().zip(&contents).filter_map(|(source, bytes)| {
            Some(File {
                path: &source.path,
                personal: source.personal.clone(),
                bytes: bytes.as_ref().ok()?,
            })
        });
        let snapshot = Snapshot {
            shape: self.shape,
            files: files.collect(),
        };
        let mut encoded = HEADER.to_vec();
        postcard::to_extend(&snapshot, &mut encoded)?;
        let paths = Vec::from_iter(wanted.iter().map(|source| source.path.clone()));
        for (path, bytes) in paths.iter().zip(contents) {
            let source = self.sources.get_mut(path).or(self.manifest.as_mut());
            if let Some(source) = source {
                source.content = bytes.map(|bytes| Arc::new(bytes) as Content);
            }
        }
        Ok(encoded)
    }

    /// A template may include or embed any file.
    fn has_template(&self) -> bool {
        let sources = Vec::from_iter(self.sources.values());
        in_parallel(&sources, |source| is_template(source)).contains(&true)
    }

    pub fn from_snapshot(encoded: &[u8]) -> anyhow::Result<Self> {
        let encoded = encoded.strip_prefix(HEADER);
        let encoded = encoded.context("a newer prompthost has stored it")?;
        let Snapshot { shape, files } = postcard::from_bytes(encoded)?;
        let mut sources = Sources::from_iter(files.into_iter().map(|file| {
            let source = Source {
                path: file.path.into(),
                content: Ok(Arc::new(file.bytes.to_vec())),
                // Whatever was stored has been let through once.
                may_be_secret: true,
                personal: file.personal,
            };
            (source.path.clone(), source)
        }));
        Ok(Self {
            manifest: sources.remove(MANIFEST),
            sources,
            shape,
            report: Report::default(),
        })
    }
}

fn is_template(source: &Source) -> bool {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?mi-u)^[ \t\x22']*template[ \t\x22']*:[ \t\x22']*(?:mini)?jinja")
            .expect("it is valid")
    });
    is_prompt_file(&source.path) && source.text().is_ok_and(|text| KEY.is_match(&text))
}
