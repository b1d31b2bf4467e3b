//! Messages, resource contents and templates as each revision spells them.
//!
//! These are borrowed views of the model, so that text is copied only once, into the answer.

use std::borrow::Cow;

use serde::Serialize;

use super::{
    json::{Fields, Json},
    plain_text,
    revision::Revision,
};
use crate::model::{
    Annotations, Body, Completion, Content, Contents, Icon, Media, Message, Object, Reading,
    Rendering, Resource, Size, Template,
};

/// The keys and punctuation of one message or resource.
const FRAMING: usize = 96;

/// The body of a `prompts/get` result.
pub struct PromptView<'a>(pub &'a Rendering, pub Revision);

impl Fields for PromptView<'_> {
    fn write(&self, json: &mut Json) {
        let Self(rendering, revision) = *self;
        if let Some(description) = &rendering.description {
            json.key("description").text(description);
        }
        let messages = rendering.messages.iter().enumerate();
        json.key("messages")
            .list(messages, |json, (index, message)| {
                json.object(|json| {
                    json.key("role").word(message.role.name());
                    Block::of(message, index, revision).write(json.key("content"));
                });
            });
    }

    fn size_hint(&self) -> usize {
        let messages = self.0.messages.iter();
        let sizes = messages.map(|message| FRAMING + message.content.size());
        self.0.description.size() + sizes.sum::<usize>()
    }
}

/// The body of a `tools/call` result.
pub struct ToolView<'a> {
    pub content: Vec<Block<'a>>,
    pub is_error: bool,
}

impl Fields for ToolView<'_> {
    fn write(&self, json: &mut Json) {
        json.key("content")
            .list(&self.content, |json, block| block.write(json));
        json.key("isError").value(&self.is_error);
    }
}

/// One content block of a prompt or a tool's result.
pub enum Block<'a> {
    Text(Cow<'a, str>),
    Message(&'a Message, usize, Revision),
}

impl<'a> Block<'a> {
    /// The block for the message at `index`. What `revision` lacks becomes something it has.
    pub fn of(message: &'a Message, index: usize, revision: Revision) -> Self {
        Self::Message(message, index, revision)
    }

    pub fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Self::Text(text.into())
    }

    fn write(&self, json: &mut Json) {
        json.object(|json| match *self {
            Self::Text(ref text) => write_text(json, text),
            Self::Message(message, index, revision) => write_block(json, message, index, revision),
        });
    }
}

fn write_block(json: &mut Json, message: &Message, index: usize, revision: Revision) {
    let mut annotations = message.annotations.as_deref();
    let mut meta = message.meta.as_ref();
    match &message.content {
        Content::Text(text) => write_text(json, text),
        Content::Image(media) => write_media(json, "image", media),
        Content::Audio(media) if revision.has_audio() => write_media(json, "audio", media),
        Content::Audio(media) => write_resource(
            json,
            &Contents {
                uri: format!("attachment:audio/{}", index + 1),
                mime_type: Some(media.mime_type.clone()),
                body: Body::Blob(media.data.clone()),
                meta: None,
            },
        ),
        Content::Resource(contents) => write_resource(json, contents),
        Content::Link(link) => {
            // The link and its message share one JSON object, so each key may come only once.
            annotations = annotations.or(link.annotations.as_ref());
            meta = meta.or(link.meta.as_ref());
            write_link(json, link, revision);
        }
    }
    json.optional("annotations", annotations);
    json.optional("_meta", meta);
}

fn write_text(json: &mut Json, text: &str) {
    json.key("type").word("text");
    json.key("text").text(text);
}

fn write_media(json: &mut Json, kind: &'static str, media: &Media) {
    json.key("type").word(kind);
    json.key("data").base64(&media.data);
    json.key("mimeType").text(&media.mime_type);
}

fn write_resource(json: &mut Json, contents: &Contents) {
    json.key("type").word("resource");
    write_contents(json.key("resource"), contents);
}

fn write_link(json: &mut Json, link: &Resource, revision: Revision) {
    if !revision.has_links() {
        return write_text(json, &plain_text::link(link));
    }
    json.key("type").word("resource_link");
    let bare = Resource {
        annotations: None,
        meta: None,
        ..link.clone()
    };
    bare.write(json);
}

fn write_contents(json: &mut Json, contents: &Contents) {
    json.object(|json| {
        json.key("uri").text(&contents.uri);
        if let Some(mime_type) = &contents.mime_type {
            json.key("mimeType").text(mime_type);
        }
        match &contents.body {
            Body::Text(text) => json.key("text").text(text),
            Body::Blob(bytes) => json.key("blob").base64(bytes),
        }
        json.optional("_meta", contents.meta.as_ref());
    });
}

/// The body of a `resources/read` result.
pub struct ReadingView<'a>(pub &'a Reading);

impl Fields for ReadingView<'_> {
    fn write(&self, json: &mut Json) {
        json.key("contents").list(&self.0.contents, write_contents);
    }

    fn size_hint(&self) -> usize {
        self.0.size()
    }
}

/// The body of a `completion/complete` result.
pub struct CompletionView<'a>(pub &'a Completion);

impl Fields for CompletionView<'_> {
    fn write(&self, json: &mut Json) {
        json.key("completion").object(|json| {
            json.key("values")
                .list(&self.0.values, |json, value| json.text(value));
            json.optional("total", self.0.total.as_ref());
            json.key("hasMore").value(&self.0.has_more);
        });
    }

    fn size_hint(&self) -> usize {
        self.0.size()
    }
}

/// A template without the rules for its variables, which MCP has no field for.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TemplateView<'a> {
    uri_template: &'a str,
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mime_type: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    icons: &'a [Icon],
    #[serde(skip_serializing_if = "Option::is_none")]
    annotations: Option<&'a Annotations>,
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    meta: Option<&'a Object>,
}

impl<'a> From<&'a Template> for TemplateView<'a> {
    fn from(template: &'a Template) -> Self {
        Self {
            uri_template: &template.uri_template,
            name: &template.name,
            title: template.title.as_deref(),
            description: template.description.as_deref(),
            mime_type: template.mime_type.as_deref(),
            icons: &template.icons,
            annotations: template.annotations.as_ref(),
            meta: template.meta.as_ref(),
        }
    }
}
