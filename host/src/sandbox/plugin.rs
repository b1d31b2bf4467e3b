//! A loaded plugin, and the calls that can be made to it.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use prompthost_core::{
    grants::Limits,
    model::{
        self, Capability, Error, ErrorKind, Manifest, Page, Reading, Result, Size, Skill, Target,
        Values, Want,
        text::{escape_line, in_units, shortened},
    },
};
use prompthost_wit::{completions, resources, types};
use tokio::time::Instant;
use wasmtime::component::{ComponentNamedList, Lift, Lower, Resource};

use super::{
    call::{Call, Interface, Offer, PromptReply},
    code::{Code, CodeSlot},
    convert::FromGuest,
    environment::Environment,
    grants::Access,
    program::{Export, Program},
    schedule::Refusal,
    state,
};
use crate::config::PluginConfig;

/// A plugin's error goes to clients and logs, so it is cut at this many bytes.
const ERROR_LENGTH: usize = 4 << 10;

/// Picks an export of whichever program is current.
type Chosen<P, R> = fn(&Program) -> Option<&Export<P, R>>;

/// A plugin, compiled and described.
pub struct Plugin {
    code: Arc<Code>,
    environment: Arc<Environment>,
    manifest: Arc<Manifest>,
    digest: String,
    /// Lets later loads of the same code find it.
    slot: Arc<CodeSlot>,
}

/// `environment` comes from [`Environment::for_describe`].
pub async fn describe(
    environment: &Arc<Environment>,
    code: &Code,
    settings: String,
) -> Result<Manifest> {
    let call = Call {
        context: None,
        owner: None,
        deadline: Instant::now() + environment.limits.time,
        follow_up: false,
    };
    let export: Chosen<_, _> = |it| Some(&it.describe);
    let mut manifest: Manifest = run(environment, code, call, export, (settings,)).await?;
    let wants_git = code.program().imports_git && !environment.library.declines_git;
    for want in manifest.wants.clone().into_iter().filter(|_| wants_git) {
        if let Capability::Dir(name) = want.capability {
            manifest.wants.push(Want {
                capability: Capability::Git(name),
                reason: "To read its changes and its history.".into(),
            });
        }
    }
    let size = postcard::serialized_size(&manifest);
    if size.is_ok_and(|size| size > environment.limits.output) {
        let what = format!("gave more than {}", in_units(environment.limits.output));
        return Err(environment.error(ErrorKind::Limit, what));
    }
    Ok(manifest)
}

impl Plugin {
    /// It takes its name and its queue from an `earlier` environment.
    pub(super) fn new(
        earlier: &Environment,
        digest: String,
        code: Arc<Code>,
        slot: Arc<CodeSlot>,
        manifest: Arc<Manifest>,
        config: &PluginConfig,
    ) -> Self {
        let version = shortened(&manifest.version, 100);
        let label = format!("plugin \"{}\" {}", earlier.name, escape_line(&version));
        Self {
            environment: earlier.with(label, config.limits, &manifest.wants, &config.grants),
            code,
            manifest,
            digest,
            slot,
        }
    }

    /// The same code and manifest under other grants and limits.
    pub fn with_config(&self, config: &PluginConfig) -> Self {
        self.with_manifest(self.manifest.clone(), config)
    }

    /// The same code, described anew for other settings.
    pub async fn described_for(&self, config: &PluginConfig) -> anyhow::Result<Self> {
        let Environment {
            shared,
            name,
            library,
            quota,
            ..
        } = &*self.environment;
        let bare =
            Environment::for_describe(shared, name, library.clone(), quota.clone(), config.limits);
        let manifest = describe(&bare, &self.code, serde_json::to_string(&config.settings)?);
        Ok(self.with_manifest(manifest.await?.into(), config))
    }

    fn with_manifest(&self, manifest: Arc<Manifest>, config: &PluginConfig) -> Self {
        let (code, slot) = (self.code.clone(), self.slot.clone());
        Self::new(
            &self.environment,
            self.digest.clone(),
            code,
            slot,
            manifest,
            config,
        )
    }

    /// Its name in the config.
    pub fn name(&self) -> &str {
        &self.environment.name
    }

    /// How messages name it: `plugin "github" 1.2.0`.
    pub fn label(&self) -> &str {
        &self.environment.label
    }

    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn manifest(&self) -> &Arc<Manifest> {
        &self.manifest
    }

    pub fn limits(&self) -> Limits {
        self.environment.limits
    }

    pub fn access(&self) -> &Access {
        &self.environment.access
    }

    /// The most memory that any of its calls has held.
    pub fn peak_memory(&self) -> usize {
        self.environment.peak_memory.load(Relaxed)
    }

    /// Starts to keep what plugins log and print.
    pub fn record_log() -> Arc<super::guest_log::Recording> {
        super::guest_log::Recording::start()
    }

    pub fn exports(&self, interface: Interface) -> bool {
        let program = self.code.program();
        match interface {
            Interface::Prompts => program.get.is_some(),
            Interface::Resources => program.read.is_some(),
            Interface::Completions => program.complete.is_some(),
            Interface::Skills => program.list_skills.is_some(),
        }
    }

    /// The error for an answer past the output limit.
    pub fn too_much_output(&self) -> Error {
        self.environment.too_much_output()
    }

    /// The error for a request past the time limit.
    pub fn too_slow(&self) -> Error {
        self.environment.refused(Refusal::Late)
    }

    pub async fn get(&self, call: Call, name: String, arguments: Values) -> Result<PromptReply> {
        let params = (Resource::new_borrow(0), name, arguments);
        self.limited(call, |it| it.get.as_ref(), params).await
    }

    pub async fn read(
        &self,
        call: Call,
        uri: String,
        template: Option<String>,
        variables: Values,
    ) -> Result<Reading> {
        let params = (
            Resource::new_borrow(0),
            resources::Request {
                uri,
                template,
                variables,
            },
        );
        self.limited(call, |it| it.read.as_ref(), params).await
    }

    pub async fn list(&self, call: Call, cursor: Option<String>) -> Result<Page<model::Resource>> {
        let params = (Resource::new_borrow(0), cursor);
        self.limited(call, |it| it.list.as_ref(), params).await
    }

    pub async fn complete(
        &self,
        call: Call,
        target: Target<'_>,
        argument: &str,
        typed: &str,
        known: Values,
    ) -> Result<Offer> {
        let target = match target {
            Target::Prompt(name) => completions::Target::Prompt(name.to_owned()),
            Target::Template(text) => completions::Target::Template(text.to_owned()),
        };
        let query = completions::Query {
            target,
            argument: argument.into(),
            typed: typed.into(),
            known,
        };
        let params = (Resource::new_borrow(0), query);
        self.limited(call, |it| it.complete.as_ref(), params).await
    }

    pub async fn skills(&self, call: Call) -> Result<Vec<Skill>> {
        let params = (Resource::new_borrow(0),);
        self.limited(call, |it| it.list_skills.as_ref(), params)
            .await
    }

    pub async fn skill(&self, call: Call, uri: String) -> Result<Skill> {
        let params = (Resource::new_borrow(0), uri);
        self.limited(call, |it| it.get_skill.as_ref(), params).await
    }

    /// A call whose answer must fit the output limit.
    async fn limited<P, R, T>(&self, call: Call, export: Chosen<P, R>, params: P) -> Result<T>
    where
        P: ComponentNamedList + Lower + Send + Sync + 'static,
        R: Lift + Send + Sync + 'static,
        T: FromGuest<R> + Size,
    {
        let answer: T = run(&self.environment, &self.code, call, export, params).await?;
        if answer.size() > self.environment.limits.output {
            return Err(self.too_much_output());
        }
        Ok(answer)
    }
}

/// Runs one export in an instance of its own.
async fn run<P, R, T>(
    environment: &Arc<Environment>,
    code: &Code,
    call: Call,
    export: Chosen<P, R>,
    params: P,
) -> Result<T>
where
    P: ComponentNamedList + Lower + Send + Sync + 'static,
    R: Lift + Send + Sync + 'static,
    T: FromGuest<R>,
{
    let missing = || environment.error(ErrorKind::Internal, "does not export what it described");
    let program = code.program();
    let export = export(&program).ok_or_else(missing)?.clone();
    let admitted = environment
        .quota
        .admit(&environment.shared.instances, &call)
        .await;
    let admission = admitted.map_err(|refusal| environment.refused(refusal))?;

    let (plugin, deadline) = (environment.clone(), call.deadline);
    let work = Box::pin(async move {
        // Dropped in reverse: the instance is back in the pool before its permit is.
        let _admission = admission;
        let _running = program.runtime.ticker.run();
        let is_completing = program.is_completer(&export);
        let mut store = state::store(&program.runtime.engine, &plugin, call, is_completing);
        let answer = program.call(&mut store, &export, params).await;
        answer.map(|answer| {
            answer.map_err(|failure| (failure, store.data_mut().files.refusal.take()))
        })
    });
    match environment
        .quota
        .run(deadline, !environment.access.dirs.is_empty(), work)
        .await
    {
        Ok(Ok(Ok(answer))) => T::from_guest(answer).map_err(|flaw| {
            environment.error(
                ErrorKind::Internal,
                format!("gave an invalid answer: {flaw}"),
            )
        }),
        Ok(Ok(Err((mut failure, refusal)))) => {
            // WASI could tell the plugin only that it had no access.
            if let Some(cause) = refusal.filter(|_| failure.kind == types::ErrorKind::Denied) {
                failure.message = cause;
            }
            failure
                .message
                .truncate(failure.message.floor_char_boundary(ERROR_LENGTH));
            Err(Error::new(
                ErrorKind::from_guest(failure.kind).unwrap_or(ErrorKind::Internal),
                format!("{}: {}", environment.label, failure.message),
            ))
        }
        Ok(Err(trap)) => Err(environment.trapped(&trap)),
        Err(refusal) => Err(environment.refused(refusal)),
    }
}
