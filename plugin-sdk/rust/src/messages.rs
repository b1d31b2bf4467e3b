//! What a prompt answers.

use crate::{__private::wit::prompts as wit, Contents, Resource, Role, items::labels};

/// What one message says. Text converts to it.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// let messages = Messages::user("What is this?").then_user(Content::image(*b"GIF89a", "image/gif"));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Content(wit::Message);

impl Content {
    fn new(content: wit::Content) -> Self {
        Self(wit::Message {
            role: wit::Role::User,
            content,
            annotations: None,
            meta: None,
        })
    }

    /// Text.
    ///
    /// ```
    /// let content = prompthost_sdk::Content::text("Hello.");
    /// ```
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(wit::Content::Text(text.into()))
    }

    /// A picture, as raw bytes.
    ///
    /// ```
    /// # let bytes = Vec::new();
    /// let content = prompthost_sdk::Content::image(bytes, "image/png");
    /// ```
    pub fn image(data: impl Into<Vec<u8>>, mime: &str) -> Self {
        Self::new(wit::Content::Image(wit::Media {
            data: data.into(),
            mime_type: mime.into(),
        }))
    }

    /// A sound, as raw bytes.
    ///
    /// ```
    /// # let bytes = Vec::new();
    /// let content = prompthost_sdk::Content::audio(bytes, "audio/wav");
    /// ```
    pub fn audio(data: impl Into<Vec<u8>>, mime: &str) -> Self {
        Self::new(wit::Content::Audio(wit::Media {
            data: data.into(),
            mime_type: mime.into(),
        }))
    }

    /// A resource whose data the prompt already has.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// let content = Content::inline("note://today", Contents::text("Buy rice.").mime("text/plain"));
    /// ```
    pub fn inline(uri: impl Into<String>, contents: impl Into<Contents>) -> Self {
        Self::new(wit::Content::Inline(contents.into().at(uri).0))
    }

    /// A resource that the client may read.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// let content = Content::link(Resource::new("note://today", "today"));
    /// ```
    pub fn link(resource: Resource) -> Self {
        Self::new(wit::Content::Link(resource.0))
    }

    /// A resource that the host reads and puts here. If that fails, so does the prompt.
    ///
    /// ```
    /// let content = prompthost_sdk::Content::embed("note://today");
    /// ```
    pub fn embed(uri: impl Into<String>) -> Self {
        Self::new(wit::Content::Embed(wit::Embed {
            uri: uri.into(),
            optional: false,
        }))
    }

    /// Like [`Content::embed`], but a failed read only leaves a note.
    ///
    /// ```
    /// let content = prompthost_sdk::Content::embed_optional("note://yesterday");
    /// ```
    pub fn embed_optional(uri: impl Into<String>) -> Self {
        Self::new(wit::Content::Embed(wit::Embed {
            uri: uri.into(),
            optional: true,
        }))
    }

    labels!("Content::text(\"Hello.\")": annotations, meta);
}

impl<T: Into<String>> From<T> for Content {
    fn from(text: T) -> Self {
        Self::text(text)
    }
}

/// A finished prompt. Extending it or collecting into it adds messages from the user.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// let mut messages = Messages::user("Summarise these notes.");
/// messages.extend(["monday", "tuesday"].map(|day| Content::embed(uri!("note://{day}"))));
/// assert_eq!(messages.len(), 3);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Messages(wit::Rendering);

impl Messages {
    /// No messages yet.
    ///
    /// ```
    /// assert!(prompthost_sdk::Messages::new().is_empty());
    /// ```
    pub fn new() -> Self {
        Self(wit::Rendering {
            description: None,
            messages: Vec::new(),
            meta: None,
        })
    }

    /// Starts with a message from the user.
    ///
    /// ```
    /// assert_eq!(prompthost_sdk::Messages::user("Hello.").text(), "Hello.");
    /// ```
    pub fn user(content: impl Into<Content>) -> Self {
        Self::new().then_user(content)
    }

    /// Starts with a message from the model.
    ///
    /// ```
    /// let messages = prompthost_sdk::Messages::assistant("How can I help?");
    /// ```
    pub fn assistant(content: impl Into<Content>) -> Self {
        Self::new().then_assistant(content)
    }

    /// Adds a message from the user.
    ///
    /// ```
    /// let messages = prompthost_sdk::Messages::assistant("Which file?").then_user("main.rs");
    /// ```
    pub fn then_user(self, content: impl Into<Content>) -> Self {
        self.then(Role::User, content.into())
    }

    /// Adds a message from the model.
    ///
    /// ```
    /// let messages = prompthost_sdk::Messages::user("It crashes.").then_assistant("Since when?");
    /// ```
    pub fn then_assistant(self, content: impl Into<Content>) -> Self {
        self.then(Role::Assistant, content.into())
    }

    fn then(mut self, role: Role, content: Content) -> Self {
        self.0.messages.push(wit::Message {
            role: role.into_wit(),
            ..content.0
        });
        self
    }

    /// Adds a [`Content::embed`] from the user.
    ///
    /// ```
    /// let messages = prompthost_sdk::Messages::user("Review this.").embed("code://main.rs");
    /// ```
    pub fn embed(self, uri: impl Into<String>) -> Self {
        self.then_user(Content::embed(uri))
    }

    /// Adds a [`Content::embed_optional`] from the user.
    ///
    /// ```
    /// let messages = prompthost_sdk::Messages::user("Review this.").embed_optional("ci://status");
    /// ```
    pub fn embed_optional(self, uri: impl Into<String>) -> Self {
        self.then_user(Content::embed_optional(uri))
    }

    /// Adds a [`Content::link`] from the user.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// let messages = Messages::user("Review this.").link(Resource::new("git://diff/7", "diff"));
    /// ```
    pub fn link(self, resource: Resource) -> Self {
        self.then_user(Content::link(resource))
    }

    labels!(@text "Messages::user(\"Review this.\")", description, description, "Replaces the prompt's listed description in this answer.", "A review of main.rs");
    labels!("Messages::user(\"Review this.\")": meta);

    /// How many messages there are.
    ///
    /// ```
    /// assert_eq!(prompthost_sdk::Messages::user("a").then_assistant("b").len(), 2);
    /// ```
    pub fn len(&self) -> usize {
        self.0.messages.len()
    }

    /// Whether there are none.
    ///
    /// ```
    /// assert!(!prompthost_sdk::Messages::user("a").is_empty());
    /// ```
    pub fn is_empty(&self) -> bool {
        self.0.messages.is_empty()
    }

    /// The text messages, with a blank line between them. Meant for tests.
    ///
    /// ```
    /// assert_eq!(prompthost_sdk::Messages::user("a").embed("x://1").then_user("b").text(), "a\n\nb");
    /// ```
    pub fn text(&self) -> String {
        let texts = self
            .0
            .messages
            .iter()
            .filter_map(|message| match &message.content {
                wit::Content::Text(text) => Some(text.as_str()),
                _ => None,
            });
        texts.collect::<Vec<_>>().join("\n\n")
    }

    /// The URIs that the host would embed. Meant for tests.
    ///
    /// ```
    /// assert_eq!(prompthost_sdk::Messages::user("a").embed("x://1").embeds(), ["x://1"]);
    /// ```
    pub fn embeds(&self) -> Vec<&str> {
        let uris = self
            .0
            .messages
            .iter()
            .filter_map(|message| match &message.content {
                wit::Content::Embed(embed) => Some(embed.uri.as_str()),
                _ => None,
            });
        uris.collect()
    }
}

impl Default for Messages {
    fn default() -> Self {
        Self::new()
    }
}

impl<C: Into<Content>> Extend<C> for Messages {
    fn extend<I: IntoIterator<Item = C>>(&mut self, contents: I) {
        self.0
            .messages
            .extend(contents.into_iter().map(|content| content.into().0));
    }
}

impl<C: Into<Content>> FromIterator<C> for Messages {
    fn from_iter<I: IntoIterator<Item = C>>(contents: I) -> Self {
        let mut messages = Self::new();
        messages.extend(contents);
        messages
    }
}

/// The answer of a prompt that may need more from the user. Text and [`Messages`] convert to it.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// /// Write an apology.
/// #[prompt]
/// fn apologise(#[arg(on_demand)] reason: Option<&str>) -> Reply {
///     match reason {
///         Some(reason) => format!("Apologise for {reason}.").into(),
///         None => Reply::ask("What went wrong?", ["reason"]),
///     }
/// }
/// assert_eq!(apologise(Some("the delay")), "Apologise for the delay.".into());
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Reply(pub(crate) wit::Reply);

impl Reply {
    /// Asks the user for arguments that were declared `on_demand`. The prompt is called again
    /// with the answers, for at most five rounds.
    ///
    /// ```
    /// let reply = prompthost_sdk::Reply::ask("Where to, and when?", ["city", "date"]);
    /// ```
    pub fn ask(
        message: impl Into<String>,
        arguments: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Self(wit::Reply::Ask(wit::Question {
            message: message.into(),
            arguments,
        }))
    }
}

impl From<Messages> for Reply {
    fn from(messages: Messages) -> Self {
        Self(wit::Reply::Done(messages.0))
    }
}

impl<T: Into<String>> From<T> for Reply {
    fn from(text: T) -> Self {
        Messages::user(text).into()
    }
}
