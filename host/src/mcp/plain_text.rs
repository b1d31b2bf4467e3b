//! Any content as labelled text, for clients that take nothing else.

use std::borrow::Cow;

use prompthost_core::model::{Body, Content, Message, Resource, Role, text::escape_line};

/// All of `messages` as one text. Roles are labelled unless the user alone speaks.
pub fn conversation(messages: &[Message]) -> String {
    let is_monologue = messages.iter().all(|message| message.role == Role::User);
    continuing(is_monologue.then_some(Role::User), messages)
}

/// Like [`conversation`], with the first role labelled too.
pub fn labelled(messages: &[Message]) -> String {
    continuing(None, messages)
}

fn continuing(mut speaker: Option<Role>, messages: &[Message]) -> String {
    let mut text = String::new();
    for (index, message) in messages.iter().enumerate() {
        if index > 0 {
            text.push_str("\n\n");
        }
        if speaker.replace(message.role) != Some(message.role) {
            text.extend(["[", message.role.name(), "]\n"]);
        }
        text.push_str(&content(&message.content));
    }
    text
}

pub fn content(content: &Content) -> Cow<'_, str> {
    match content {
        Content::Text(text) => text.into(),
        Content::Image(media) => binary("image", &media.mime_type, &media.data).into(),
        Content::Audio(media) => binary("audio", &media.mime_type, &media.data).into(),
        Content::Link(resource) => link(resource).into(),
        Content::Resource(contents) => {
            let label = format!("resource {}", escape_line(&contents.uri));
            match &contents.body {
                Body::Text(text) => format!("[{label}]\n{text}\n[end of resource]").into(),
                Body::Blob(bytes) => {
                    let mime_type = contents.mime_type.as_deref().unwrap_or("binary");
                    binary(&label, mime_type, bytes).into()
                }
            }
        }
    }
}

fn binary(label: &str, mime_type: &str, bytes: &[u8]) -> String {
    let (mime_type, size) = (escape_line(mime_type), bytes.len());
    format!("[{label}: {mime_type}, {size} bytes]")
}

pub fn link(resource: &Resource) -> String {
    let uri = escape_line(&resource.uri);
    let name = escape_line(resource.title.as_ref().unwrap_or(&resource.name));
    match &resource.description {
        Some(description) => format!("[link to resource {uri} ({name})] {description}"),
        None => format!("[link to resource {uri} ({name})]"),
    }
}
