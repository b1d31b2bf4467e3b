//! Plugins' names, sources and paths, whether a config or a command line gives them.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use prompthost_core::{
    grants::policy::is_loopback,
    model::{
        is_plugin_name,
        text::{fold_accents, quoted},
    },
};
use url::Url;

use super::{
    error::ConfigError,
    git::Git,
    types::{Remote, Source},
};

/// The plugin name nearest to `text`.
pub fn slug(text: &str) -> String {
    if is_plugin_name(text) {
        return text.to_owned();
    }
    let folded = fold_accents(text);
    let words = folded.split(|c: char| !c.is_ascii_alphanumeric());
    let mut words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    if !words.first().is_some_and(|word| is_plugin_name(word)) {
        words.insert(0, "plugin");
    }
    words.join("-")
}

/// Makes `path` absolute: `~` is the user's home, and a relative path starts at `base`.
///
/// Links are left as they are, so that a link which is later pointed elsewhere is followed anew.
pub fn resolve(path: &Path, base: &Path) -> PathBuf {
    let path = match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => base.join(path),
    };
    std::path::absolute(&path).unwrap_or(path)
}

impl Source {
    /// A relative path starts at `base`; an empty `base` is the working directory.
    pub fn parse(text: &str, base: &Path) -> Result<Self, ConfigError> {
        const FORMS: &str =
            "give a .wasm file, a folder, git+https://..., https://..., oci://... or builtin:NAME";
        let refuse = |cause: &str| Err(ConfigError::new(cause, FORMS));
        if let Some(name) = text.strip_prefix("builtin:") {
            return Ok(Self::Builtin(name.to_owned()));
        }
        let repository = text.strip_prefix("git+").filter(|url| url.contains(':'));
        if let Some(url) = repository.or(Git::is_scp_form(text).then_some(text)) {
            return Ok(Self::Remote(Remote::Git(Git::parse(url)?)));
        }
        let Some((scheme, rest)) = text.split_once("://") else {
            return match text {
                "" => refuse("the source is empty"),
                path => Ok(Self::Path(resolve(Path::new(path), base))),
            };
        };
        if rest
            .split('/')
            .next()
            .is_some_and(|host| host.contains('@'))
        {
            return refuse("the source holds a user name or password");
        }
        if scheme.eq_ignore_ascii_case("oci") {
            return Ok(Self::Remote(Remote::Oci(rest.to_owned())));
        }
        match Url::parse(text) {
            Ok(url) if url.scheme() == "https" || url.scheme() == "http" && is_loopback(&url) => {
                Ok(Self::Remote(Remote::Https(url)))
            }
            Ok(url) => refuse(&format!(
                "a source cannot be a {} URL",
                quoted(url.scheme())
            )),
            Err(error) => refuse(&format!("the source is not a URL: {error}")),
        }
    }

    /// The name that the plugin has unless it is given one.
    pub fn default_name(&self) -> String {
        match self {
            Self::Builtin(name) => slug(name),
            Self::Remote(Remote::Https(url)) => {
                let path = percent_decode_str(url.path()).decode_utf8_lossy();
                slug(
                    &Path::new(&*path)
                        .file_stem()
                        .unwrap_or_default()
                        .to_string_lossy(),
                )
            }
            Self::Remote(Remote::Oci(reference)) => {
                let last = reference.rsplit('/').next().unwrap_or_default();
                slug(last.split([':', '@']).next().unwrap_or_default())
            }
            Self::Remote(Remote::Git(git)) => {
                slug(&percent_decode_str(git.name()).decode_utf8_lossy())
            }
            Self::Path(path) => {
                // A path that ends in `..` has no stem until it is resolved.
                let resolved = path.canonicalize().unwrap_or_default();
                let stem = path.file_stem().or(resolved.file_stem());
                slug(&stem.unwrap_or_default().to_string_lossy())
            }
        }
    }
}

/// A SHA-256 digest as tools print it, in lower-case hex.
pub fn parse_digest(text: &str) -> Option<String> {
    let text = text.trim().to_ascii_lowercase();
    let digits = text.strip_prefix("sha256:").unwrap_or(&text);
    (digits.len() == 64 && digits.bytes().all(|b| b.is_ascii_hexdigit())).then(|| digits.into())
}
