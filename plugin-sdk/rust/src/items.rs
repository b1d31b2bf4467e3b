//! Prompts, resources and templates as they are listed.

use crate::{__private::wit::types as wit, Argument};

/// Writes the builder methods that several items share. `$new` starts each example.
macro_rules! labels {
    ($new:literal: $($method:ident),+) => {$($crate::items::labels!(@$method $new);)+};
    (@title $new:literal) => {
        $crate::items::labels!(@text $new, title, title, "Sets a label for people.", "A label");
    };
    (@description $new:literal) => {
        $crate::items::labels!(@text $new, description, description, "Says what it is for.", "What it is for.");
    };
    (@mime $new:literal) => {
        $crate::items::labels!(@text $new, mime, mime_type, "Sets the MIME type.", "text/markdown");
    };
    (@text $new:literal, $method:ident, $field:ident, $doc:literal, $sample:literal) => {
        #[doc = concat!($doc, "\n\n```\n# use prompthost_sdk::*;")]
        #[doc = concat!("let item = ", $new, ".", stringify!($method), "(\"", $sample, "\");\n```")]
        pub fn $method(mut self, text: impl Into<String>) -> Self {
            self.0.$field = Some(text.into());
            self
        }
    };
    (@icon $new:literal) => {
        #[doc = "Adds a picture for clients to show.\n\n```\n# use prompthost_sdk::*;"]
        #[doc = concat!("let item = ", $new, ".icon(\"https://example.com/icon.png\");\n```")]
        pub fn icon(mut self, icon: impl Into<$crate::Icon>) -> Self {
            self.0.icons.push(icon.into().0);
            self
        }
    };
    (@annotations $new:literal) => {
        #[doc = "Sets hints for clients.\n\n```\n# use prompthost_sdk::*;"]
        #[doc = concat!("let item = ", $new, ".annotations(Annotations::new().priority(0.5));\n```")]
        pub fn annotations(mut self, annotations: $crate::Annotations) -> Self {
            self.0.annotations = Some(annotations.0);
            self
        }
    };
    (@meta $new:literal) => {
        #[doc = "Sets a JSON object that is served as `_meta`.\n\n```\n# use prompthost_sdk::*;"]
        #[doc = concat!("let item = ", $new, ".meta(json!({ \"example.com/team\": \"docs\" }));\n```")]
        pub fn meta(mut self, object: $crate::Json) -> Self {
            self.0.meta = Some(object.to_string());
            self
        }
    };
}
pub(crate) use labels;

/// A prompt as it is listed. `#[prompt]` builds one for you.
///
/// ```
/// let prompt = prompthost_sdk::Prompt::new("review").description("Review some code.");
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Prompt(pub(crate) wit::Prompt);

impl Prompt {
    /// A prompt with no arguments.
    ///
    /// ```
    /// let prompt = prompthost_sdk::Prompt::new("review");
    /// ```
    pub fn new(name: impl Into<String>) -> Self {
        Self(wit::Prompt {
            name: name.into(),
            title: None,
            description: None,
            arguments: Vec::new(),
            icons: Vec::new(),
            meta: None,
        })
    }

    /// Adds an argument after the others.
    ///
    /// ```
    /// # use prompthost_sdk::*;
    /// let prompt = Prompt::new("review").argument(Argument::of::<String>("code"));
    /// ```
    pub fn argument(mut self, argument: Argument) -> Self {
        self.0.arguments.push(argument.0);
        self
    }

    labels!("Prompt::new(\"review\")": title, description, icon, meta);
}

/// A resource as it is listed or linked.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// let messages = Messages::user("See the guide.").link(Resource::new("docs://guide", "guide"));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Resource(pub(crate) wit::ResourceInfo);

impl Resource {
    /// A resource with a URI and a short identifier.
    ///
    /// ```
    /// let guide = prompthost_sdk::Resource::new("docs://guide", "guide");
    /// ```
    pub fn new(uri: impl Into<String>, name: impl Into<String>) -> Self {
        Self(wit::ResourceInfo {
            uri: uri.into(),
            name: name.into(),
            title: None,
            description: None,
            mime_type: None,
            size: None,
            icons: Vec::new(),
            annotations: None,
            meta: None,
        })
    }

    /// Sets its length in bytes.
    ///
    /// ```
    /// let guide = prompthost_sdk::Resource::new("docs://guide", "guide").size(2048);
    /// ```
    pub fn size(mut self, bytes: u64) -> Self {
        self.0.size = Some(bytes);
        self
    }

    labels!("Resource::new(\"docs://guide\", \"guide\")": title, description, mime, icon, annotations, meta);
}

/// A family of resources as it is listed. `#[resource]` builds one for you.
///
/// ```
/// let pages = prompthost_sdk::Template::new("docs://{+page}", "page").mime("text/markdown");
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Template(pub(crate) wit::Template);

impl Template {
    /// An RFC 6570 template that starts with a literal scheme, and a short identifier.
    ///
    /// ```
    /// let users = prompthost_sdk::Template::new("user://{id}", "user");
    /// ```
    pub fn new(uri_template: impl Into<String>, name: impl Into<String>) -> Self {
        Self(wit::Template {
            uri_template: uri_template.into(),
            name: name.into(),
            title: None,
            description: None,
            mime_type: None,
            variables: Vec::new(),
            icons: Vec::new(),
            annotations: None,
            meta: None,
        })
    }

    /// Sets the rules for a variable. One without rules is optional free text.
    ///
    /// ```
    /// # use prompthost_sdk::*;
    /// let users = Template::new("user://{id}", "user").variable(Argument::of::<u64>("id"));
    /// ```
    pub fn variable(mut self, variable: Argument) -> Self {
        self.0.variables.push(variable.0);
        self
    }

    labels!("Template::new(\"user://{id}\", \"user\")": title, description, mime, icon, annotations, meta);
}

/// A picture that a client may show beside an item. Text converts to one.
///
/// ```
/// let icon = prompthost_sdk::Icon::new("https://example.com/icon.svg").size("any").dark();
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Icon(pub(crate) wit::Icon);

impl Icon {
    /// The picture at an `https:` or `data:` URI.
    ///
    /// ```
    /// let icon = prompthost_sdk::Icon::new("https://example.com/icon.png");
    /// ```
    pub fn new(src: impl Into<String>) -> Self {
        Self(wit::Icon {
            src: src.into(),
            mime_type: None,
            sizes: Vec::new(),
            theme: None,
        })
    }

    labels!(@text "Icon::new(\"https://example.com/icon\")", mime, mime_type, "Sets the MIME type.", "image/png");

    /// Adds a size that it suits.
    ///
    /// ```
    /// let icon = prompthost_sdk::Icon::new("https://example.com/icon.png").size("48x48");
    /// ```
    pub fn size(mut self, size: impl Into<String>) -> Self {
        self.0.sizes.push(size.into());
        self
    }

    /// Marks it as drawn for a light background.
    ///
    /// ```
    /// let icon = prompthost_sdk::Icon::new("https://example.com/black.png").light();
    /// ```
    pub fn light(mut self) -> Self {
        self.0.theme = Some(wit::Theme::Light);
        self
    }

    /// Marks it as drawn for a dark background.
    ///
    /// ```
    /// let icon = prompthost_sdk::Icon::new("https://example.com/white.png").dark();
    /// ```
    pub fn dark(mut self) -> Self {
        self.0.theme = Some(wit::Theme::Dark);
        self
    }
}

impl From<&str> for Icon {
    fn from(src: &str) -> Self {
        Self::new(src)
    }
}

/// A party to the conversation.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// let for_the_model = Annotations::new().audience(Role::Assistant);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The person.
    User,
    /// The model.
    Assistant,
}

impl Role {
    pub(crate) fn into_wit(self) -> wit::Role {
        match self {
            Self::User => wit::Role::User,
            Self::Assistant => wit::Role::Assistant,
        }
    }
}

/// Hints on how a client should use an item.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// let needed = Content::text("Read this first.").annotations(Annotations::new().priority(1.0));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Annotations(pub(crate) wit::Annotations);

impl Annotations {
    /// No hints.
    ///
    /// ```
    /// let hints = prompthost_sdk::Annotations::new();
    /// ```
    pub fn new() -> Self {
        Self(wit::Annotations {
            audience: Vec::new(),
            priority: None,
            last_modified: None,
        })
    }

    /// Adds a party that the item is for.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// let for_both = Annotations::new().audience(Role::User).audience(Role::Assistant);
    /// ```
    pub fn audience(mut self, role: Role) -> Self {
        self.0.audience.push(role.into_wit());
        self
    }

    /// Sets how much it matters, from 0 (optional) to 1 (needed).
    ///
    /// ```
    /// let background = prompthost_sdk::Annotations::new().priority(0.2);
    /// ```
    pub fn priority(mut self, priority: f64) -> Self {
        self.0.priority = Some(priority);
        self
    }

    labels!(@text "Annotations::new()", last_modified, last_modified, "Sets when it last changed, in ISO 8601.", "2026-01-31T09:00:00Z");
}

impl Default for Annotations {
    fn default() -> Self {
        Self::new()
    }
}
