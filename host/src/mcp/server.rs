//! Answers calls from the catalog, whatever transport they came by.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
    time::Duration,
};

use rmcp::{
    ErrorData,
    model::{RequestId, SKILLS_EXTENSION_ID},
};
use serde::Serialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{
    answer::{Answer, ServerInfo, wire_error},
    call::{Call, Completing, List, Reference},
    changes::Changes,
    client::Client,
    content::{CompletionView, ReadingView, TemplateView},
    json::{Fields, to_value},
    observe::{Metrics, Observation},
    revision::Revision,
    session::Channel,
    skills,
    slash::{self, HeldTexts, PromptList},
    subject, tools,
    unread::Unread,
};
use crate::{
    clients::{Typing, opencode},
    loader::Live,
    model::{Caller, Error, Result, Target},
};

/// What all connections share.
pub struct Server {
    pub(super) live: Live,
    pub(super) changes: Arc<Changes>,
    /// Cancelled when no more requests should be taken.
    pub(super) stopping: CancellationToken,
    /// Large answers that HTTP clients have yet to read.
    pub(super) unread: Arc<Unread>,
    prompt_list: PromptList,
    pub(super) held_texts: HeldTexts,
    /// Kept only once HTTP is served, since nothing else can ask for them.
    pub(super) metrics: OnceLock<Metrics>,
}

/// Where a call comes from.
pub struct Origin<'a> {
    pub id: &'a RequestId,
    pub caller: &'a Caller,
    pub client: &'a Client,
    /// Absent for a stateless HTTP request, which gets one response and nothing else.
    pub channel: Option<Channel<'a>>,
}

impl<'a> Origin<'a> {
    pub fn revision(&self) -> Revision {
        self.client.revision
    }

    pub fn encode(&self, answer: Answer<impl Fields>) -> String {
        answer.encode(self.id, self.revision())
    }

    fn channel(&self) -> Result<Channel<'a>> {
        let message = "this method needs a session; send `initialize` first";
        self.channel.ok_or_else(|| Error::invalid(message))
    }
}

impl Server {
    pub fn new(live: Live) -> Arc<Self> {
        Arc::new(Self {
            changes: Changes::follow(live.clone()),
            live,
            stopping: CancellationToken::new(),
            unread: Arc::default(),
            prompt_list: PromptList::default(),
            held_texts: HeldTexts::default(),
            metrics: OnceLock::new(),
        })
    }

    /// Stops taking requests. Each transport returns once its calls in flight have finished.
    pub fn stop(&self) {
        self.stopping.cancel();
    }

    /// Every call passes through here. Returns the whole JSON-RPC response.
    /// Dropping the future cancels the call.
    pub(super) async fn call(&self, call: Call, origin: &Origin<'_>) -> Result<String, ErrorData> {
        let uri = match &call {
            Call::Read(uri) | Call::Subscribe(uri) => Some(uri.clone()),
            _ => None,
        };
        if !self.live.is_settled() {
            Box::pin(subject::wait_for_plugins(&self.live, &call, origin)).await;
        }
        let observation = Observation::start(&self.live, self.metrics.get(), origin, &call).await;
        // A failure that the client gets as a result, since it would hide an error.
        let mut reported = None;
        let mut report = |outcome: Result<String>, as_result: fn(Error, &Origin) -> String| {
            outcome.unwrap_or_else(|error| {
                reported = Some(error.kind);
                as_result(error, origin)
            })
        };
        // Each is boxed by itself: the whole future is moved several times, and would otherwise
        // be as large as the largest of them.
        let outcome = match call {
            Call::GetPrompt(invocation) => {
                let outcome = Box::pin(slash::get(self, invocation, origin)).await;
                outcome.map(|outcome| report(outcome, slash::failed))
            }
            Call::HoldText(call) => Ok(slash::hold(self, call.arguments, origin)),
            Call::Read(uri) => Box::pin(self.read(&uri, origin)).await,
            Call::Complete(completing) => Box::pin(self.complete(*completing, origin)).await,
            Call::List(list, cursor) => Box::pin(self.list(list, cursor.as_deref(), origin)).await,
            Call::UseTool(call) => {
                let outcome = Box::pin(tools::call(&self.live, call, origin)).await;
                outcome.map(|outcome| report(outcome, tools::failed))
            }
            Call::GetSkill(uri) => Box::pin(self.get_skill(&uri, origin)).await,
            Call::Initialize(_) => Ok(self.initialize(origin)),
            Call::Discover => Ok(self.discover(origin)),
            Call::Ping => Ok(done(origin)),
            Call::Subscribe(uri) => Box::pin(subscribe(&uri, origin)).await,
            Call::Unsubscribe(uri) => origin.channel().map(|channel| {
                channel.listener().unsubscribe(&uri);
                done(origin)
            }),
            Call::Listen(filter) => {
                Box::pin(async {
                    let meta = origin.channel()?.listen(origin.id, filter).await?;
                    Ok(origin.encode(Answer::new(json!({})).with_meta(Some(&meta))))
                })
                .await
            }
        };
        if let Some(observation) = observation {
            observation.end(outcome.as_ref().err().map(|error| error.kind).or(reported));
        }
        outcome.map_err(|error| wire_error(error, uri.as_deref(), origin.revision()))
    }

    /// Says nothing that depends on plugins, so that it never waits for them to load.
    fn capabilities(&self) -> Value {
        let mut capabilities = json!({
            "prompts": { "listChanged": true },
            "resources": { "listChanged": true, "subscribe": true },
            "completions": {},
            "extensions": { SKILLS_EXTENSION_ID: {} },
        });
        if self.live.server().tools {
            capabilities["tools"] = json!({ "listChanged": true });
        }
        capabilities
    }

    fn instructions(&self, client: &Client) -> String {
        let config = self.live.server();
        let mut text = String::from("Serves the user's library of prompts and skills.");
        if config.tools {
            text.extend([" ", tools::INSTRUCTIONS]);
        }
        if config.escape_prompts || client.quirks.typing == Typing::Template {
            text.extend([" ", opencode::ESCAPE_NOTICE]);
        }
        text
    }

    fn initialize(&self, origin: &Origin) -> String {
        // A legacy client hears of changed lists without asking.
        origin.channel.map(Channel::listener);
        let body = json!({
            "protocolVersion": origin.revision(),
            "capabilities": self.capabilities(),
            "serverInfo": to_value(&ServerInfo),
            "instructions": self.instructions(origin.client),
        });
        origin.encode(Answer::new(body))
    }

    fn discover(&self, origin: &Origin) -> String {
        let body = json!({
            "supportedVersions": Revision::ALL,
            "capabilities": self.capabilities(),
            "instructions": self.instructions(origin.client),
        });
        // The method is modern whichever revision the probe proposes.
        let answer = Answer::new(body).cacheable(Duration::ZERO, true);
        answer.encode(origin.id, Revision::V2026_07_28)
    }

    async fn read(&self, uri: &str, origin: &Origin<'_>) -> Result<String> {
        let reading = self.live.catalog().await.read(origin.caller, uri).await?;
        let answer = Answer::new(ReadingView(&reading));
        Ok(origin.encode(answer.cacheable(reading.ttl, reading.public)))
    }

    async fn complete(&self, completing: Completing, origin: &Origin<'_>) -> Result<String> {
        let catalog = self.live.catalog().await;
        let target = match &completing.reference {
            Reference::Prompt { name } => Target::Prompt(slash::own_name(
                &catalog,
                origin.caller,
                origin.client.quirks,
                name,
            )),
            Reference::Template { uri } => Target::Template(uri),
        };
        let (argument, known) = (&completing.argument, completing.known);
        let found = catalog
            .complete(
                origin.caller,
                target,
                &argument.name,
                &argument.value,
                known,
            )
            .await?;
        Ok(origin.encode(Answer::new(CompletionView(&found))))
    }

    async fn list(&self, list: List, cursor: Option<&str>, origin: &Origin<'_>) -> Result<String> {
        let caller = origin.caller;
        // Once callers log in, each may see a list of its own.
        let shared = !caller.is_logged_in();
        Ok(match list {
            List::Prompts => {
                let catalog = self.live.catalog().await;
                let quirks = origin.client.quirks;
                let page = self.prompt_list.page(&catalog, caller, quirks, cursor)?;
                let shared = shared && quirks.lists_plainly();
                listed(
                    "prompts",
                    &page.items,
                    page.next_cursor.clone(),
                    shared,
                    origin,
                )
            }
            List::Templates => {
                let catalog = self.live.catalog().await;
                let page = catalog.templates(caller, cursor)?;
                let items: Vec<_> = page.items.into_iter().map(TemplateView::from).collect();
                listed("resourceTemplates", items, page.next_cursor, shared, origin)
            }
            // What plugins list while running may come from a granted folder or service.
            List::Resources => {
                let page = self.live.catalog().await.resources(caller, cursor).await?;
                listed("resources", page.items, page.next_cursor, false, origin)
            }
            List::Skills => {
                let page = self.live.catalog().await.skills(caller, cursor).await?;
                let valid = page.items.into_iter().filter_map(|skill| {
                    let manifest = skills::manifest(skill);
                    manifest.inspect_err(|error| tracing::warn!("{error}")).ok()
                });
                let items: Vec<_> = valid.collect();
                listed("skills", items, page.next_cursor, false, origin)
            }
            List::Tools if cursor.is_some_and(|cursor| !cursor.is_empty()) => {
                return Err(Error::invalid("invalid cursor: the tools fit on one page"));
            }
            List::Tools if self.live.server().tools => {
                listed("tools", tools::definitions(), None, true, origin)
            }
            List::Tools => listed("tools", json!([]), None, true, origin),
        })
    }

    async fn get_skill(&self, uri: &str, origin: &Origin<'_>) -> Result<String> {
        let skill = self.live.catalog().await.skill(origin.caller, uri).await?;
        let body = json!({ "skill": skills::manifest(skill)? });
        Ok(origin.encode(Answer::new(body).cacheable(Duration::ZERO, false)))
    }
}

async fn subscribe(uri: &str, origin: &Origin<'_>) -> Result<String> {
    origin.channel()?.listener().subscribe(uri).await?;
    Ok(done(origin))
}

fn done(origin: &Origin) -> String {
    origin.encode(Answer::new(json!({})))
}

/// One page of a list. It is never fresh for long, since a reload may change it at any time.
fn listed(
    key: &'static str,
    items: impl Serialize,
    next_cursor: Option<String>,
    shared: bool,
    origin: &Origin,
) -> String {
    #[derive(Serialize)]
    struct PageView<T> {
        #[serde(flatten)]
        items: BTreeMap<&'static str, T>,
        #[serde(rename = "nextCursor", skip_serializing_if = "Option::is_none")]
        next_cursor: Option<String>,
    }
    let items = BTreeMap::from([(key, items)]);
    let answer = Answer::new(PageView { items, next_cursor });
    origin.encode(answer.cacheable(Duration::ZERO, shared))
}
