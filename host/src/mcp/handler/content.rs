//! The model's content in rmcp's types. What a revision lacks becomes something that it has.

use base64::{Engine, engine::general_purpose::STANDARD};
use prompthost_core::{
    long_work,
    model::{
        Annotations, Body, Completion, Content, Contents, Icon, Message, Reading, Rendering,
        Resource, Role, Template, Theme,
    },
};
use rmcp::{
    model as wire,
    model::{CacheScope, ContentBlock, ResourceContents, ServerResult},
};

use crate::mcp::{plain_text, revision::Revision};

pub fn prompt_result(rendering: Rendering, revision: Revision) -> wire::GetPromptResult {
    let messages = rendering.messages.into_iter().enumerate();
    let message = |(index, it): (_, Message)| {
        wire::PromptMessage::new(role(it.role), block(it, index, revision))
    };
    let mut result = wire::GetPromptResult::new(messages.map(message).collect());
    (result.description, result.meta) = (rendering.description, rendering.meta.map(Into::into));
    result.result_type = None;
    result
}

pub fn read_result(reading: Reading) -> wire::ReadResourceResult {
    let mut result =
        wire::ReadResourceResult::new(reading.contents.into_iter().map(contents).collect());
    result.result_type = None;
    result
}

pub fn completion_result(found: Completion) -> wire::CompleteResult {
    let mut result = wire::CompleteResult::default();
    let it = &mut result.completion;
    (it.values, it.total, it.has_more) = (found.values, found.total, Some(found.has_more));
    result.result_type = None;
    result
}

/// The block for the message at `index`.
pub fn block(message: Message, index: usize, revision: Revision) -> ContentBlock {
    let (mut hints, mut meta) = (message.annotations.map(|it| *it), message.meta);
    let mut block = match message.content {
        Content::Text(text) => ContentBlock::text(text),
        Content::Image(it) => ContentBlock::image(base64(&it.data), it.mime_type),
        Content::Audio(it) if revision.has_audio() => {
            ContentBlock::audio(base64(&it.data), it.mime_type)
        }
        Content::Audio(it) => {
            let uri = format!("attachment:audio/{}", index + 1);
            let blob = ResourceContents::blob(base64(&it.data), uri);
            ContentBlock::resource(blob.with_mime_type(it.mime_type))
        }
        Content::Resource(it) => ContentBlock::resource(contents(it)),
        Content::Link(mut link) => {
            // The link and its message share one JSON object.
            (hints, meta) = (hints.or(link.annotations.take()), meta.or(link.meta.take()));
            match revision.has_links() {
                true => ContentBlock::resource_link(resource(*link)),
                false => ContentBlock::text(plain_text::link(&link)),
            }
        }
    };
    let extras = (hints.map(annotations), meta.map(Into::into));
    match &mut block {
        ContentBlock::Text(it) => (it.annotations, it.meta) = extras,
        ContentBlock::Image(it) => (it.annotations, it.meta) = extras,
        ContentBlock::Audio(it) => (it.annotations, it.meta) = extras,
        ContentBlock::Resource(it) => (it.annotations, it.meta) = extras,
        ContentBlock::ResourceLink(it) => (it.annotations, it.meta) = extras,
        _ => {}
    }
    block
}

fn contents(contents: Contents) -> ResourceContents {
    let (uri, mime_type, meta) = (
        contents.uri,
        contents.mime_type,
        contents.meta.map(Into::into),
    );
    match contents.body {
        Body::Text(text) => ResourceContents::TextResourceContents {
            uri,
            mime_type,
            text,
            meta,
        },
        Body::Blob(bytes) => {
            let blob = base64(&bytes);
            ResourceContents::BlobResourceContents {
                uri,
                mime_type,
                blob,
                meta,
            }
        }
    }
}

pub fn resource(from: Resource) -> wire::Resource {
    let mut it = wire::Resource::new(from.uri, from.name);
    (it.title, it.description) = (from.title, from.description);
    (it.mime_type, it.size, it.icons) = (from.mime_type, from.size, icons(&from.icons));
    (it.annotations, it.meta) = (from.annotations.map(annotations), from.meta.map(Into::into));
    it
}

/// Without the rules for its variables, which MCP has no field for.
pub fn template(from: &Template) -> wire::ResourceTemplate {
    let mut it = wire::ResourceTemplate::new(&from.uri_template, &from.name);
    (it.title, it.description) = (from.title.clone(), from.description.clone());
    (it.mime_type, it.icons) = (from.mime_type.clone(), icons(&from.icons));
    it.annotations = from.annotations.clone().map(annotations);
    it.meta = from.meta.clone().map(Into::into);
    it
}

pub fn icons(all: &[Icon]) -> Option<Vec<wire::Icon>> {
    let icon = |from: &Icon| {
        let mut it = wire::Icon::new(&from.src);
        (it.mime_type, it.sizes) = (from.mime_type.clone(), unless_empty(from.sizes.clone()));
        it.theme = from.theme.map(|theme| match theme {
            Theme::Light => wire::IconTheme::Light,
            Theme::Dark => wire::IconTheme::Dark,
        });
        it
    };
    unless_empty(all.iter().map(icon).collect())
}

fn annotations(from: Annotations) -> wire::Annotations {
    let mut it = wire::Annotations::default();
    it.audience = unless_empty(from.audience.into_iter().map(role).collect());
    (it.priority, it.last_modified) = (from.priority.map(|it| it as f32), from.last_modified);
    it
}

fn role(role: Role) -> wire::Role {
    match role {
        Role::User => wire::Role::User,
        Role::Assistant => wire::Role::Assistant,
    }
}

fn unless_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    Some(items).filter(|items| !items.is_empty())
}

fn base64(bytes: &[u8]) -> String {
    long_work::run(bytes.len() > long_work::MANY_BYTES, || {
        STANDARD.encode(bytes)
    })
}

pub fn cache_scope(is_public: bool) -> CacheScope {
    match is_public {
        true => CacheScope::Public,
        false => CacheScope::Private,
    }
}

pub fn server_info() -> wire::Implementation {
    wire::Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
}

/// Every modern result should, but rmcp does so only for `server/discover` and a listen.
pub fn name_the_server(result: &mut ServerResult) {
    macro_rules! meta_of {
        ($($variant:ident)+) => {
            match result {
                $(ServerResult::$variant(it) => it.meta.get_or_insert_default(),)+
                _ => return,
            }
        };
    }
    let meta = meta_of! {
        GetPromptResult ReadResourceResult CompleteResult CallToolResult InputRequiredResult
        GetSkillResult ListPromptsResult ListResourcesResult ListResourceTemplatesResult
        ListToolsResult ListSkillsResult
    };
    meta.insert(
        "io.modelcontextprotocol/serverInfo".into(),
        serde_json::json!(server_info()),
    );
}

/// About how many bytes it takes as JSON.
pub fn size(result: &ServerResult) -> usize {
    const ITEM: usize = 256;
    let of_contents = |contents: &ResourceContents| match contents {
        ResourceContents::TextResourceContents { text, .. } => ITEM + text.len(),
        ResourceContents::BlobResourceContents { blob, .. } => ITEM + blob.len(),
        _ => ITEM,
    };
    let of_block = |block: &ContentBlock| match block {
        ContentBlock::Text(it) => ITEM + it.text.len(),
        ContentBlock::Image(it) => ITEM + it.data.len(),
        ContentBlock::Audio(it) => ITEM + it.data.len(),
        ContentBlock::Resource(it) => of_contents(&it.resource),
        _ => ITEM,
    };
    match result {
        ServerResult::GetPromptResult(it) => {
            it.messages.iter().map(|it| of_block(&it.content)).sum()
        }
        ServerResult::CallToolResult(it) => it.content.iter().map(of_block).sum(),
        ServerResult::ReadResourceResult(it) => it.contents.iter().map(of_contents).sum(),
        ServerResult::CompleteResult(it) => it.completion.values.iter().map(String::len).sum(),
        ServerResult::ListPromptsResult(it) => ITEM * it.prompts.len(),
        ServerResult::ListResourcesResult(it) => ITEM * it.resources.len(),
        ServerResult::ListResourceTemplatesResult(it) => ITEM * it.resource_templates.len(),
        ServerResult::ListSkillsResult(it) => ITEM * it.skills.len(),
        _ => 0,
    }
}
