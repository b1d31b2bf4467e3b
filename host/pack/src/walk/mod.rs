//! Finds the files that may be packed.

mod hidden;
mod links;
mod walker;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use prompthost_core::{
    git_ignores::GitIgnores,
    model::{Globs, composed},
};

pub use self::walker::{EXCLUDED, HIDDEN};
use self::walker::{Place, Walker};
use crate::{
    dialect::{Dialect, is_prompt_file},
    front_matter::Document,
    report::{MANIFEST, Report},
    selection::Layout,
    settings::Settings,
    source::{Source, Sources},
    volume::{Kind, Volume},
};

/// A library's files, before anything is decided about what each is.
pub struct Tree {
    pub(crate) sources: Sources,
    pub(crate) manifest: Option<Source>,
    pub(crate) shape: Shape,
    /// What the walk has passed over.
    pub(crate) report: Report,
}

/// Snapshots store it.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Shape {
    /// Somebody's own folder, where any Markdown file is likely to be a prompt.
    Folder,
    /// The top of a repository, which holds much else.
    Repository,
    /// One file, which was asked for by name.
    File,
}

impl Tree {
    /// Walks the folder or the single file at `path`.
    pub fn walk(
        volume: &dyn Volume,
        path: &Path,
        exclude: &Globs,
        layout: Layout,
    ) -> anyhow::Result<Self> {
        let unreadable = || format!("{} cannot be read", path.display());
        let (mut root, kind) = volume.resolve(path).with_context(unreadable)?;
        if kind == Kind::File {
            let source = single_file(volume, path, &root)?;
            match own_folder(&source, &root) {
                Some(folder) => root = folder,
                None => return Ok(Self::of_file(source)),
            }
        }
        // Kubernetes fills a ConfigMap's folder with links into this one.
        if let Ok((data, Kind::Folder)) = volume.resolve(&root.join("..data"))
            && data.starts_with(&root)
        {
            root = data;
        }
        let entries = volume.entries(&root).with_context(unreadable)?;
        let names = Vec::from_iter(entries.iter().filter_map(|(name, _)| name.to_str()));
        let mut tree = Self {
            sources: Sources::new(),
            manifest: manifest(volume, &root, &names),
            shape: shape(volume, &root, &names),
            report: Report::default(),
        };
        // The library reports a manifest that cannot be read.
        let Ok(settings) = Settings::read(tree.manifest.as_ref()) else {
            return Ok(tree);
        };
        let ignores = (!volume.is_commit()).then(|| GitIgnores::of(&root));
        let top = Place::top(ignores.transpose().with_context(unreadable)?);
        let mut walker = Walker::new(volume, &root, &settings, exclude, layout);
        walker.visit(&root, &top).with_context(unreadable)?;
        links::follow(&mut walker).with_context(unreadable)?;
        (tree.sources, tree.report) = walker.finish();
        Ok(tree)
    }

    fn of_file(source: Source) -> Self {
        Self {
            sources: Sources::from([(source.path.clone(), source)]),
            manifest: None,
            shape: Shape::File,
            report: Report::default(),
        }
    }
}

fn single_file(volume: &dyn Volume, named: &Path, real: &Path) -> anyhow::Result<Source> {
    let name = composed(&named.file_name().unwrap_or_default().to_string_lossy());
    ensure!(
        is_prompt_file(&name),
        "{name} is neither a folder nor a prompt file (.md or .toml)"
    );
    Ok(Source {
        path: name,
        content: Ok(volume.content(real)),
        may_be_secret: false,
        personal: None,
    })
}

/// A `SKILL.md` comes with its folder if that has the skill's name. One in `~/Downloads` does not.
fn own_folder(source: &Source, real: &Path) -> Option<PathBuf> {
    Dialect::of(&source.path).filter(|(dialect, _)| *dialect == Dialect::Skill)?;
    let text = source.text().ok()?;
    let name = Document::parse(&source.path, &text).ok()?.text("name")?;
    let folder = real.parent().filter(|folder| folder.ends_with(&name));
    folder.map(Into::into)
}

fn manifest(volume: &dyn Volume, root: &Path, names: &[&str]) -> Option<Source> {
    let found = names.iter().filter(|it| it.eq_ignore_ascii_case(MANIFEST));
    let path = root.join(found.min()?);
    let real = volume.resolve(&path).map_or(path, |(real, _)| real);
    Some(Source {
        path: MANIFEST.into(),
        content: Ok(volume.content(&real)),
        may_be_secret: true,
        personal: None,
    })
}

fn shape(volume: &dyn Volume, root: &Path, names: &[&str]) -> Shape {
    let has = |start| (names.iter()).any(|name| name.to_ascii_uppercase().starts_with(start));
    let is_top_of_commit = volume.is_commit() && root.parent().is_none();
    match is_top_of_commit || has("README") && has("LICEN") {
        true => Shape::Repository,
        false => Shape::Folder,
    }
}
