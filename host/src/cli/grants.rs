//! The settings and grants that a command line gives a plugin.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Result, bail};
use prompthost_core::model::{
    Capability, Manifest,
    text::{quoted, some_of},
};

use super::options::{Usage, header, pair, path_text};
use crate::config::{self, Granted};

#[derive(clap::Args)]
#[group(id = "grants")]
pub struct Options {
    /// Give it a setting; the value is TOML, or else text
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = pair)]
    settings: Vec<(String, String)>,
    /// Grant it a folder, read-only
    #[arg(long = "dir", value_name = "NAME=PATH", value_parser = pair)]
    dirs: Vec<(String, String)>,
    /// Grant it the current project, read-only, with git if it wants that
    #[arg(long)]
    pub project: bool,
    /// Grant it GET and HEAD under a URL
    #[arg(long, value_name = "URL")]
    pub http: Vec<String>,
    /// Have the host add a header under those URLs; write a secret as ${VAR}, in single quotes
    #[arg(long = "http-header", value_name = "NAME: VALUE", value_parser = header, requires = "http")]
    http_headers: Vec<(String, String)>,
    /// Let it embed another plugin's resources
    #[arg(long, value_name = "PLUGIN")]
    embeds: Vec<String>,
}

impl Options {
    /// `--project` counts only once the `manifest` says which folder it stands for.
    pub fn granted(&self, manifest: Option<&Manifest>) -> Result<Granted> {
        let dir = |(name, path): &(String, String)| {
            let path = config::resolve(Path::new(path), Path::new(""));
            if !path.is_dir() {
                bail!(Usage(format!(
                    "--dir {name}: {} is not a folder",
                    path.display()
                )));
            }
            Ok((name.clone(), path_text(&path)?))
        };
        let manifest = manifest.filter(|_| self.project);
        Ok(Granted {
            settings: self.settings.clone(),
            dirs: self.dirs.iter().map(dir).collect::<Result<_>>()?,
            project: manifest.map(|it| self.project_of(it)).transpose()?,
            http: self.http.clone(),
            http_headers: self.http_headers.clone(),
            embeds: self.embeds.clone(),
        })
    }

    /// The one wanted folder that `--dir` leaves open, and whether git is wanted for it.
    fn project_of(&self, manifest: &Manifest) -> Result<(String, bool), Usage> {
        let wanted = || manifest.wants.iter().map(|want| &want.capability);
        let open = wanted().filter_map(|capability| match capability {
            Capability::Dir(name) if !self.dirs.iter().any(|(it, _)| it == name) => Some(name),
            _ => None,
        });
        match Vec::from_iter(BTreeSet::from_iter(open))[..] {
            [name] => Ok((
                name.clone(),
                wanted().any(|it| *it == Capability::Git(name.clone())),
            )),
            [] => Err(Usage(
                "it wants no further folder; leave out --project".into(),
            )),
            ref names => Err(Usage(format!(
                "it wants the folders {}; give --dir for all but the project",
                some_of(names.iter().map(|name| quoted(name)))
            ))),
        }
    }
}
