//! One plugin, alone in the real sandbox and catalog, with fixtures in place of folders and the network.

use std::{fmt, sync::Arc, time::Duration};

use parking_lot::Mutex;
use prompthost_core::{
    grants::{Grants, Limits},
    model::{
        Caller, Capability, Completion, Draft, Error, ErrorKind, Manifest, Object, Page, Prompt,
        Reading, Reply, Resource, Size, Skill, Target, Values, Wasm,
        text::{quoted, shortened},
    },
    uri_template::scheme,
};
use tokio::time::Instant;

use super::{cases::Cases, report::Usage};
use crate::{
    catalog::{Catalog, Entry, ValidatedPlugin},
    config::{Exposure, PluginConfig, ServerConfig, Source},
    sandbox::{Call, Context, Plugin, PromptReply, Sandbox},
};

/// A list with more pages than this is taken to have no end.
pub const PAGES: usize = 1_000;
/// Nor is one with more than this in all, which is room for some 500,000 resources.
pub const LISTED_BYTES: usize = 64 << 20;

/// What stands in for the network, the admin's folders and the clock.
#[derive(Clone)]
pub struct Fixtures {
    sandbox: Arc<Sandbox>,
    grants: Grants,
    /// The latest request that no canned reply matched.
    unanswered: Arc<Mutex<Option<String>>>,
}

impl Fixtures {
    pub fn new(cases: &Cases, now: Option<Duration>) -> anyhow::Result<Self> {
        let unanswered = Arc::new(Mutex::new(None));
        let (replies, record) = (cases.replies.clone(), unanswered.clone());
        let respond = move |method: &http::Method, url: &url::Url, headers: &http::HeaderMap| {
            let reply = replies.answer(method, url, headers);
            if reply.is_none() {
                *record.lock() = Some(format!("{method} {url}"));
            }
            reply
        };
        Ok(Self {
            sandbox: Sandbox::with_responder(Arc::new(respond), now)?,
            grants: Grants {
                dirs: cases.dirs.clone(),
                http: cases.replies.grants(),
                embeds: Vec::new(),
            },
            unanswered,
        })
    }

    /// Compiles and describes a plugin under the default limits.
    pub async fn load(&self, name: &str, wasm: &Wasm, settings: &Object) -> anyhow::Result<Plugin> {
        let config = PluginConfig {
            settings: settings.clone(),
            grants: self.grants.clone(),
            // The sandbox is given the bytes, and never looks at the source.
            ..PluginConfig::new(Source::Builtin(name.to_owned()))
        };
        self.sandbox.load(name, wasm.clone(), &config).await
    }

    /// Like [`Self::load`], but a `describe` that ran and failed gives a [`FailedCall`].
    pub async fn describe(
        &self,
        name: &str,
        wasm: &Wasm,
        settings: &Object,
    ) -> anyhow::Result<CallResult<Plugin>> {
        match with_log(self.load(name, wasm, settings), |error| {
            error.downcast_ref().map(|error: &Error| error.kind)
        })
        .await
        {
            (Ok(plugin), _) => Ok(Ok(plugin)),
            (Err(error), log) => Ok(Err(FailedCall {
                log,
                ..FailedCall::from(error.downcast::<Error>()?)
            })),
        }
    }

    /// Fails with a [`crate::catalog::Flaw`] where the plugin, not the settings, is at fault.
    pub fn harness(&self, plugin: Plugin, settings: &Object) -> anyhow::Result<Harness> {
        let validated = Arc::new(ValidatedPlugin::new(plugin, settings)?);
        let entry = Entry {
            is_canary: false,
            source: None,
            fallback_cause: None,
            account: None,
            table: None,
            name: validated.plugin.name().to_owned(),
            exposure: Exposure::default(),
            state: Ok(validated.clone()),
        };
        Ok(Harness {
            catalog: Catalog::merge(vec![entry], ServerConfig::default().page_size),
            unset: (validated.plugin.manifest().settings.iter())
                .filter(|it| it.rules.default.is_none() && !settings.contains_key(&it.rules.name))
                .map(|it| it.rules.name.clone())
                .collect(),
            validated,
            fixtures: self.clone(),
            usage: Mutex::default(),
        })
    }
}

/// A call that failed.
#[derive(Debug, Clone)]
pub struct FailedCall {
    pub error: Error,
    /// What was missing from the fixtures, if that may be the cause.
    pub lack: Option<Lack>,
    /// What the plugin logged as errors during the call, and printed if it crashed.
    log: Vec<String>,
}

#[derive(Debug, Clone)]
pub enum Lack {
    /// With what the plugin tried, such as `read /workspace`.
    Grant(String),
    /// With the request's method and URL.
    Reply(String),
    /// With the quoted name of the setting, or of each that it may be.
    Setting(String),
}

impl From<Error> for FailedCall {
    fn from(Error { kind, message }: Error) -> Self {
        // No server is running, and the log is shown beside the message.
        let message = message.replace("; see the server's log", "");
        Self {
            error: Error { kind, message },
            lack: None,
            log: Vec::new(),
        }
    }
}

impl FailedCall {
    /// For a fault that shows only across calls.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Error::new(kind, message).into()
    }

    /// Whether the plugin crashed, threw, or said that it is at fault.
    pub fn is_bug(&self) -> bool {
        is_bug(self.error.kind)
    }

    /// Whether the plugin stopped for want of something that no other values would spare it.
    pub fn lacks_config(&self) -> bool {
        matches!(self.lack, Some(Lack::Grant(_) | Lack::Setting(_)))
    }

    /// For a report: the sort of failure, the cause, and below them the plugin's log.
    pub fn explained(&self) -> String {
        let sort = match self.error.kind {
            _ if self.lack.is_some() => "",
            _ if self.is_bug() => "[bug] ",
            ErrorKind::Denied => "[denied] ",
            ErrorKind::Unavailable => "[unavailable] ",
            ErrorKind::Limit => "[limit] ",
            _ => "[refused] ",
        };
        format!("{sort}{}", self.with_log())
    }

    /// The cause, and below it the plugin's log.
    pub fn with_log(&self) -> String {
        let log = self.log.iter().map(|line| format!("\n| {line}"));
        self.to_string() + &String::from_iter(log)
    }

    /// Whether the plugin, having all that it needed, declined the values that it was given.
    pub fn is_refusal(&self) -> bool {
        self.lack.is_none()
            && matches!(
                self.error.kind,
                ErrorKind::InvalidArgument | ErrorKind::NotFound
            )
    }
}

impl fmt::Display for FailedCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.lack {
            None => self.error.fmt(f),
            Some(Lack::Grant(action)) => write!(f, "it needs a grant to {action}"),
            Some(Lack::Reply(request)) => write!(f, "no canned reply matches {request}"),
            Some(Lack::Setting(name)) => write!(
                f,
                "it needs the setting {name} (`--set`, or `[settings]` in the cases file)"
            ),
        }
    }
}

fn is_bug(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::Trap | ErrorKind::Internal)
}

/// Makes a call, and if it fails, adds what the plugin said of that.
async fn with_log<T, E>(
    call: impl Future<Output = Result<T, E>>,
    kind: fn(&E) -> Option<ErrorKind>,
) -> (Result<T, E>, Vec<String>) {
    let recording = Plugin::record_log();
    let result = call.await;
    let log = match result.as_ref().err().and_then(kind) {
        None => Vec::new(),
        Some(kind) if is_bug(kind) || kind == ErrorKind::Limit => {
            [recording.errors(), recording.printed()].concat()
        }
        Some(_) => recording.errors(),
    };
    (result, log)
}

pub type CallResult<T> = Result<T, FailedCall>;

pub struct Harness {
    pub validated: Arc<ValidatedPlugin>,
    pub catalog: Catalog,
    /// The settings that have neither a value nor a default.
    unset: Vec<String>,
    fixtures: Fixtures,
    usage: Mutex<Usage>,
}

impl Harness {
    pub fn manifest(&self) -> &Manifest {
        self.validated.plugin.manifest()
    }

    pub fn usage(&self) -> Usage {
        Usage {
            memory: self.validated.plugin.peak_memory(),
            ..*self.usage.lock()
        }
    }

    /// Whether one of the plugin's fixed URIs or templates matches.
    pub fn claims(&self, uri: &str) -> bool {
        self.catalog.uri_owner(&Caller::Local, uri).is_some()
    }

    /// The prompt as a client gets it.
    pub async fn get(&self, name: &str, arguments: Object) -> CallResult<Reply> {
        let size = |reply: &Reply| match reply {
            Reply::Done(rendering) => rendering.size(),
            Reply::Ask(_) => 0,
        };
        let call = self.catalog.get(&Caller::Local, name, arguments.clone());
        match self.observe(call, size).await {
            Err(mut failed) if failed.is_refusal() && self.wants_embeds() => {
                failed.lack = self.foreign_embed(name, arguments).await;
                Err(failed)
            }
            outcome => outcome,
        }
    }

    /// The prompt as it leaves the plugin, before its embeds are read.
    pub async fn draft(&self, prompt: &Prompt, arguments: Object) -> CallResult<PromptReply> {
        let call = async {
            let rules = &self.validated.declarations.rules;
            let values = rules.bind_arguments(&prompt.arguments, arguments, |_| {})?;
            self.validated
                .plugin
                .get(self.call(), prompt.name.clone(), values)
                .await
        };
        self.observe(call, Size::size).await
    }

    pub async fn read(&self, uri: &str) -> CallResult<Reading> {
        let mut outcome = self
            .observe(self.catalog.read_fresh(&Caller::Local, uri), Size::size)
            .await;
        if let Err(failed) = &mut outcome
            && !failed.is_bug()
        {
            failed.lack = failed.lack.take().or_else(|| self.embeds_lack(uri));
        }
        outcome
    }

    pub async fn complete(
        &self,
        target: Target<'_>,
        argument: &str,
        typed: &str,
        known: Object,
    ) -> CallResult<Completion> {
        let call = self
            .catalog
            .complete(&Caller::Local, target, argument, typed, known);
        self.observe(call, Size::size).await
    }

    /// One of the plugin's own pages. The catalog would cover up stray URIs and repeated cursors.
    pub async fn page(&self, cursor: Option<String>) -> CallResult<Page<Resource>> {
        self.observe(self.validated.plugin.list(self.call(), cursor), Size::size)
            .await
    }

    pub async fn skills(&self) -> CallResult<Vec<Skill>> {
        self.observe(self.validated.plugin.skills(self.call()), Size::size)
            .await
    }

    pub async fn skill(&self, uri: &str) -> CallResult<Skill> {
        self.observe(self.catalog.skill(&Caller::Local, uri), Size::size)
            .await
    }

    /// Whether `uri` has a scheme under which the plugin serves something.
    pub fn owns_scheme(&self, uri: &str) -> bool {
        self.schemes()
            .any(|own| own.eq_ignore_ascii_case(scheme(uri)))
    }

    pub fn schemes(&self) -> impl Iterator<Item = &str> {
        let fixed = self
            .manifest()
            .resources
            .iter()
            .map(|resource| &resource.uri);
        let templates = self
            .manifest()
            .templates
            .iter()
            .map(|template| &template.uri_template);
        fixed.chain(templates).map(|claim| scheme(claim))
    }

    fn wants_embeds(&self) -> bool {
        let mut wants = self.manifest().wants.iter();
        wants.any(|want| matches!(want.capability, Capability::Embeds(_)))
    }

    /// No other plugin is loaded, so a URI that would be another's is never found.
    fn embeds_lack(&self, uri: &str) -> Option<Lack> {
        (self.wants_embeds() && !self.owns_scheme(uri))
            .then(|| Lack::Grant(format!("embed {uri} from another plugin")))
    }

    async fn foreign_embed(&self, name: &str, arguments: Object) -> Option<Lack> {
        let prompt = self
            .manifest()
            .prompts
            .iter()
            .find(|prompt| prompt.name == name)?;
        let draft = self.draft(prompt, arguments).await.ok()?;
        embeds(&draft)
            .filter(|(_, optional)| !optional)
            .find_map(|(uri, _)| self.embeds_lack(uri))
    }

    /// The contract has one kind of error for a missing grant, setting or permission, so only the
    /// message can tell which it was.
    fn missing_setting(&self, error: &Error) -> Option<Lack> {
        if error.kind != ErrorKind::Denied {
            return None;
        }
        let message = error.message.to_lowercase();
        let words =
            Vec::from_iter(message.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
        let is_named = |name: &&String| words.contains(&name.to_lowercase().as_str());
        let mut names = Vec::from_iter(self.unset.iter().filter(is_named));
        if names.is_empty()
            && ["setting", "configured"]
                .iter()
                .any(|it| words.contains(it))
        {
            names.extend(&self.unset);
        }
        let names = Vec::from_iter(names.into_iter().map(|name| quoted(name)));
        (!names.is_empty()).then(|| Lack::Setting(names.join(" or ")))
    }

    fn call(&self) -> Call {
        Call {
            context: Some(Arc::new(Uncontested(self.validated.clone()))),
            owner: None,
            deadline: Instant::now() + Limits::default().time,
            follow_up: false,
        }
    }

    /// Calls run one at a time, so whatever was refused meanwhile was refused to this one.
    async fn observe<T>(
        &self,
        call: impl Future<Output = Result<T, Error>>,
        size: fn(&T) -> usize,
    ) -> CallResult<T> {
        let start = Instant::now();
        let (result, log) = with_log(call, |error| Some(error.kind)).await;
        let plugin = &self.validated.plugin;
        let unanswered = self.fixtures.unanswered.lock().take();
        let lack = plugin
            .access()
            .take_lack()
            .map(Lack::Grant)
            .or(unanswered.map(Lack::Reply));
        match result {
            Ok(answer) => {
                let mut usage = self.usage.lock();
                usage.time = usage.time.max(start.elapsed());
                usage.output = usage.output.max(size(&answer));
                Ok(answer)
            }
            Err(Error { kind, message }) => {
                // Only one plugin is on show, and its label would make every version's errors differ.
                let label = plugin.label();
                let message = message
                    .replace(&format!("{label}: "), "")
                    .replace(label, "it");
                let mut failed = FailedCall {
                    log,
                    ..FailedCall::new(kind, message)
                };
                // Admins withhold grants too, and backends go down, so neither excuses a bug.
                if !failed.is_bug() && kind != ErrorKind::Limit {
                    failed.lack = lack.or_else(|| self.missing_setting(&failed.error));
                } else if let Some(Lack::Grant(action)) = lack {
                    failed.error.message += &format!(" (after it was refused a grant to {action})");
                } else if let Some(Lack::Reply(request)) = lack {
                    failed.error.message +=
                        &format!(" (after {} got no reply)", shortened(&request, 200));
                }
                Err(failed)
            }
        }
    }
}

/// The context of a plugin whose URIs nobody contests.
struct Uncontested(Arc<ValidatedPlugin>);

impl Context for Uncontested {
    fn settings(&self) -> &str {
        &self.0.settings
    }

    fn publish(&self, _: &mut String) {}
}

/// Each URI that a draft embeds, and whether it is optional.
pub fn embeds(reply: &PromptReply) -> impl Iterator<Item = (&str, bool)> {
    let messages = match reply {
        PromptReply::Done(draft) => &draft.messages[..],
        PromptReply::Ask { .. } => &[],
    };
    messages
        .iter()
        .filter_map(|message| match &message.content {
            Draft::Embed { uri, optional } => Some((uri.as_str(), *optional)),
            Draft::Ready(_) => None,
        })
}

/// Values as a client sends them.
pub fn object(values: &Values) -> Object {
    values
        .iter()
        .map(|(name, value)| (name.clone(), value.as_str().into()))
        .collect()
}
