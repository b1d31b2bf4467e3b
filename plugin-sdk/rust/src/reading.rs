//! Reading and listing resources.

use std::time::Duration;

use crate::{
    __private::wit::{resources as wit, types::Body},
    Json, Resource, Values,
    items::labels,
};

/// A URI that matched one of a [`Plugin`](crate::Plugin)'s resources or templates.
///
/// ```
/// # use prompthost_sdk::*;
/// fn read(request: ReadRequest) -> Result<Reading> {
///     Ok(format!("Hello, {}.", request.variables.get("name").unwrap_or("you")).into())
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ReadRequest {
    /// The URI, as the plugin spells it.
    pub uri: String,
    /// The template that matched, or `None` for a fixed resource.
    pub template: Option<String>,
    /// The template's variables, decoded.
    pub variables: Values,
}

/// The data of a resource. Text, bytes and [`Json`] convert to it.
///
/// ```
/// let page = prompthost_sdk::Contents::text("# Title").mime("text/markdown");
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Contents(pub(crate) wit::Contents);

impl Contents {
    fn new(body: Body) -> Self {
        Self(wit::Contents {
            uri: String::new(),
            mime_type: None,
            body,
            meta: None,
        })
    }

    /// Text.
    ///
    /// ```
    /// let note = prompthost_sdk::Contents::text("Buy rice.");
    /// ```
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Body::Text(text.into()))
    }

    /// Raw bytes, which the host encodes.
    ///
    /// ```
    /// let data = prompthost_sdk::Contents::blob([0, 159, 146]).mime("application/octet-stream");
    /// ```
    pub fn blob(bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(Body::Blob(bytes.into()))
    }

    /// Gives it a URI other than the one that was read.
    ///
    /// ```
    /// let part = prompthost_sdk::Contents::text("Chapter one").at("book://chapters/1");
    /// ```
    pub fn at(mut self, uri: impl Into<String>) -> Self {
        self.0.uri = uri.into();
        self
    }

    labels!("Contents::text(\"# Title\")": mime, meta);

    /// Its text, unless it is a blob. Meant for tests.
    ///
    /// ```
    /// assert_eq!(prompthost_sdk::Contents::text("a").as_text(), Some("a"));
    /// ```
    pub fn as_text(&self) -> Option<&str> {
        match &self.0.body {
            Body::Text(text) => Some(text),
            Body::Blob(_) => None,
        }
    }
}

impl From<String> for Contents {
    fn from(text: String) -> Self {
        Self::text(text)
    }
}

impl From<&str> for Contents {
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

impl From<Vec<u8>> for Contents {
    fn from(bytes: Vec<u8>) -> Self {
        Self::blob(bytes)
    }
}

impl From<Json> for Contents {
    fn from(json: Json) -> Self {
        Self::text(format!("{json:#}")).mime("application/json")
    }
}

/// The result of a read: one or more [`Contents`], and how they may be cached.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # use std::time::Duration;
/// let rates = Reading::from("1 EUR = 1.08 USD").ttl(Duration::from_secs(60)).public();
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Reading(pub(crate) wit::Reading);

impl Reading {
    /// Adds more contents.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// let book = Reading::from("Contents").and(Contents::text("One").at("book://chapters/1"));
    /// ```
    pub fn and(mut self, contents: impl Into<Contents>) -> Self {
        self.0.contents.push(contents.into().0);
        self
    }

    /// Lets the host and the client reuse it for this long.
    ///
    /// ```
    /// let status = prompthost_sdk::Reading::from("green").ttl(std::time::Duration::from_secs(5));
    /// ```
    pub fn ttl(mut self, time: Duration) -> Self {
        self.0.ttl_ms = time.as_millis().try_into().unwrap_or(u64::MAX);
        self
    }

    /// Lets every caller reuse it. The host ignores this under authentication or any grant.
    ///
    /// ```
    /// let licence = prompthost_sdk::Reading::from("Apache-2.0").public();
    /// ```
    pub fn public(mut self) -> Self {
        self.0.scope = wit::CacheScope::Public;
        self
    }
}

impl<C: Into<Contents>> From<C> for Reading {
    fn from(contents: C) -> Self {
        let contents = vec![contents.into().0];
        Self(wit::Reading {
            contents,
            ttl_ms: 0,
            scope: wit::CacheScope::Private,
        })
    }
}

/// Part of a list of resources that come and go. Each must match one of the plugin's templates.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// fn notes(cursor: Option<String>) -> Result<Page> {
///     let mut names = fs::read_dir("/notes")?.into_iter().map(|entry| entry.name).collect::<Vec<_>>();
///     names.retain(|name| Some(name) > cursor.as_ref());
///     let page = Page::new(names.iter().take(100).map(|name| Resource::new(uri!("note://{name}"), name)));
///     Ok(if names.len() > 100 { page.next(&names[99]) } else { page })
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Page(pub(crate) wit::Page);

impl Page {
    /// The last or only page.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// let page = Page::new([Resource::new("note://a", "a")]);
    /// ```
    pub fn new(resources: impl IntoIterator<Item = Resource>) -> Self {
        let resources = resources.into_iter().map(|resource| resource.0).collect();
        Self(wit::Page {
            resources,
            next_cursor: None,
        })
    }

    /// Says where the next page starts. The cursor comes back through a client, so do not trust it.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// let page = Page::new([Resource::new("note://a", "a")]).next("a");
    /// ```
    pub fn next(mut self, cursor: impl Into<String>) -> Self {
        self.0.next_cursor = Some(cursor.into());
        self
    }
}
