//! URIs and URLs whose values stay values.

use std::{fmt, ops::Deref};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::sys;

/// The URI under which clients reach one of the plugin's own resources.
///
/// The host renames a plugin's scheme when another plugin claims it too. It translates embeds,
/// links and [`Uri`] arguments itself, so this is needed only for a URI written into text.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// let text = format!("The plan is at {}.", public_uri("plan://week"));
/// assert_eq!(text, "The plan is at plan://week.");
/// ```
pub fn public_uri(uri: &str) -> String {
    sys::public_uri(uri)
}

/// An argument that is an absolute URI. One of the plugin's own arrives as the plugin spells it.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// /// Summarise a resource.
/// #[prompt]
/// fn summarise(source: Uri) -> Messages {
///     Messages::user("Summarise this.").embed(source)
/// }
/// assert_eq!(summarise("note://a".into()).embeds(), ["note://a"]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uri(String);

impl Deref for Uri {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<String> for Uri {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<&str> for Uri {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl From<Uri> for String {
    fn from(uri: Uri) -> Self {
        uri.0
    }
}

impl fmt::Display for Uri {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Where a request goes. [`url!`](crate::url) builds one safely; text converts as it is.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// let url: Url = url!("https://example.com/search?q={}", "a&b");
/// assert_eq!(url.to_string(), "https://example.com/search?q=a%26b");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Url {
    pub(crate) text: String,
    /// Whether a value put a `.` or `..` segment into the path.
    pub(crate) climbs: bool,
}

impl<T: Into<String>> From<T> for Url {
    fn from(text: T) -> Self {
        Self {
            text: text.into(),
            climbs: false,
        }
    }
}

impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// All but RFC 3986's unreserved characters.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');
const RESERVED_BUT_SLASH: &AsciiSet = &RESERVED.remove(b'/');

#[derive(Clone, Copy, PartialEq)]
#[doc(hidden)]
pub enum Escape {
    All,
    AllButSlashes,
    Nothing,
}

#[doc(hidden)]
pub struct UriBuilder(Url);

#[doc(hidden)]
impl UriBuilder {
    pub fn start() -> Self {
        Self(String::new().into())
    }

    pub fn literal(mut self, text: &str) -> Self {
        self.0.text.push_str(text);
        self
    }

    pub fn value(mut self, value: &dyn fmt::Display, escape: Escape) -> Self {
        let (value, start) = (value.to_string(), self.0.text.len());
        let escaped = match escape {
            Escape::All => RESERVED,
            Escape::AllButSlashes => RESERVED_BUT_SLASH,
            Escape::Nothing => return self.literal(&value),
        };
        self.0.text.extend(utf8_percent_encode(&value, escaped));
        let (before, added) = self.0.text.as_bytes().split_at(start);
        let mut segments = added.split(|&byte| byte == b'/');
        self.0.climbs |= !before.contains(&b'?') && segments.any(|s| matches!(s, b"." | b".."));
        self
    }

    pub fn uri(self) -> String {
        self.0.text
    }

    pub fn url(self) -> Url {
        self.0
    }
}
