//! The address of a library in a git repository.

use std::fmt;

use percent_encoding::percent_decode_str;
use prompthost_core::{
    grants::{Secret, policy::is_loopback},
    model::text::quoted,
};
use url::Url;

use super::error::ConfigError;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Git {
    /// As git takes it, with no password.
    pub url: String,
    /// `USER:PASSWORD`, if the URL came with one.
    pub login: Option<Secret>,
    /// What `update` follows. Absent for the repository's default branch.
    pub reference: Option<String>,
    /// The library's folder or file in the repository, with no `/` at either end.
    pub path: String,
}

impl Git {
    /// `text` is a URL without its `git+`, or `USER@HOST:PATH`.
    pub fn parse(text: &str) -> Result<Self, ConfigError> {
        const FORMS: &str = "give git+https://..., git+ssh://... or git+file://...";
        let refuse = |cause: &str| Err(ConfigError::new(cause, FORMS));
        let mut git = Self {
            url: text.into(),
            login: None,
            reference: None,
            path: String::new(),
        };
        if Self::is_scp_form(text) {
            return Ok(git);
        }
        let mut url = match Url::parse(text) {
            Ok(url) => url,
            Err(error) => return refuse(&format!("the source is not a URL: {error}")),
        };
        if let Err(cause) = Self::check_transport(&url) {
            return refuse(&cause);
        }
        if url.query().or(url.fragment()).is_some() {
            let fix = "remove it, and give a branch or tag as `ref`";
            return Err(ConfigError::new("the URL has a `?` or `#` part", fix));
        }
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
        let (user, password) = (decoded(url.username()), url.password().map(decoded));
        if user.starts_with('-') || url.host_str().is_some_and(|it| it.starts_with('-')) {
            return refuse("the URL's user or host starts with `-`");
        }
        /// Forges take a token in place of the user, and none issues a shorter one.
        const SHORTEST_TOKEN: usize = 20;
        let is_http = url.scheme().starts_with("http");
        if is_http && (password.is_some() || user.len() >= SHORTEST_TOKEN) {
            let login = format!("{user}:{}", password.unwrap_or_default());
            git.login = Some(Secret::new(login));
            let _ = url.set_username("");
        }
        let _ = url.set_password(None);
        git.url = url.into();
        Ok(git)
    }

    /// Such as `git@github.com:acme/prompts.git`.
    pub fn is_scp_form(text: &str) -> bool {
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphanumeric())
                && (name.chars()).all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        text.split_once(':').is_some_and(|(login, path)| {
            let names = login.split_once('@');
            names.is_some_and(|(user, host)| is_name(user) && is_name(host))
                && !path.is_empty()
                && !path.starts_with(['-', ':'])
        })
    }

    pub fn check_transport(url: &Url) -> Result<(), String> {
        match url.scheme() {
            "https" | "ssh" | "file" => Ok(()),
            "http" if is_loopback(url) => Ok(()),
            other => Err(format!(
                "a repository cannot be fetched over {}",
                quoted(other)
            )),
        }
    }

    /// A branch, a tag or a commit, which git could take for nothing else.
    pub fn parse_reference(text: &str) -> Result<String, &'static str> {
        let is_special = |c: char| c.is_control() || " ~^:?*[\\".contains(c);
        let is_name = !text.is_empty()
            && !text.starts_with(['-', '+', '/'])
            && !text.contains(is_special)
            && !text.contains("..")
            && !text.contains("@{");
        is_name
            .then(|| text.into())
            .ok_or("it is not the name of a branch, a tag or a commit")
    }

    pub fn parse_path(text: &str) -> Result<String, &'static str> {
        let parts = text.split(['/', '\\']);
        let parts = Vec::from_iter(parts.filter(|part| !matches!(*part, "" | ".")));
        let is_inside = !parts.contains(&"..") && !text.contains(char::is_control);
        is_inside
            .then(|| parts.join("/"))
            .ok_or("it is not a path within the repository")
    }

    /// A commit's whole id, under SHA-1 or SHA-256, in lower case.
    pub fn parse_commit(text: &str) -> Option<String> {
        let text = text.trim().to_ascii_lowercase();
        (matches!(text.len(), 40 | 64) && text.bytes().all(|b| b.is_ascii_hexdigit()))
            .then_some(text)
    }

    /// What the library is called: its folder, unless that is only `skills` or the like.
    pub fn name(&self) -> &str {
        const GENERIC: [&str; 5] = ["SKILL.md", "commands", "patterns", "prompts", "skills"];
        let mut folders = self.path.rsplit('/');
        let own = folders.find(|it| !GENERIC.contains(it) && !it.starts_with('.'));
        let url = self.url.trim_end_matches('/').trim_end_matches(".git");
        let repository = url.trim_end_matches('/').rsplit(['/', ':']).next();
        let name = own.filter(|it| !it.is_empty()).or(repository);
        name.unwrap_or_default().trim_end_matches(".md")
    }
}

/// As a config's `source`.
impl fmt::Display for Git {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if Self::is_scp_form(&self.url) {
            ""
        } else {
            "git+"
        };
        write!(f, "{mark}{}", self.url)
    }
}
