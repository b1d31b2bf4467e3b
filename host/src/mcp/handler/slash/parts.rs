//! Rewrites a finished prompt so that a client passes all of it on, and runs none of it.

use std::borrow::Cow;

use prompthost_core::{
    long_work,
    model::{Body, Content, Contents, Message, Rendering, Role},
};

use crate::{
    clients::{Loses, opencode},
    mcp::plain_text,
};

/// Puts what the client would lose into text. `tool_name` gets the prompt from `get_prompt`.
pub fn keep_all(
    rendering: &mut Rendering,
    loses: Loses,
    tool_name: impl FnOnce() -> Option<String>,
) {
    let messages = &mut rendering.messages;
    match loses {
        Loses::Nothing => {}
        Loses::Roles => label_roles(messages),
        Loses::Links | Loses::Resources => {
            for Message { content, .. } in messages {
                let is_embed = matches!(content, Content::Resource(_));
                if matches!(content, Content::Link(_)) || is_embed && loses == Loses::Resources {
                    *content = Content::Text(plain_text::content(content).into());
                }
            }
        }
        Loses::AllButText | Loses::AllButTextByDefault => {
            let mut text = plain_text::conversation(messages);
            if messages.iter().any(|it| it.content.is_binary())
                && let Some(name) = tool_name()
            {
                text += &format!(
                    "\n\n[The binary parts named above cannot be attached here. The get_prompt \
                     tool returns them, given the name {name} and the same arguments.]"
                );
            }
            *messages = vec![Message::from_user(Content::Text(text))];
        }
    }
}

fn label_roles(messages: &mut Vec<Message>) {
    if messages.iter().all(|message| message.role == Role::User) {
        return;
    }
    let mut speaker = None;
    for message in std::mem::take(messages) {
        if speaker.replace(message.role) != Some(message.role) {
            let content = Content::Text(format!("[{}]", message.role.name()));
            messages.push(Message {
                role: message.role,
                ..Message::from_user(content)
            });
        }
        messages.push(message);
    }
}

/// For a client that may be OpenCode behind a gateway, which may turn a resource into text.
pub fn escape(rendering: &mut Rendering) {
    for message in &mut rendering.messages {
        if let Content::Text(text)
        | Content::Resource(Contents {
            body: Body::Text(text),
            ..
        }) = &mut message.content
            && let Cow::Owned(escaped) = long_work::run(text.len() > long_work::MANY_BYTES, || {
                opencode::escape(text)
            })
        {
            *text = escaped;
        }
    }
}

/// For OpenCode itself, once the prompt is one text.
pub fn make_template(rendering: &mut Rendering) {
    for message in &mut rendering.messages {
        if let Content::Text(text) = &mut message.content {
            *text = long_work::run(text.len() > long_work::MANY_BYTES, || {
                opencode::template(text)
            });
        }
    }
}
