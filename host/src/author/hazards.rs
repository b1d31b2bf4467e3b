//! Finds text in prompts that a client would run as a command or read as a file.

use std::time::{Duration, Instant};

use prompthost_core::model::{
    Body, Content, Contents, Draft, Message, Object, Prompt, Reply, Values, Wasm, text::quoted,
};

use super::{
    cases::Cases,
    fixtures::Fixtures,
    form::Form,
    harness::{Harness, object},
    sampler::Sampler,
};
use crate::{clients::opencode, sandbox::PromptReply};

/// No further call is made after this long, since someone is waiting to install the plugin.
const PATIENCE: Duration = Duration::from_secs(3);
const SHOWN: usize = 10;

pub fn in_messages(messages: &[Message]) -> Option<String> {
    in_contents(messages.iter().map(|message| &message.content))
}

/// A pattern may span messages, which the client joins.
fn in_contents<'a>(contents: impl Iterator<Item = &'a Content>) -> Option<String> {
    let texts = contents.filter_map(|content| match content {
        Content::Text(text)
        | Content::Resource(Contents {
            body: Body::Text(text),
            ..
        }) => Some(text.as_str()),
        _ => None,
    });
    let hazard = opencode::first_hazard(&Vec::from_iter(texts).join("\n"))?;
    Some(format!("OpenCode {hazard}"))
}

/// A warning for whoever installs the plugin. Its prompts are rendered with no grants.
pub async fn hazards(name: &str, wasm: &Wasm, settings: &Object) -> Option<String> {
    let cases = Cases::default();
    let fixtures = Fixtures::new(&cases, None).ok()?;
    let plugin = fixtures.load(name, wasm, settings).await.ok()?;
    let harness = Harness::new(&fixtures, plugin, settings).ok()?;
    let (sampler, start) = (Sampler::new(&harness, &cases), Instant::now());
    let (mut found, mut untried) = (Vec::new(), 0);
    for prompt in &harness.manifest().prompts {
        if start.elapsed() > PATIENCE {
            untried += 1;
            continue;
        }
        let samples = sampler.samples(Form::Prompt(prompt)).await.list;
        for sample in samples.iter().take_while(|_| start.elapsed() <= PATIENCE) {
            if let Some(hazard) = in_prompt(&harness, prompt, &sample.values).await {
                found.push(format!("  prompt {}: {hazard}", quoted(&prompt.name)));
                break;
            }
        }
    }
    if found.len() > SHOWN {
        let others = found.drain(SHOWN..).len();
        found.push(format!(
            "  and {others} more, which `prompthost check` lists"
        ));
    }
    if untried > 0 {
        found.push(format!(
            "  {untried} prompts took too long to try; `prompthost check` tries all"
        ));
    }
    (!found.is_empty()).then(|| {
        format!(
            "warning: a client may act on text in these prompts. The server escapes it for \
             OpenCode; if a gateway hides the client's name, set `escape_prompts = true`.\n{}",
            found.join("\n")
        )
    })
}

/// Where an embed needs a grant, the prompt's own text can still be seen.
async fn in_prompt(harness: &Harness, prompt: &Prompt, values: &Values) -> Option<String> {
    if let Ok(Reply::Done(rendering)) = harness.get(&prompt.name, || object(values)).await {
        return in_messages(&rendering.messages);
    }
    let Ok(PromptReply::Done(draft)) = harness.draft(prompt, object(values)).await else {
        return None;
    };
    in_contents(
        draft
            .messages
            .iter()
            .filter_map(|message| match &message.content {
                Draft::Ready(content) => Some(content),
                Draft::Embed { .. } => None,
            }),
    )
}
