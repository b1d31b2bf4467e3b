//! Calls one plugin, alone in a real catalog, and notes what each call used or lacked.

use std::sync::Arc;

use parking_lot::Mutex;
use prompthost_core::{
    grants::Limits,
    model::{
        Caller, Capability, Completion, Draft, Error, ErrorKind, Manifest, Object, Page, Prompt,
        Reading, Reply, Resource, Size, Skill, Target, Values,
        text::{quoted, shortened},
    },
    uri_template::scheme,
};
use tokio::{sync::RwLock, time::Instant};

use super::{
    failed_call::{CallResult, FailedCall, Lack, with_log},
    fixtures::Fixtures,
    report::Usage,
};
use crate::{
    catalog::{Catalog, Entry, ValidatedPlugin},
    config::{Exposure, ServerConfig},
    sandbox::{Call, Context, Plugin, PromptReply},
};

/// A list with more pages than this is taken to have no end.
pub const PAGES: usize = 1_000;
/// Nor is one with more than this in all, which is room for some 500,000 resources.
pub const LISTED_BYTES: usize = 64 << 20;

pub struct Harness {
    pub validated: Arc<ValidatedPlugin>,
    pub catalog: Catalog,
    /// The settings that have neither a value nor a default.
    unset: Vec<String>,
    fixtures: Fixtures,
    usage: Mutex<Usage>,
    /// Whether several threads may call at once. Set it only for a library, whose calls can be
    /// repeated to the same effect.
    pub is_shared: bool,
    /// Held for writing by a call that must run alone.
    turns: RwLock<()>,
}

impl Harness {
    /// Fails with a [`crate::catalog::Flaw`] where the plugin, not the settings, is at fault.
    pub fn new(fixtures: &Fixtures, plugin: Plugin, settings: &Object) -> anyhow::Result<Self> {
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
        Ok(Self {
            catalog: Catalog::merge(vec![entry], ServerConfig::default().page_size),
            unset: (validated.plugin.manifest().settings.iter())
                .filter(|it| it.rules.default.is_none() && !settings.contains_key(&it.rules.name))
                .map(|it| it.rules.name.clone())
                .collect(),
            validated,
            fixtures: fixtures.clone(),
            usage: Mutex::default(),
            is_shared: false,
            turns: RwLock::default(),
        })
    }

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

    /// The prompt as a client gets it. `arguments` are made when needed, since they may be huge.
    pub async fn get(&self, name: &str, arguments: impl Fn() -> Object) -> CallResult<Reply> {
        let size = |reply: &Reply| match reply {
            Reply::Done(rendering) => rendering.size(),
            Reply::Ask(_) => 0,
        };
        let call = || self.catalog.get(&Caller::Local, name, arguments());
        match self.observe(call, size).await {
            Err(mut failed) if failed.is_refusal() && self.wants_embeds() => {
                failed.lack = self.foreign_embed(name, arguments()).await;
                Err(failed)
            }
            outcome => outcome,
        }
    }

    /// The prompt as it leaves the plugin, before its embeds are read.
    pub async fn draft(&self, prompt: &Prompt, arguments: Object) -> CallResult<PromptReply> {
        let call = || async {
            let rules = &self.validated.declarations.rules;
            let values = rules.bind_arguments(&prompt.arguments, arguments.clone(), |_| {})?;
            self.validated
                .plugin
                .get(self.call(), prompt.name.clone(), values)
                .await
        };
        self.observe(call, Size::size).await
    }

    pub async fn read(&self, uri: &str) -> CallResult<Reading> {
        let mut outcome = self
            .observe(|| self.catalog.read_fresh(&Caller::Local, uri), Size::size)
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
        let call = || {
            self.catalog
                .complete(&Caller::Local, target, argument, typed, known.clone())
        };
        self.observe(call, Size::size).await
    }

    /// One of the plugin's own pages. The catalog would cover up stray URIs and repeated cursors.
    pub async fn page(&self, cursor: Option<String>) -> CallResult<Page<Resource>> {
        let call = || self.validated.plugin.list(self.call(), cursor.clone());
        self.observe(call, Size::size).await
    }

    pub async fn skills(&self) -> CallResult<Vec<Skill>> {
        self.observe(|| self.validated.plugin.skills(self.call()), Size::size)
            .await
    }

    pub async fn skill(&self, uri: &str) -> CallResult<Skill> {
        self.observe(|| self.catalog.skill(&Caller::Local, uri), Size::size)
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

    /// The sandbox does not say which call lacked or logged something. So a call that fails beside
    /// others is made again alone, unless it refused its values, which no lack makes a library do.
    async fn observe<T, F: Future<Output = Result<T, Error>>>(
        &self,
        call: impl Fn() -> F,
        size: fn(&T) -> usize,
    ) -> CallResult<T> {
        let measured = || async {
            let start = Instant::now();
            let answer = call().await?;
            let mut usage = self.usage.lock();
            usage.time = usage.time.max(start.elapsed());
            usage.output = usage.output.max(size(&answer));
            Ok::<_, Error>(answer)
        };
        if self.is_shared {
            let _beside_others = self.turns.read().await;
            match measured().await {
                Ok(answer) => return Ok(answer),
                Err(error) if error.kind == ErrorKind::InvalidArgument => {
                    return Err(self.failure(error, Vec::new(), None));
                }
                Err(_) => {}
            }
        }
        let _alone = self.turns.write().await;
        // Whatever is left was an earlier call's.
        self.take_lack();
        let (result, log) = with_log(measured(), |error| Some(error.kind)).await;
        result.map_err(|error| self.failure(error, log, self.take_lack()))
    }

    fn take_lack(&self) -> Option<Lack> {
        let grant = self.validated.plugin.access().take_lack();
        let reply = self.fixtures.take_unanswered();
        grant.map(Lack::Grant).or(reply.map(Lack::Reply))
    }

    fn failure(&self, error: Error, log: Vec<String>, lack: Option<Lack>) -> FailedCall {
        // Only one plugin is on show, and its label would make every version's errors differ.
        let label = self.validated.plugin.label();
        let message = error.message.replace(&format!("{label}: "), "");
        let mut failed = FailedCall {
            log,
            ..FailedCall::new(error.kind, message.replace(label, "it"))
        };
        // Admins withhold grants too, and backends go down, so neither excuses a bug.
        if !failed.is_bug() && error.kind != ErrorKind::Limit {
            failed.lack = lack.or_else(|| self.missing_setting(&failed.error));
        } else if let Some(Lack::Grant(action)) = lack {
            failed.error.message += &format!(" (after it was refused a grant to {action})");
        } else if let Some(Lack::Reply(request)) = lack {
            failed.error.message += &format!(" (after {} got no reply)", shortened(&request, 200));
        }
        failed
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
