//! The settings and URLs that a manifest declares for its templates.

use prompthost_core::{
    grants::policy::Prefix,
    model::{
        Argument,
        text::{closest, quoted},
    },
};
use prompthost_pack_format::{
    address::{self, Part},
    records::Http,
};
use url::Url;

use crate::report::MANIFEST;

#[derive(Default)]
pub struct Outside {
    pub settings: Vec<Argument>,
    pub http: Vec<Http>,
}

impl Outside {
    pub fn is_empty(&self) -> bool {
        self.settings.is_empty() && self.http.is_empty()
    }

    /// Where a setting is among those that are declared.
    pub fn position_of(&self, name: &str) -> Result<usize, String> {
        let names = || self.settings.iter().map(|it| it.name.as_str());
        names().position(|it| it == name).ok_or_else(|| {
            let fix = match closest(name, names()) {
                Some(meant) => format!("did you mean {}?", quoted(meant)),
                None => format!("declare it under [settings] in {MANIFEST}"),
            };
            format!("there is no setting {}; {fix}", quoted(name))
        })
    }

    /// Whether the manifest wants it.
    pub fn check_url(&self, written: &str) -> Result<(), String> {
        let url = self.example(written)?;
        let mut wanted = self.http.iter().flat_map(|it| self.example(&it.url));
        match wanted.any(|prefix| Prefix(&prefix).covers(&url)) {
            true => Ok(()),
            false => Err(format!(
                "{} is not wanted; add an [[http]] table to {MANIFEST}, with a `url` that it starts with",
                quoted(written)
            )),
        }
    }

    /// A URL that `written` could become.
    pub fn example(&self, written: &str) -> Result<Url, String> {
        let (mut text, rest) = match address::split_setting(written) {
            None => (String::new(), written),
            Some((name, rest)) => (
                format!("https://setting-{}.invalid", self.position_of(name)?),
                rest,
            ),
        };
        for part in address::parts(rest) {
            text += match part {
                Part::Text(text) if text.starts_with('{') => {
                    return Err(format!(
                        "in {}, write `{{}}` where a value goes, and give the value after the URL",
                        quoted(written)
                    ));
                }
                Part::Text(text) => text,
                Part::Value { .. } => "value",
            };
        }
        let url = Url::parse(&text)
            .ok()
            .filter(|it| matches!(it.scheme(), "http" | "https"));
        url.ok_or_else(|| {
            format!(
                "{} must start with http://, https:// or a setting, as in {{api}}/items",
                quoted(written)
            )
        })
    }
}
