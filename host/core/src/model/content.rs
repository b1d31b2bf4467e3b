//! What prompts and reads return.

use std::time::Duration;

use super::{
    basics::Object,
    manifest::{Annotations, Resource, Role},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Body {
    Text(String),
    Blob(Vec<u8>),
}

impl Body {
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Blob(bytes) => bytes,
        }
    }
}

/// A resource with its data.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Contents {
    pub uri: String,
    pub mime_type: Option<String>,
    pub body: Body,
    pub meta: Option<Object>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Media {
    pub data: Vec<u8>,
    pub mime_type: String,
}

/// What a message says to a client.
#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    Text(String),
    Image(Media),
    Audio(Media),
    Resource(Contents),
    Link(Box<Resource>),
}

impl Content {
    pub fn is_binary(&self) -> bool {
        match self {
            Self::Image(_) | Self::Audio(_) => true,
            Self::Resource(contents) => matches!(contents.body, Body::Blob(_)),
            Self::Text(_) | Self::Link(_) => false,
        }
    }
}

/// What a message says as it leaves a plugin, before the host has read its embeds.
#[derive(Debug, Clone, PartialEq)]
pub enum Draft {
    Ready(Content),
    Embed { uri: String, optional: bool },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Message<C = Content> {
    pub role: Role,
    pub content: C,
    pub annotations: Option<Box<Annotations>>,
    pub meta: Option<Object>,
}

impl Message {
    pub fn from_user(content: Content) -> Self {
        Self {
            role: Role::User,
            content,
            annotations: None,
            meta: None,
        }
    }
}

/// A finished prompt.
#[derive(Debug, Clone, PartialEq)]
pub struct Rendering<C = Content> {
    pub description: Option<String>,
    pub messages: Vec<Message<C>>,
    pub meta: Option<Object>,
}

impl Rendering {
    /// Adds each text that is not empty, as a paragraph of the user's last words.
    pub fn followed_by(mut self, texts: impl IntoIterator<Item = String>) -> Self {
        for text in texts.into_iter().filter(|text| !text.is_empty()) {
            match self.messages.last_mut() {
                Some(Message {
                    role: Role::User,
                    content: Content::Text(last),
                    ..
                }) => {
                    last.extend([if last.ends_with('\n') { "\n" } else { "\n\n" }, &text]);
                }
                _ => self.messages.push(Message::from_user(Content::Text(text))),
            }
        }
        self
    }

    /// One message from the user.
    pub fn of_text(text: String) -> Self {
        Self {
            description: None,
            messages: vec![Message::from_user(Content::Text(text))],
            meta: None,
        }
    }
}

/// The result of a read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reading {
    /// Never empty.
    pub contents: Vec<Contents>,
    /// How long it may be reused.
    pub ttl: Duration,
    /// Whether callers may share it.
    pub public: bool,
}

/// A manifest for MCP's Skills extension.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Skill {
    pub uri: String,
    pub front_matter: Object,
    /// Absent if the files change.
    pub files: Option<Vec<SkillFile>>,
    pub meta: Option<Object>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SkillFile {
    pub uri: String,
    pub digest: String,
    pub size: u64,
}
