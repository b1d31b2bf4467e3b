//! Finds the files that may be packed, and reads them.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, ensure};
use prompthost_core::{git_ignores::GitIgnores, model::composed};

use crate::{
    report::{MANIFEST, Remark, Report},
    secrets,
    settings::Settings,
    source::Source,
};

/// Stops soon when the folder is a whole home or disk by mistake.
const ENTRIES: usize = 200_000;

const DEPTH: usize = 64;

/// By path.
pub type Sources = BTreeMap<String, Source>;

pub fn find(dir: &Path, settings: &Settings, report: &mut Report) -> anyhow::Result<Sources> {
    let unreadable = || format!("cannot read the folder {}", dir.display());
    let root = dir.canonicalize().with_context(unreadable)?;
    ensure!(root.is_dir(), "{} is not a folder", dir.display());
    let mut walk = Walk {
        settings,
        report,
        sources: Sources::new(),
        links: Vec::new(),
        entries: 0,
    };
    let ignores = GitIgnores::of(&root).with_context(unreadable)?;
    walk.visit(&root, "", &ignores).with_context(unreadable)?;
    walk.follow_links(&root).with_context(unreadable)?;
    Ok(walk.sources)
}

/// The `ignore` crate's own walker cannot say what it left out.
struct Walk<'a> {
    settings: &'a Settings,
    report: &'a mut Report,
    sources: Sources,
    links: Vec<Source>,
    entries: usize,
}

impl Walk<'_> {
    fn visit(&mut self, dir: &Path, prefix: &str, ignores: &GitIgnores) -> anyhow::Result<()> {
        ensure!(
            prefix.matches('/').count() <= DEPTH,
            "{prefix} lies more than {DEPTH} folders deep; move or exclude it"
        );
        let entries = fs::read_dir(dir).with_context(|| format!("./{prefix}"))?;
        for entry in entries {
            self.count()?;
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            let path = [prefix, &composed(&name.to_string_lossy())].concat();
            let may_be_secret = self.settings.allow_secrets.matches(&path, false);
            let source = Source {
                path,
                disk: entry.path(),
                may_be_secret,
            };
            let reason = match name.to_str() {
                None => Some("its name is not UTF-8"),
                Some(name) if name.starts_with('.') => Some("hidden"),
                _ if source.path.eq_ignore_ascii_case(MANIFEST) => continue,
                _ if ignores.ignores(&source.disk, kind.is_dir()) => Some("ignored by git"),
                _ if self.settings.exclude.matches(&source.path, kind.is_dir()) => Some(EXCLUDED),
                _ => None,
            };
            let slash = if kind.is_dir() { "/" } else { "" };
            match reason {
                Some(reason) => self.skip(&(source.path + slash), reason),
                None if kind.is_dir() => {
                    let ignores = ignores.enter(&source.disk)?;
                    self.visit(&source.disk, &(source.path + slash), &ignores)?;
                }
                None if kind.is_symlink() => self.links.push(source),
                None if kind.is_file() => self.add(source),
                None => self.skip(&source.path, "not a regular file"),
            }
        }
        Ok(())
    }

    /// A link can only give another name to files that the walk accepted. So none loops, leaves
    /// the folder or uncovers a hidden file.
    fn follow_links(&mut self, root: &Path) -> anyhow::Result<()> {
        if self.links.is_empty() {
            return Ok(());
        }
        let real = self.sources.clone();
        for link in std::mem::take(&mut self.links) {
            let target = link.disk.canonicalize().ok();
            let inside = target.as_ref().and_then(|to| to.strip_prefix(root).ok());
            let Some(inside) = inside.map(|path| composed(&path.to_string_lossy())) else {
                self.skip(&link.path, "a link that is broken or leaves the folder");
                continue;
            };
            let folder = format!("{inside}/");
            let mut reached: Vec<_> = real.get(&inside).into_iter().collect();
            reached.extend(under(&real, &folder));
            if reached.is_empty() {
                self.skip(&link.path, "a link to something that is not packed");
            }
            for source in reached {
                self.count()?;
                let path = [&link.path, &source.path[inside.len()..]].concat();
                if self.settings.exclude.matches(&path, false) {
                    self.skip(&path, EXCLUDED);
                } else {
                    self.add(Source {
                        path,
                        ..source.clone()
                    });
                }
            }
        }
        Ok(())
    }

    fn count(&mut self) -> anyhow::Result<()> {
        self.entries += 1;
        ensure!(
            self.entries <= ENTRIES,
            "it holds more than {ENTRIES} files and folders; name the one with the prompts"
        );
        Ok(())
    }

    fn add(&mut self, source: Source) {
        let name = source.path.rsplit('/').next().unwrap_or_default();
        if let Some(reason) = secrets::by_name(name).filter(|_| !source.may_be_secret) {
            return self
                .report
                .secrets
                .push(Remark::secret(&source.path, reason));
        }
        if let Some(twin) = self.sources.insert(source.path.clone(), source) {
            let message = "two files spell this name in different Unicode forms; rename one";
            self.report.problems.push(Remark::new(&twin.path, message));
        }
    }

    fn skip(&mut self, path: &str, reason: &str) {
        self.report.skipped.push(Remark::new(path, reason));
    }
}

const EXCLUDED: &str = "excluded by the manifest";

/// The files below `folder`, which is empty or ends with `/`.
pub fn under<'a>(sources: &'a Sources, folder: &'a str) -> impl Iterator<Item = &'a Source> {
    let from = sources.range(folder.to_owned()..).map(|(_, source)| source);
    from.take_while(move |source| source.path.starts_with(folder))
}
