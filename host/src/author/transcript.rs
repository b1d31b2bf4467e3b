//! Answers as plain text that leaves nothing out, for snapshots and diffs.

use prompthost_core::model::{
    Argument, Body, Completion, Content, Contents, Draft, Media, Reading, Rendering, Reply, sha256,
};
use serde::Serialize;

use crate::sandbox::PromptReply;

pub trait Transcript {
    /// Lines, each with its line end.
    fn transcript(&self) -> String;
}

impl Transcript for Reply {
    fn transcript(&self) -> String {
        match self {
            Self::Done(rendering) => messages(rendering, content),
            Self::Ask(question) => {
                let names = question
                    .arguments
                    .iter()
                    .map(|Argument { name, .. }| name.clone());
                asks(&question.message, &names.collect::<Vec<_>>())
            }
        }
    }
}

impl Transcript for PromptReply {
    fn transcript(&self) -> String {
        match self {
            Self::Done(rendering) => messages(rendering, |role, draft| match draft {
                Draft::Ready(ready) => content(role, ready),
                Draft::Embed {
                    uri,
                    optional: false,
                } => format!("[{role}: embeds {uri}]\n"),
                Draft::Embed {
                    uri,
                    optional: true,
                } => format!("[{role}: embeds {uri} if it can]\n"),
            }),
            Self::Ask { message, arguments } => asks(message, arguments),
        }
    }
}

impl Transcript for Reading {
    fn transcript(&self) -> String {
        let parts: Vec<_> = self
            .contents
            .iter()
            .map(|part| contents("", part))
            .collect();
        parts.join("\n")
    }
}

impl Transcript for Completion {
    fn transcript(&self) -> String {
        let more = self.has_more.then_some("[and more]");
        let lines = self.values.iter().map(String::as_str).chain(more);
        lines.flat_map(|line| [line, "\n"]).collect()
    }
}

fn asks(message: &str, names: &[String]) -> String {
    format!("[asks for {}]\n{message}\n", names.join(", "))
}

fn messages<C>(rendering: &Rendering<C>, show: impl Fn(&str, &C) -> String) -> String {
    let description = rendering
        .description
        .iter()
        .map(|text| format!("[description]\n{text}\n"));
    let messages = rendering.messages.iter().map(|message| {
        show(message.role.name(), &message.content)
            + &extra("annotations", message.annotations.as_ref())
            + &extra("_meta", message.meta.as_ref())
    });
    let parts: Vec<_> = description.chain(messages).collect();
    parts.join("\n") + &extra("_meta of the prompt", rendering.meta.as_ref())
}

fn content(role: &str, content: &Content) -> String {
    match content {
        Content::Text(text) => format!("[{role}]\n{text}\n"),
        Content::Image(Media { data, mime_type }) | Content::Audio(Media { data, mime_type }) => {
            format!("[{role}: {mime_type}]\n{}\n", binary(data))
        }
        Content::Resource(inline) => contents(&format!("{role}: "), inline),
        Content::Link(link) => {
            format!("[{role}: link to {}]\n", link.uri) + &extra("link", Some(link))
        }
    }
}

fn contents(lead: &str, contents: &Contents) -> String {
    let mime_type = contents.mime_type.as_ref().map(|mime| format!(", {mime}"));
    let head = format!("[{lead}{}{}]", contents.uri, mime_type.unwrap_or_default());
    let meta = extra("_meta", contents.meta.as_ref());
    match &contents.body {
        Body::Text(text) => format!("{head}\n{text}\n{meta}"),
        Body::Blob(bytes) => format!("{head}\n{}\n{meta}", binary(bytes)),
    }
}

fn binary(bytes: &[u8]) -> String {
    format!("({} bytes, sha256 {})", bytes.len(), sha256(bytes))
}

fn extra(name: &str, value: Option<&impl Serialize>) -> String {
    let json = value.and_then(|value| serde_json::to_string(value).ok());
    json.map(|json| format!("({name} {json})\n"))
        .unwrap_or_default()
}

/// A line-by-line comparison that gives up on being minimal, never on being right, after a second.
pub fn unified_diff(old: &str, new: &str) -> String {
    let diff = similar::TextDiff::configure()
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(old, new);
    diff.unified_diff()
        .context_radius(2)
        .missing_newline_hint(false)
        .to_string()
}
