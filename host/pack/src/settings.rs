//! The folder's optional manifest.

use std::collections::BTreeMap;

use prompthost_core::model::{Globs, is_plugin_name, text::quoted};
use prompthost_pack_format::records::Http;
use serde::Deserialize;
use toml::Spanned;

use crate::{
    argument,
    dialect::is_output,
    outside::Outside,
    positional::Positional,
    report::{MANIFEST, Remark, line_at},
    selection::Layout,
    source::Source,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    name: Option<Spanned<String>>,
    version: Option<String>,
    description: Option<String>,
    include: Vec<Spanned<String>>,
    exclude: Vec<Spanned<String>>,
    resources: Vec<Spanned<String>>,
    allow_secrets: Vec<Spanned<String>>,
    embeds: Vec<String>,
    http: Vec<Spanned<Http>>,
    settings: BTreeMap<String, Spanned<toml::Table>>,
    positional: Option<Spanned<toml::Value>>,
    layout: Option<Spanned<String>>,
}

pub struct Settings {
    /// Also the scheme of bundled resources.
    pub name: String,
    pub version: String,
    pub description: String,
    /// If not empty, only these files can be prompts.
    pub include: Globs,
    pub exclude: Globs,
    pub resources: Globs,
    /// Packed even though they look like keys or credentials.
    pub allow_secrets: Globs,
    /// The plugins whose resources templates embed.
    pub embeds: Vec<String>,
    pub outside: Outside,
    pub positional: Positional,
    /// What `auto` stands for here.
    pub layout: Layout,
}

impl Settings {
    pub fn read(manifest: Option<&Source>) -> Result<Self, Remark> {
        Self::parse(&manifest.map_or(Ok(String::new()), Source::text)?)
    }

    pub fn is_resource(&self, path: &str) -> bool {
        self.resources.matches(path, false) && !is_output(path)
    }

    fn parse(text: &str) -> Result<Self, Remark> {
        let problem = |at: usize, message: String| Remark::at(MANIFEST, line_at(text, at), message);
        let written: Written =
            toml::from_str(text).map_err(|error| Remark::of_toml(MANIFEST, text, &error))?;
        let globs = |patterns: Vec<Spanned<String>>| {
            let texts = patterns.iter().map(|it| it.get_ref().clone()).collect();
            Globs::new(texts).map_err(|(index, error)| {
                problem(
                    patterns.get(index).map_or(0, |it| it.span().start),
                    error.to_string(),
                )
            })
        };
        if let Some(name) = written
            .name
            .as_ref()
            .filter(|n| !is_plugin_name(n.get_ref()))
        {
            let message = format!(
                "the name {} must start with a letter and hold only a-z, 0-9 and -",
                quoted(name.get_ref())
            );
            return Err(problem(name.span().start, message));
        }
        let positional = written.positional.map(|value| {
            let text = value.get_ref().to_string();
            Positional::parse(text.trim_matches('"'))
                .map_err(|why| problem(value.span().start, why))
        });
        let layout = written.layout.map(|it| {
            let parsed = it.get_ref().parse();
            parsed.map_err(|why: &str| problem(it.span().start, why.into()))
        });
        let declared = written.settings.into_iter().map(|(name, table)| {
            let at = table.span().start;
            argument::setting(name, table.into_inner()).map_err(|why| problem(at, why))
        });
        let outside = Outside {
            http: written.http.iter().map(|it| it.get_ref().clone()).collect(),
            settings: declared.collect::<Result<_, _>>()?,
        };
        for http in &written.http {
            outside
                .example(&http.get_ref().url)
                .map_err(|why| problem(http.span().start, why))?;
        }
        Ok(Self {
            outside,
            layout: layout.transpose()?.unwrap_or_default(),
            // Not the folder's name, or a copy of the folder would pack to other bytes.
            name: written.name.map_or("prompts".into(), Spanned::into_inner),
            version: written.version.unwrap_or_else(|| "0.0.0".into()),
            description: (written.description).unwrap_or_else(|| "A library of prompts".into()),
            include: globs(written.include)?,
            exclude: globs(written.exclude)?,
            resources: globs(written.resources)?,
            allow_secrets: globs(written.allow_secrets)?,
            embeds: written.embeds,
            positional: positional.transpose()?.unwrap_or_default(),
        })
    }
}
